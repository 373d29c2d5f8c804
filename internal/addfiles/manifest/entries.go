package manifest

import (
	"cmp"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/avrofile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// Entry is what a manifest says about a data file.
type Entry struct {
	Path    string
	Deleted bool
	// Format is Unknown if the manifest names another than those of data files.
	Format     format.Kind
	Rows, Size int64
	// Partition is the key that AppendPartitionKey gives for the file's tuple.
	Partition []byte
	// Metrics are in the order of their column ids. A bound has the type that its column had when it was written.
	Metrics      []entry.Metric
	SplitOffsets []int64
}

// Entries reads a data manifest of any writer and format version. It stops at the first error of visit,
// which may keep nothing of an entry but its Path.
func Entries(encoded []byte, visit func(*Entry) error) error {
	container, err := open(encoded)
	if err != nil {
		return err
	}
	var out Entry
	return scan(container, func(e *scanned) error {
		out = Entry{
			Path: string(e.path), Deleted: e.status == statusDeleted, Rows: e.rows.value, Size: e.size.value,
			Partition: e.partition, Metrics: out.Metrics[:0], SplitOffsets: out.SplitOffsets[:0],
		}
		for _, f := range e.file {
			d := e.decoder(f)
			out.read(&d, f)
			if d.failed {
				return avrofile.ErrDamaged
			}
		}
		return visit(&out)
	})
}

func (e *Entry) read(d *decoder, f field) {
	count := func(t *avroNode) int64 { return d.number(t).or(format.Missing) }
	switch f.id {
	case formatID:
		name := string(d.text(f.node))
		e.Format = format.Kind(max(0, slices.IndexFunc(formatNames[:], func(n string) bool { return strings.EqualFold(n, name) })))
	case columnSizesID:
		d.pairs(f.node, func(id int, t *avroNode) { e.metric(id).Size = count(t) })
	case valueCountsID:
		d.pairs(f.node, func(id int, t *avroNode) { e.metric(id).Values = count(t) })
	case nullCountsID:
		d.pairs(f.node, func(id int, t *avroNode) { e.metric(id).Nulls = count(t) })
	case nanCountsID:
		d.pairs(f.node, func(id int, t *avroNode) { e.metric(id).NaNs = count(t) })
	case lowerBoundsID:
		d.pairs(f.node, func(id int, t *avroNode) { e.metric(id).Lower = column.Value(d.text(t)) })
	case upperBoundsID:
		d.pairs(f.node, func(id int, t *avroNode) { e.metric(id).Upper = column.Value(d.text(t)) })
	case splitOffsetsID:
		d.items(f.node, 1, func(parts []*avroNode) { e.SplitOffsets = append(e.SplitOffsets, d.number(parts[0]).value) })
	}
}

// metric finds a column's metric, or makes it.
func (e *Entry) metric(id int) *entry.Metric {
	i, found := slices.BinarySearchFunc(e.Metrics, id, func(m entry.Metric, id int) int { return cmp.Compare(m.ID, id) })
	if !found {
		e.Metrics = slices.Insert(e.Metrics, i, entry.Metric{ID: id, Size: format.Missing, Values: format.Missing, Nulls: format.Missing, NaNs: format.Missing})
	}
	return &e.Metrics[i]
}
