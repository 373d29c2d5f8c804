package commit

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"
)

const (
	mergeEnabledKey = "commit.manifest-merge.enabled"
	mergeCountKey   = "commit.manifest.min-count-to-merge"
	// Java waits for 100, but a query then opens up to 100 manifests, and merging small ones is cheap.
	defaultMergeCount = 10
)

// merge returns the parent's manifests, with our own small ones joined once there are many.
// Those of other writers are left to them.
func (c *Committer) merge(ctx context.Context, inherited []iceberg.ManifestFile) ([]iceberg.ManifestFile, error) {
	properties, targetSize := iceberg.Properties(c.plan.Shape.Properties), int64(c.targetSize())
	var small, kept []iceberg.ManifestFile
	for _, m := range inherited {
		if isOwn(m) && strings.Contains(path.Base(m.FilePath()), carriableMark) && !holdsDeletes(m) &&
			int(m.PartitionSpecID()) == c.plan.Shape.Spec.ID && m.Length() < targetSize/2 && liveFiles(m) < filesPerManifest/2 {
			small = append(small, m)
		} else {
			kept = append(kept, m)
		}
	}
	if !properties.GetBool(mergeEnabledKey, true) || len(small)+len(c.draft.added) < properties.GetInt(mergeCountKey, defaultMergeCount) {
		return inherited, nil
	}
	var merged []iceberg.ManifestFile
	for len(small) > 0 {
		n, files, size := 0, 0, int64(0)
		for ; n < len(small) && files+liveFiles(small[n]) <= filesPerManifest && size+small[n].Length() <= targetSize; n++ {
			files, size = files+liveFiles(small[n]), size+small[n].Length()
		}
		joined, err := c.join(ctx, small[:n])
		if err != nil {
			return nil, err
		}
		merged, small = append(merged, joined...), small[n:]
	}
	return slices.Concat(merged, kept), nil
}

func isOwn(m iceberg.ManifestFile) bool { return strings.HasPrefix(path.Base(m.FilePath()), ownMark) }

func liveFiles(m iceberg.ManifestFile) int { return int(m.AddedDataFiles() + m.ExistingDataFiles()) }

// join writes one manifest in place of several. It also returns those that have another layout.
func (c *Committer) join(ctx context.Context, manifests []iceberg.ManifestFile) ([]iceberg.ManifestFile, error) {
	if len(manifests) == 1 {
		return manifests, nil
	}
	d := c.draft
	w := d.encoder.NewWriter(d.snapshotID)
	var left []iceberg.ManifestFile
	for _, m := range manifests {
		encoded, err := d.target.ReadManifest(ctx, m)
		carried := false
		if err == nil {
			carried, err = w.Carry(m, encoded)
		}
		if err != nil {
			return nil, fmt.Errorf("merging the manifest %s: %w", m.FilePath(), err)
		}
		if !carried {
			left = append(left, m)
		}
	}
	if len(manifests)-len(left) < 2 {
		return manifests, nil
	}
	joined, err := c.store(ctx, w, carriableMark, &d.perAttempt)
	return append([]iceberg.ManifestFile{joined}, left...), err
}
