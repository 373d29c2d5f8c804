package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/avrofile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
)

// Encoder holds what all manifests of one commit share.
type Encoder struct {
	version    int
	specID     int
	partitions []column.Type
	header     map[string]string
	content    iceberg.ManifestContent
}

// NewEncoder prepares data manifests for a table of this format version, schema and spec.
func NewEncoder(version int, schema *iceberg.Schema, spec entry.Spec) (*Encoder, error) {
	enc := &Encoder{version: version, specID: spec.ID}
	stored, partition := spec.ToIceberg(), make([]string, len(spec.Fields))
	specFields, names := []iceberg.PartitionField{}, map[string]bool{}
	for i, f := range spec.Fields {
		name := avroName(f.Name)
		for names[name] {
			name += "_"
		}
		names[name] = true
		enc.partitions = append(enc.partitions, f.Type())
		specFields = append(specFields, stored.Field(i))
		partition[i] = optional(name, f.ID, avroType(f.Type(), f.ID))
	}
	schemaJSON, err := json.Marshal(schema)
	if err != nil {
		return nil, err
	}
	specJSON, err := json.Marshal(specFields)
	if err != nil {
		return nil, err
	}
	enc.header = map[string]string{
		avrofile.SchemaKey: entrySchema(version, partition),
		"schema":           string(schemaJSON), "schema-id": strconv.Itoa(schema.ID),
		"partition-spec": string(specJSON), "partition-spec-id": strconv.Itoa(spec.ID),
		"format-version": strconv.Itoa(version), "content": "data",
	}
	return enc, nil
}

// ForVectors returns an encoder of delete manifests. It is for format version 3.
func (enc *Encoder) ForVectors() *Encoder {
	deletes := *enc
	deletes.content, deletes.header = iceberg.ManifestContentDeletes, maps.Clone(enc.header)
	deletes.header["content"] = deletes.content.String()
	return &deletes
}

// The field ids that a scan looks for, from the spec's section on manifests.
const (
	statusID       = 0
	snapshotID     = 1
	dataFileID     = 2
	sequenceID     = 3
	fileSequenceID = 4
	pathID         = 100
	formatID       = 101
	partitionID    = 102
	rowsID         = 103
	sizeID         = 104
	blockSizeID    = 105
	sortColumnsID  = 107
	columnSizesID  = 108
	valueCountsID  = 109
	nullCountsID   = 110
	lowerBoundsID  = 125
	upperBoundsID  = 128
	splitOffsetsID = 132
	contentID      = 134
	nanCountsID    = 137
	firstRowID     = 142
	referencedID   = 143
	contentSizeID  = 145
)

const (
	avroInt, avroLong     = `"int"`, `"long"`
	avroString, avroBytes = `"string"`, `"bytes"`
)

// entrySchema lists the fields in the order in which Writer encodes them.
func entrySchema(version int, partition []string) string {
	var file []string
	if version > 1 {
		file = append(file, required("content", contentID, avroInt))
	}
	file = append(file,
		required("file_path", pathID, avroString), required("file_format", formatID, avroString),
		required("partition", partitionID, record("r102", partition...)),
		required("record_count", rowsID, avroLong), required("file_size_in_bytes", sizeID, avroLong))
	if version == 1 {
		file = append(file, required("block_size_in_bytes", blockSizeID, avroLong))
	}
	file = append(file,
		optional("column_sizes", columnSizesID, mapByID(117, avroLong)), optional("value_counts", valueCountsID, mapByID(119, avroLong)),
		optional("null_value_counts", nullCountsID, mapByID(121, avroLong)), optional("nan_value_counts", nanCountsID, mapByID(138, avroLong)),
		optional("lower_bounds", lowerBoundsID, mapByID(126, avroBytes)), optional("upper_bounds", upperBoundsID, mapByID(129, avroBytes)),
		optional("key_metadata", 131, avroBytes), optional("split_offsets", splitOffsetsID, array(133, avroLong)))
	if version > 1 {
		file = append(file, optional("equality_ids", 135, array(136, avroInt)))
	}
	file = append(file, optional("sort_order_id", 140, avroInt))
	if version > 2 {
		file = append(file, optional("first_row_id", firstRowID, avroLong), optional("referenced_data_file", referencedID, avroString),
			optional("content_offset", 144, avroLong), optional("content_size_in_bytes", contentSizeID, avroLong))
	}
	return record("manifest_entry", append(standingFields(version), required("data_file", dataFileID, record("r2", file...)))...)
}

func required(name string, id int, t string) string {
	return fmt.Sprintf(`{"name":"%s","type":%s,"field-id":%d}`, name, t, id)
}

func optional(name string, id int, t string) string {
	return fmt.Sprintf(`{"name":"%s","type":["null",%s],"default":null,"field-id":%d}`, name, t, id)
}

func record(name string, fields ...string) string {
	return fmt.Sprintf(`{"type":"record","name":"%s","fields":[%s]}`, name, strings.Join(fields, ","))
}

func array(elementID int, t string) string {
	return fmt.Sprintf(`{"type":"array","items":%s,"element-id":%d}`, t, elementID)
}

func mapByID(keyID int, value string) string {
	pair := record(fmt.Sprintf("k%d_v%d", keyID, keyID+1), required("key", keyID, avroInt), required("value", keyID+1, value))
	return fmt.Sprintf(`{"type":"array","items":%s,"logicalType":"map"}`, pair)
}

// avroName escapes what Avro does not allow in a name. Readers find fields by id.
func avroName(name string) string {
	var b strings.Builder
	for i, r := range name {
		switch digit := r >= '0' && r <= '9'; {
		case r == '_', r >= 'a' && r <= 'z', r >= 'A' && r <= 'Z', digit && i > 0:
			b.WriteRune(r)
		case digit:
			fmt.Fprintf(&b, "_%c", r)
		default:
			fmt.Fprintf(&b, "_x%X", r)
		}
	}
	return b.String()
}

func avroType(t column.Type, fieldID int) string {
	fixed := func(size int, more string) string {
		return fmt.Sprintf(`{"type":"fixed","name":"fixed_%d","size":%d%s}`, fieldID, size, more)
	}
	switch t.Kind {
	case column.Date:
		return `{"type":"int","logicalType":"date"}`
	case column.Time:
		return `{"type":"long","logicalType":"time-micros"}`
	case column.Timestamp, column.TimestampTz:
		return fmt.Sprintf(`{"type":"long","logicalType":"timestamp-micros","adjust-to-utc":%t}`, t.Kind == column.TimestampTz)
	case column.TimestampNs, column.TimestampTzNs:
		return fmt.Sprintf(`{"type":"long","logicalType":"timestamp-nanos","adjust-to-utc":%t}`, t.Kind == column.TimestampTzNs)
	case column.UUID:
		return fixed(16, `,"logicalType":"uuid"`)
	case column.Fixed:
		return fixed(t.Size, "")
	case column.Decimal:
		return fixed(decimalSize(t), fmt.Sprintf(`,"logicalType":"decimal","precision":%d,"scale":%d`, t.Size, t.Scale))
	case column.Binary:
		return avroBytes
	default:
		return strconv.Quote(t.String())
	}
}

// decimalSizes holds, by precision, the fewest bytes that hold every value.
var decimalSizes = func() (sizes [column.MaxPrecision + 1]int) {
	limit := big.NewInt(1)
	for precision := range sizes {
		sizes[precision] = limit.BitLen()/8 + 1
		limit.Mul(limit, big.NewInt(10))
	}
	return sizes
}()

func decimalSize(t column.Type) int { return decimalSizes[t.Size] }
