package commit

import (
	"context"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/manifest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// eachDanglingDelete visits the deletion vectors and position delete files that are about one data file, which the plan removes or adds.
// An engine may have left one behind when it retired that file, and Java fails on a vector that is older than its file.
// Each has that file's path, and its own manifest.
func (c *Committer) eachDanglingDelete(ctx context.Context, space *spill.Space, inherited []iceberg.ManifestFile, visit func(*plan.Removal) error) error {
	deletes, err := c.pathsIn(ctx, space, inherited, iceberg.ManifestContentDeletes, func(e *manifest.Live) []byte { return e.About })
	if err != nil {
		return err
	}
	additions := c.plan.Additions.Lookup()
	dangling, err := spill.Write(space, func(add func(plan.Removal) error) error {
		return spill.Join(deletes, c.plan.Removals, func(d *plan.Removal, removals []plan.Removal) error {
			if added, err := additions.Find(d.Key()); err != nil || len(removals)+len(added) == 0 {
				return err
			}
			return add(*d)
		})
	})
	if err != nil || dangling.Len() == 0 {
		return err
	}
	// A file that was added twice may lose only one of its entries. Its deleted rows must not come back through the other.
	entries, err := c.pathsIn(ctx, space, inherited, iceberg.ManifestContentData, func(e *manifest.Live) []byte { return e.Path })
	if err != nil {
		return err
	}
	live := entries.Lookup()
	return spill.Join(dangling, c.plan.Removals, func(d *plan.Removal, removals []plan.Removal) error {
		held, err := live.Find(d.Key())
		if err != nil || len(held) > len(removals) {
			return err
		}
		return visit(d)
	})
}

// pathsIn sorts one path, or none, of each live entry in the manifests of one content.
func (c *Committer) pathsIn(
	ctx context.Context, space *spill.Space, inherited []iceberg.ManifestFile, content iceberg.ManifestContent, pathOf func(*manifest.Live) []byte,
) (spill.Run[plan.Removal], error) {
	manifests := slices.DeleteFunc(slices.Clone(inherited), func(m iceberg.ManifestFile) bool { return m.ManifestContent() != content })
	return spill.Sort(space, func(add func(plan.Removal) error) error {
		var mu sync.Mutex
		return c.eachManifest(ctx, manifests, func(_ context.Context, i int, encoded []byte) error {
			holder := &history.Manifest{ManifestFile: manifests[i]}
			return manifest.EachLive(manifests[i], encoded, func(e *manifest.Live) error {
				path := pathOf(e)
				if len(path) == 0 {
					return nil
				}
				mu.Lock()
				defer mu.Unlock()
				return add(plan.Removal{File: history.File{Path: string(path), Manifest: holder}})
			})
		})
	})
}
