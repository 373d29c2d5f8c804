package parquetfile

import (
	"fmt"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"
)

// position is where a value stands in Parquet's record shredding.
type position struct {
	leaf       int // index of the first leaf column below
	repetition int // level of the first value
	definition int // level reached so far
	depth      int // repeated ancestors
}

func (c column) shred(value any, at position) []parquet.Value {
	if value == nil {
		if c.required {
			panic(fmt.Sprintf("parquetfile: required column %q is nil", c.name))
		}
		return c.nulls(at)
	}
	if !c.required {
		at.definition++
	}
	var entries []Record
	switch c.kind {
	case "struct":
		return c.shredChildren(value.(Record), at)
	case "list":
		for _, element := range value.([]any) {
			entries = append(entries, Record{"element": element})
		}
	case "map":
		for _, key := range slices.Sorted(maps.Keys(value.(Record))) {
			entries = append(entries, Record{"key": key, "value": value.(Record)[key]})
		}
	default:
		return []parquet.Value{c.primitive(value).Level(at.repetition, at.definition, at.leaf)}
	}
	if len(entries) == 0 {
		return c.nulls(at)
	}
	var values []parquet.Value
	at.definition++
	at.depth++
	for _, entry := range entries {
		values = append(values, c.shredChildren(entry, at)...)
		at.repetition = at.depth
	}
	return values
}

func (c column) shredChildren(record Record, at position) []parquet.Value {
	var values []parquet.Value
	for _, child := range c.children {
		values = append(values, child.shred(record[child.name], at)...)
		at.leaf += child.leaves()
	}
	return values
}

func (c column) nulls(at position) []parquet.Value {
	values := make([]parquet.Value, c.leaves())
	for i := range values {
		values[i] = parquet.NullValue().Level(at.repetition, at.definition, at.leaf+i)
	}
	return values
}

func (c column) leaves() int {
	n := 0
	for _, child := range c.children {
		n += child.leaves()
	}
	return max(n, 1)
}

func (c column) primitive(value any) parquet.Value {
	switch c.kind {
	case "boolean":
		return parquet.BooleanValue(value.(bool))
	case "int":
		return parquet.Int32Value(number[int32](value))
	case "long", "uint64":
		return parquet.Int64Value(number[int64](value))
	case "float":
		return parquet.FloatValue(number[float32](value))
	case "double":
		return parquet.DoubleValue(number[float64](value))
	case "decimal":
		unscaled, ok := new(big.Rat).SetString(fmt.Sprintf("%se%d", value, c.scale))
		if !ok || !unscaled.IsInt() {
			panic(fmt.Sprintf("parquetfile: %v is no decimal of scale %d", value, c.scale))
		}
		if c.precision <= maxInt32Digits {
			return parquet.Int32Value(number[int32](unscaled.Num().Int64()))
		}
		return parquet.Int64Value(unscaled.Num().Int64())
	case "date":
		return parquet.Int32Value(number[int32](instant(time.DateOnly, value).Unix() / (24 * 60 * 60)))
	case "timestamp", "timestamptz":
		return parquet.Int64Value(instant("2006-01-02T15:04:05", value).UnixMicro())
	case "timestamp_ns":
		return parquet.Int64Value(instant("2006-01-02T15:04:05", value).UnixNano())
	default:
		return parquet.ByteArrayValue([]byte(value.(string)))
	}
}

func number[T any](value any) T {
	return reflect.ValueOf(value).Convert(reflect.TypeFor[T]()).Interface().(T)
}

func instant(layout string, value any) time.Time {
	if given, ok := value.(time.Time); ok {
		return given
	}
	parsed, err := time.Parse(layout, value.(string))
	must(err)
	return parsed
}
