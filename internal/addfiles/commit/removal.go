package commit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"
	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/manifest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/verify"
)

// cut is an entry that leaves a manifest. In a delete manifest, Path is that of the data file which the entry is about.
type cut struct{ plan.Removal }

// Key implements spill.Record.
func (c *cut) Key() string { return c.Manifest.FilePath() }

// removes reports whether the plan takes anything out of the table.
func (c *Committer) removes() bool { return c.plan.Removals.Len() > 0 || c.plan.RemovesDeleteFiles }

// remove writes anew those of the parent's manifests that lose an entry or are repaired, and returns them and the others.
func (c *Committer) remove(ctx context.Context, inherited []iceberg.ManifestFile, removed *tally) (rewritten, untouched []iceberg.ManifestFile, err error) {
	if !c.removes() && !c.repairs() && c.plan.Edition.Version == "" {
		return nil, inherited, nil
	}
	space := c.Space.Scratch()
	defer space.Release()
	cuts, err := c.cutsByManifest(ctx, space, inherited)
	if err != nil {
		return nil, nil, err
	}
	repairs, err := spill.Groups(c.plan.Repairs.All)
	if err != nil {
		return nil, nil, err
	}
	var touched []iceberg.ManifestFile
	for _, m := range inherited {
		if cuts[m.FilePath()].Len()+repairs[m.FilePath()].Len() > 0 || c.plan.RemovesDeleteFiles && holdsDeletes(m) {
			touched = append(touched, m)
		} else {
			untouched = append(untouched, m)
		}
	}
	rewritten = make([]iceberg.ManifestFile, len(touched))
	var mu sync.Mutex
	err = c.eachManifest(ctx, touched, func(ctx context.Context, i int, encoded []byte) (err error) {
		var own tally
		rewritten[i], err = c.rewrite(ctx, touched[i], encoded, cuts[touched[i].FilePath()], repairs[touched[i].FilePath()], &own)
		mu.Lock()
		defer mu.Unlock()
		removed.add(&own)
		return err
	})
	return slices.DeleteFunc(rewritten, func(m iceberg.ManifestFile) bool { return m == nil }), untouched, err
}

func holdsDeletes(m iceberg.ManifestFile) bool {
	return m.ManifestContent() != iceberg.ManifestContentData
}

// cutsByManifest sorts what goes by the location of the manifest that holds it.
func (c *Committer) cutsByManifest(ctx context.Context, space *spill.Space, inherited []iceberg.ManifestFile) (map[string]spill.Run[cut], error) {
	counts := map[string]int{}
	for _, m := range inherited {
		counts[m.FilePath()] = 0
	}
	all, err := spill.Sort(space, func(add func(cut) error) error {
		take := func(r *plan.Removal) error {
			if _, held := counts[r.Manifest.FilePath()]; !held {
				return fmt.Errorf("%s was to be removed from the manifest %s, which the table does not have; plan again", r.Path, r.Manifest.FilePath())
			}
			counts[r.Manifest.FilePath()]++
			return add(cut{*r})
		}
		if err := c.plan.Removals.Each(take); err != nil || c.plan.Removals.Len() == 0 && c.plan.Edition.Version == "" {
			return err
		}
		return c.eachDanglingDelete(ctx, space, inherited, take)
	})
	if err != nil {
		return nil, err
	}
	cuts, start := map[string]spill.Run[cut]{}, 0
	for _, location := range slices.Sorted(maps.Keys(counts)) {
		if n := counts[location]; n > 0 {
			cuts[location] = all.Slice(start, start+n)
			start += n
		}
	}
	return cuts, nil
}

// eachManifest reads manifests side by side.
func (c *Committer) eachManifest(ctx context.Context, manifests []iceberg.ManifestFile, visit func(ctx context.Context, i int, encoded []byte) error) error {
	pool, running := errgroup.WithContext(ctx)
	pool.SetLimit(cap(encoders))
	for i := 0; i < len(manifests) && running.Err() == nil; i++ {
		pool.Go(finding.Guarded(func() error {
			encoders <- struct{}{}
			defer func() { <-encoders }()
			encoded, err := c.draft.target.ReadManifest(running, manifests[i])
			if err == nil {
				err = visit(running, i, encoded)
			}
			if err != nil {
				return fmt.Errorf("rewriting the manifest %s: %w", manifests[i].FilePath(), err)
			}
			return nil
		}))
	}
	return cmp.Or(pool.Wait(), ctx.Err())
}

// entryKey tells the entries of one manifest apart.
type entryKey struct {
	path, partition     string
	size, rows, addedBy int64
}

// rewrite returns nil if nothing is left of the manifest.
func (c *Committer) rewrite(ctx context.Context, m iceberg.ManifestFile, encoded []byte, cuts spill.Run[cut], repairs spill.Run[verify.Repair], removed *tally) (iceberg.ManifestFile, error) {
	// A file that was added twice in one snapshot has two like entries, and each cut takes one.
	pending := make(map[entryKey][]manifest.Fate, cuts.Len())
	err := cuts.Each(func(r *cut) error {
		key, fate := entryKey{path: r.Path, partition: r.Partition, size: r.Size, rows: r.StoredRows(), addedBy: r.AddedBy}, manifest.Delete
		if r.Unmarked {
			fate = manifest.Omit
		}
		pending[key] = append(pending[key], fate)
		return nil
	})
	mend, mendErr := mendingOf(repairs)
	if err = cmp.Or(err, mendErr); err != nil {
		return nil, err
	}
	fateOf := func(e *manifest.Live) manifest.Fate {
		key := entryKey{path: string(e.About)}
		if e.Content == manifest.Data {
			key = entryKey{path: string(e.Path), partition: string(e.Partition), size: e.Size, rows: e.Rows, addedBy: e.SnapshotID}
		}
		switch fates := pending[key]; {
		case len(fates) > 0:
			pending[key] = fates[1:]
			return fates[0]
		case e.Content != manifest.Data && c.plan.RemovesDeleteFiles && history.VectorID(string(e.Path)) == 0:
			return manifest.Delete
		}
		return manifest.Keep
	}
	d := c.draft
	rewritten, err := d.encoder.Rewrite(d.snapshotID, m, encoded, func(e *manifest.Live) manifest.Fate {
		fate := fateOf(e)
		if fate != manifest.Keep {
			removed.count(m.PartitionSpecID(), e)
		} else if metrics, found := mend.metrics[string(e.Path)]; found {
			e.Mend(metrics)
		}
		return fate
	})
	if err == nil {
		err = checkAllFound(pending)
	}
	if err != nil || rewritten.IsEmpty() {
		return nil, err
	}
	if mend.summary {
		rewritten.DropSummaries()
	}
	kind := carriableMark
	if !rewritten.Carriable {
		kind = foreignMark
	}
	return c.store(ctx, rewritten, kind, &d.perAttempt)
}

func checkAllFound(pending map[entryKey][]manifest.Fate) error {
	var missing []string
	for key, fates := range pending {
		if len(fates) > 0 {
			missing = append(missing, key.path)
		}
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("it has no entry for %s like the one that was to be removed; plan again", slices.Min(missing))
}
