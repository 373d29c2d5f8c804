package manifest

import (
	"math"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// TupleOf undoes AppendPartitionKey. It is not ok if the key does not fit the types. The values may point into key.
func TupleOf(key []byte, types []column.Type) (tuple []column.Value, ok bool) {
	d := decoder{buf: key}
	for _, t := range types {
		mark := d.take(1)
		if d.failed {
			return nil, false
		}
		var v column.Value
		switch isBytes := t.Is(column.Boolean, column.Decimal, column.String, column.Binary, column.UUID, column.Fixed); {
		case mark[0] == keyNull:
		case mark[0] == keyBytes && isBytes:
			v = d.bytes()
			d.failed = d.failed || len(v) == 0 && t.Is(column.Boolean, column.Decimal)
		case mark[0] == keyReal && t.IsFloating():
			v = d.take(8)
			if t.Kind == column.Float && !d.failed {
				v = column.IntValue(int32(math.Float32bits(float32(v.Real()))))
			}
		case mark[0] != keyInteger || isBytes || t.IsFloating():
			return nil, false
		case t.Is(column.Int, column.Date):
			v = column.IntValue(int32(d.long()))
		default:
			v = column.LongValue(d.long())
		}
		tuple = append(tuple, v)
	}
	return tuple, !d.failed && d.pos == len(key)
}
