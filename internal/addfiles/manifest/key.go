package manifest

import (
	"encoding/binary"
	"math"

	"github.com/google/uuid"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/avrofile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// A partition key is one of these marks for each field, followed by the value in the widest form that its type
// may be promoted to. Manifests of one spec can then be compared, whoever wrote them and whenever.
const (
	keyNull = iota
	keyInteger
	keyReal
	keyBytes
)

// AppendPartitionKey appends the key that a listing will have for this tuple.
func AppendPartitionKey(dst []byte, types []column.Type, tuple []column.Value) []byte {
	for i, t := range types {
		switch v := tuple[i]; {
		case v == nil:
			dst = append(dst, keyNull)
		case t.IsFloating():
			dst = appendRealKey(dst, v)
		case t.Kind == column.Decimal:
			dst = appendBytesKey(dst, column.Shortest(v))
		case t.Is(column.Boolean, column.String, column.Binary, column.UUID, column.Fixed):
			dst = appendBytesKey(dst, v)
		default:
			dst = appendIntegerKey(dst, v.Integer())
		}
	}
	return dst
}

func appendIntegerKey(dst []byte, n int64) []byte {
	return binary.AppendVarint(append(dst, keyInteger), n)
}

func appendBytesKey(dst, b []byte) []byte { return avrofile.AppendBytes(append(dst, keyBytes), b) }

// appendRealKey has one NaN and two zeros, as Iceberg's partitions do.
func appendRealKey(dst []byte, v column.Value) []byte {
	x := v.Real()
	if math.IsNaN(x) {
		x = math.NaN()
	}
	return binary.LittleEndian.AppendUint64(append(dst, keyReal), math.Float64bits(x))
}

// appendPartitionKey reads a partition tuple.
func (d *decoder) appendPartitionKey(dst []byte, tuple *avroNode) []byte {
	tuple = d.branch(tuple)
	if tuple.kind != kindRecord {
		d.skip(tuple)
		return dst
	}
	for _, t := range tuple.children {
		switch t = d.branch(t); {
		case t.meaning == meansNull:
			dst = append(dst, keyNull)
		case t.kind == kindVarint:
			dst = appendIntegerKey(dst, d.long())
		case t.kind == kindBytes:
			dst = appendStoredKey(dst, t.meaning, d.bytes())
		case t.kind == kindFixed:
			dst = appendStoredKey(dst, t.meaning, d.take(t.size))
		default:
			d.fail()
		}
	}
	return dst
}

func appendStoredKey(dst []byte, meaning avroMeaning, stored []byte) []byte {
	switch {
	case meaning == meansReal && stored != nil:
		return appendRealKey(dst, stored)
	case meaning == meansDecimal:
		stored = column.Shortest(stored)
	case meaning == meansUUIDText:
		if id, err := uuid.ParseBytes(stored); err == nil {
			return appendBytesKey(dst, id[:])
		}
	}
	return appendBytesKey(dst, stored)
}
