package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"unicode/utf8"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// statsEncoding is how a leaf's statistics are stored, ordered and turned into Iceberg values.
type statsEncoding uint8

const (
	noBounds statsEncoding = iota

	// Up to floats, the order is the signed one that the deprecated statistics use.
	booleans
	integers
	millis
	decimalIntegers
	floats

	smallUnsigned
	unsigned32
	decimalBytes
	text
	rawBytes
)

func (e statsEncoding) signed() bool   { return e >= booleans && e <= floats }
func (e statsEncoding) floating() bool { return e == floats }

func (leaf *storedLeaf) wellFormed(v []byte) bool {
	if v == nil || leaf.width > 0 && len(v) != leaf.width {
		return false
	}
	switch leaf.encoding {
	case noBounds:
		return false
	case booleans:
		return v[0] <= 1
	case floats:
		return !math.IsNaN(column.Value(v).Real())
	case decimalBytes:
		return len(v) > 0
	case text:
		return utf8.Valid(v)
	default:
		return true
	}
}

func (e statsEncoding) compare(a, b []byte) int {
	switch e {
	case integers, millis, decimalIntegers:
		return cmp.Compare(column.Value(a).Integer(), column.Value(b).Integer())
	case floats:
		return cmp.Compare(column.Value(a).Real(), column.Value(b).Real())
	case smallUnsigned, unsigned32:
		return cmp.Compare(binary.LittleEndian.Uint32(a), binary.LittleEndian.Uint32(b))
	case decimalBytes:
		return column.CompareSigned(a, b)
	default:
		return bytes.Compare(a, b)
	}
}

// convert returns v as a value of the leaf's Iceberg type, or nil if it has none. It may use scratch.
func (e statsEncoding) convert(scratch, v []byte) column.Value {
	switch e {
	case millis:
		ms := column.Value(v).Integer()
		if ms > math.MaxInt64/1000 || ms < math.MinInt64/1000 {
			return nil
		}
		return binary.LittleEndian.AppendUint64(scratch, uint64(ms*1000))
	case decimalIntegers:
		return column.Shortest(binary.BigEndian.AppendUint64(scratch, uint64(column.Value(v).Integer())))
	case decimalBytes:
		return column.Shortest(v)
	case smallUnsigned:
		if binary.LittleEndian.Uint32(v) > math.MaxUint16 {
			return nil
		}
		return v
	case unsigned32:
		return binary.LittleEndian.AppendUint64(scratch, uint64(binary.LittleEndian.Uint32(v)))
	default:
		return v
	}
}
