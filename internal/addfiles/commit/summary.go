package commit

import (
	"maps"
	"strconv"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/manifest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

// fileSetKey lets a snapshot be matched with the plan that was reviewed for it.
const fileSetKey = history.PropertyPrefix + "file-set"

// tally is what a snapshot removes.
type tally struct {
	// files and rows are by content.
	files, rows [manifest.DeletionVector + 1]int64
	bytes       int64
	partitions  map[partition]struct{}
}

type partition struct {
	specID int32
	key    string
}

func (t *tally) count(specID int32, e *manifest.Live) {
	t.files[e.Content]++
	t.rows[e.Content] += e.Rows
	t.bytes += e.ContentSize
	if t.partitions == nil {
		t.partitions = map[partition]struct{}{}
	}
	t.partitions[partition{specID: specID, key: string(e.Partition)}] = struct{}{}
}

func (t *tally) add(other *tally) {
	for content := range t.files {
		t.files[content] += other.files[content]
		t.rows[content] += other.rows[content]
	}
	t.bytes += other.bytes
	if t.partitions == nil {
		t.partitions = map[partition]struct{}{}
	}
	maps.Copy(t.partitions, other.partitions)
}

func (t *tally) deleteFiles() int64 {
	return t.files[manifest.PositionDeletes] + t.files[manifest.EqualityDeletes] + t.files[manifest.DeletionVector]
}

// summary has the keys that Java writes. It uses up the tally's partitions.
func (c *Committer) summary(parent *table.Snapshot, removed *tally) (*table.Summary, error) {
	partitions, err := c.changedPartitions(removed.partitions)
	if err != nil {
		return nil, err
	}
	properties := iceberg.Properties{}
	maps.Copy(properties, c.plan.Summary)
	maps.Copy(properties, iceberg.Properties{
		history.VersionKey: strconv.Itoa(history.Version), fileSetKey: c.plan.Digest,
		"engine-name": "terraform-provider-iceberg", "changed-partition-count": strconv.Itoa(partitions),
	})
	set := func(key string, n int64) {
		if n > 0 {
			properties[key] = strconv.FormatInt(n, 10)
		}
	}
	set("removed-position-delete-files", removed.files[manifest.PositionDeletes])
	set("removed-equality-delete-files", removed.files[manifest.EqualityDeletes])
	set("added-dvs", c.draft.vectors)
	set("removed-dvs", removed.files[manifest.DeletionVector])
	for _, figure := range []struct {
		what, verb     string
		added, removed int64
	}{
		{"data-files", "deleted", c.draft.files.Load(), removed.files[manifest.Data]},
		{"records", "deleted", c.draft.rows.Load(), removed.rows[manifest.Data]},
		{"files-size", "removed", c.draft.bytes.Load(), removed.bytes},
		{"delete-files", "removed", c.draft.vectors, removed.deleteFiles()},
		{"position-deletes", "removed", c.draft.deletedRows, removed.rows[manifest.PositionDeletes] + removed.rows[manifest.DeletionVector]},
		{"equality-deletes", "removed", 0, removed.rows[manifest.EqualityDeletes]},
	} {
		set("added-"+figure.what, figure.added)
		set(figure.verb+"-"+figure.what, figure.removed)
		// Engines answer count(*) from totals, so one that the parent lacks, or had wrong, is unknown.
		if before, known := total(parent, figure.what); known && before >= figure.removed {
			properties["total-"+figure.what] = strconv.FormatInt(before+figure.added-figure.removed, 10)
		}
	}
	return &table.Summary{Operation: c.operation(removed), Properties: properties}, nil
}

func (c *Committer) operation(removed *tally) table.Operation {
	switch {
	case c.plan.Additions.Len() == 0 && !c.removes() && c.repairs():
		// A repair changes no row, as a rewrite of the manifests does not.
		return table.OpReplace
	case removed.files[manifest.Data]+removed.deleteFiles()+c.draft.vectors == 0:
		return table.OpAppend
	// Without their delete files, rows of the files that stay may come back.
	case c.plan.Additions.Len() > 0 || c.plan.RemovesDeleteFiles && removed.deleteFiles() > 0:
		return table.OpOverwrite
	default:
		return table.OpDelete
	}
}

// changedPartitions counts those that gain or lose a file. It leaves in losing those that gain none.
func (c *Committer) changedPartitions(losing map[partition]struct{}) (int, error) {
	if len(losing) == 0 {
		return c.plan.AddedPartitions, nil
	}
	spec := c.plan.Shape.Spec
	types := spec.Types()
	var key []byte
	err := c.plan.Additions.Each(func(a *plan.Addition) error {
		for tuple := range a.Tuples {
			key = manifest.AppendPartitionKey(key[:0], types, tuple)
			delete(losing, partition{specID: int32(spec.ID), key: string(key)})
		}
		return nil
	})
	return c.plan.AddedPartitions + len(losing), err
}

func total(s *table.Snapshot, what string) (n int64, known bool) {
	if s == nil || s.Summary == nil {
		return 0, s == nil
	}
	n, err := strconv.ParseInt(s.Summary.Properties["total-"+what], 10, 64)
	return n, err == nil
}
