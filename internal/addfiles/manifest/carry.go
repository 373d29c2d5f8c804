package manifest

import (
	"encoding/binary"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/avrofile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// Carry copies the live entries of an earlier manifest as existing ones. Their
// data files are copied byte for byte, so it reports false, and copies nothing,
// unless that manifest has exactly this one's Avro schema and partition spec.
func (w *Writer) Carry(from iceberg.ManifestFile, encoded []byte) (bool, error) {
	container, err := open(encoded)
	if err != nil {
		return false, err
	}
	version := w.encoder.version
	if string(container.Metadata[avrofile.SchemaKey]) != w.encoder.header[avrofile.SchemaKey] ||
		int(from.PartitionSpecID()) != w.encoder.specID || len(from.Partitions()) != len(w.summaries) ||
		version > 2 && from.FirstRowID() == nil {
		return false, nil
	}
	for i, s := range from.Partitions() {
		w.summaries[i].nulls = w.summaries[i].nulls || s.ContainsNull
		if s.LowerBound != nil && s.UpperBound != nil {
			// An empty bound may be read as a nil slice, which would pass for null.
			w.summaries[i].include(w.encoder.partitions[i], append(column.Value{}, *s.LowerBound...))
			w.summaries[i].include(w.encoder.partitions[i], append(column.Value{}, *s.UpperBound...))
		}
	}

	var nextRowID int64
	if version > 2 {
		nextRowID = *from.FirstRowID()
	}
	return true, scan(container, func(e *scanned) error {
		if e.status == statusDeleted {
			return nil
		}
		// What the entry inherited from its manifest has to be spelled out in the new one.
		e.snapshot.value = e.snapshot.or(from.SnapshotID())
		b := binary.AppendVarint(w.record[:0], statusExisting)
		if version == 1 {
			b = binary.AppendVarint(b, e.snapshot.value)
		} else {
			sequence := e.sequence.or(from.SequenceNum())
			b = appendPresent(b, e.snapshot.value)
			b = appendPresent(b, sequence)
			b = appendPresent(b, e.fileSequence.or(from.SequenceNum()))
			if w.minSequence == unassigned || sequence < w.minSequence {
				w.minSequence = sequence
			}
		}
		for _, f := range e.file {
			if f.id == firstRowID && !e.firstRow.valid {
				b = appendPresent(b, nextRowID)
				nextRowID += e.rows.value
			} else {
				b = append(b, e.block[f.start:f.end]...)
			}
		}
		w.record = b
		w.container.Add(b)
		w.lister.add(e.listed())
		w.existing++
		w.existingRows += e.rows.value
		return nil
	})
}
