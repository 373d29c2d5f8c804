package manifest

import (
	"encoding/binary"
	"fmt"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/avrofile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// DataFile is one file's entry.
type DataFile struct {
	Path         string
	Format       format.Kind
	Rows, Size   int64
	Partition    []column.Value
	Metrics      []entry.Metric
	SplitOffsets []int64
	// Vector is set for an entry of a delete manifest, whose Format means nothing.
	Vector *Vector
}

// Vector is where a deletion vector lies in its Puffin file, and the data file that it applies to.
type Vector struct {
	DataFile       string
	Offset, Length int64
}

// Writer builds one manifest in memory.
type Writer struct {
	draft
	encoder   *Encoder
	summaries []summary
	// path and key are memory that each entry uses again.
	path, key []byte
}

const (
	statusExisting = 0
	statusAdded    = 1
	statusDeleted  = 2

	// A union starts with its branch's number, and Avro doubles small numbers.
	null, present = 0, 2

	contentData, contentPositions = 0, 2
)

// NewWriter starts a manifest of a snapshot.
func (enc *Encoder) NewWriter(snapshotID int64) *Writer {
	return &Writer{draft: newDraft(enc.version, snapshotID, enc.header), encoder: enc, summaries: make([]summary, len(enc.partitions))}
}

// Size estimates the manifest's length so far.
func (w *Writer) Size() int { return w.container.Size() }

var formatNames = [...]string{format.Parquet: "PARQUET", format.ORC: "ORC", format.Avro: "AVRO"}

// Add writes an added file, which inherits its sequence numbers and first row id. It keeps nothing of f.
func (w *Writer) Add(f *DataFile) error {
	version, content, formatName := w.encoder.version, byte(contentData), formatNames[f.Format]
	if f.Vector != nil {
		content, formatName = contentPositions, "PUFFIN"
	}
	b := binary.AppendVarint(w.record[:0], statusAdded)
	if version == 1 {
		b = binary.AppendVarint(b, w.snapshotID)
	} else {
		b = append(appendPresent(b, w.snapshotID), null, null, content)
	}
	b = avrofile.AppendBytes(avrofile.AppendBytes(b, f.Path), formatName)
	for i, t := range w.encoder.partitions {
		v := f.Partition[i]
		if t.Kind == column.Decimal && len(v) > decimalSize(t) {
			return fmt.Errorf("%s: the partition value %s does not fit %s", f.Path, t.Format(v), t)
		}
		b = appendPartitionValue(b, t, v)
		w.summaries[i].include(t, v)
	}
	b = binary.AppendVarint(binary.AppendVarint(b, f.Rows), f.Size)
	if version == 1 {
		const customaryBlockSize = 64 << 20
		b = binary.AppendVarint(b, customaryBlockSize)
	}
	b = append(appendMetrics(b, f.Metrics), null)
	b = openArray(b, len(f.SplitOffsets))
	for _, offset := range f.SplitOffsets {
		b = binary.AppendVarint(b, offset)
	}
	b = closeArray(b, len(f.SplitOffsets))
	// Equality ids, the sort order and the first row id are null, and for a data file all that follows them.
	var referenced []byte
	if v := f.Vector; v != nil {
		referenced = []byte(v.DataFile)
		b = appendPresent(appendPresent(avrofile.AppendBytes(append(b, null, null, null, present), referenced), v.Offset), v.Length)
	} else {
		b = append(b, make([]byte, [...]int{1: 1, 2: 2, 3: 6}[version])...)
	}
	w.path, w.key = append(w.path[:0], f.Path...), AppendPartitionKey(w.key[:0], w.encoder.partitions, f.Partition)
	w.put(b, statusAdded, Listed{Path: w.path, Size: f.Size, Rows: f.Rows, SnapshotID: w.snapshotID, Partition: w.key, Referenced: referenced})
	return nil
}

func appendPresent(b []byte, n int64) []byte { return binary.AppendVarint(append(b, present), n) }

// openArray starts an optional array, which is null if it would be empty.
func openArray(b []byte, length int) []byte {
	if length == 0 {
		return append(b, null)
	}
	return appendPresent(b, int64(length))
}

func closeArray(b []byte, length int) []byte {
	if length == 0 {
		return b
	}
	return append(b, 0)
}

func appendPartitionValue(b []byte, t column.Type, v column.Value) []byte {
	if v == nil {
		return append(b, null)
	}
	b = append(b, present)
	switch t.Kind {
	case column.Boolean, column.Float, column.Double, column.UUID, column.Fixed:
		return append(b, v...)
	case column.String, column.Binary:
		return avrofile.AppendBytes(b, v)
	case column.Decimal:
		sign := byte(int8(v[0]) >> 7)
		for range decimalSize(t) - len(v) {
			b = append(b, sign)
		}
		return append(b, v...)
	default:
		return binary.AppendVarint(b, v.Integer())
	}
}

func appendMetrics(b []byte, metrics []entry.Metric) []byte {
	b = appendCounts(b, metrics, func(m *entry.Metric) int64 { return m.Size })
	b = appendCounts(b, metrics, func(m *entry.Metric) int64 { return m.Values })
	b = appendCounts(b, metrics, func(m *entry.Metric) int64 { return m.Nulls })
	b = appendCounts(b, metrics, func(m *entry.Metric) int64 { return m.NaNs })
	b = appendBounds(b, metrics, func(m *entry.Metric) column.Value { return m.Lower })
	return appendBounds(b, metrics, func(m *entry.Metric) column.Value { return m.Upper })
}

func appendCounts(b []byte, metrics []entry.Metric, count func(*entry.Metric) int64) []byte {
	n := 0
	for i := range metrics {
		if count(&metrics[i]) != format.Missing {
			n++
		}
	}
	b = openArray(b, n)
	for i := range metrics {
		if c := count(&metrics[i]); c != format.Missing {
			b = binary.AppendVarint(binary.AppendVarint(b, int64(metrics[i].ID)), c)
		}
	}
	return closeArray(b, n)
}

func appendBounds(b []byte, metrics []entry.Metric, bound func(*entry.Metric) column.Value) []byte {
	n := 0
	for i := range metrics {
		if bound(&metrics[i]) != nil {
			n++
		}
	}
	b = openArray(b, n)
	for i := range metrics {
		if v := bound(&metrics[i]); v != nil {
			b = avrofile.AppendBytes(binary.AppendVarint(b, int64(metrics[i].ID)), v)
		}
	}
	return closeArray(b, n)
}

// Finish closes the manifest, which will be stored at path.
func (w *Writer) Finish(path string) Written {
	return w.finish(path, int32(w.encoder.specID), w.encoder.content, summarise(w.summaries, w.encoder.partitions))
}
