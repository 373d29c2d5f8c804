package manifest

import (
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
	if !w.encoder.fits(from, string(container.Metadata[avrofile.SchemaKey])) || w.version > 2 && from.FirstRowID() == nil {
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

	same := &layout{version: w.version, hasRowIDs: w.version > 2}
	return true, scanLive(container, from, func(e *scanned) error {
		e.status = statusExisting
		w.copy(same, e)
		return nil
	})
}

// fits reports whether a manifest with this Avro schema is laid out like the encoder's own.
func (enc *Encoder) fits(m iceberg.ManifestFile, schema string) bool {
	return schema == enc.header[avrofile.SchemaKey] && m.ManifestContent() == iceberg.ManifestContentData &&
		int(m.PartitionSpecID()) == enc.specID && len(m.Partitions()) == len(enc.partitions)
}
