package delta

import (
	"cmp"
	"fmt"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/logfile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/vector"
)

// entry is one action on a file, in the form in which it is sorted.
type entry struct {
	// A path and a vectorID together name what is added or removed. The latter is "" without a vector.
	path, vectorID string
	version        int64
	isRemoval      bool

	// The rest is only set for an addition.
	size, modified, rows int64
	// values are the partition values as the log has them, in the order of their keys.
	values source.Partition
	vector vector.Ref
}

func (e *entry) Key() string { return e.path }

func (e *entry) Transcode(c *spill.Coder) {
	spill.Text(c, &e.path)
	spill.Text(c, &e.vectorID)
	c.Int(&e.version)
	c.Bool(&e.isRemoval)
	c.Int(&e.size)
	c.Int(&e.modified)
	c.Int(&e.rows)
	spill.Text(c, &e.values)
	c.Int(&e.vector.Rows)
	spill.Text(c, &e.vector.Inline)
	spill.Text(c, &e.vector.Path)
	c.Int(&e.vector.Offset)
	c.Int(&e.vector.Size)
}

func newEntry(folder *logfile.Folder, a *fileAction, version int64, isRemoval bool) (e entry, err error) {
	e = entry{vectorID: a.DeletionVector.id(), version: version, isRemoval: isRemoval}
	if e.path, err = folder.Locate(a.Path); err != nil || isRemoval {
		return e, err
	}
	if a.Size == nil || *a.Size < 0 {
		return e, fmt.Errorf("it gives %s no size", a.Path)
	}
	e.size, e.modified, e.rows = *a.Size, a.ModificationTime, a.rows()
	values := make([]location.HiveFolder, 0, len(a.PartitionValues))
	for key, value := range a.PartitionValues {
		if value == nil || *value == "" {
			values = append(values, location.HiveFolder{Key: key, Null: true})
		} else {
			values = append(values, location.HiveFolder{Key: key, Value: *value})
		}
	}
	slices.SortFunc(values, func(a, b location.HiveFolder) int { return cmp.Compare(a.Key, b.Key) })
	e.values = source.NewPartition(values)
	if a.DeletionVector != nil {
		if e.vector, err = a.DeletionVector.ref(folder); err != nil {
			return e, fmt.Errorf("the deletion vector of %s cannot be used: %w", a.Path, err)
		}
	}
	return e, nil
}
