package detect

import (
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/avrofile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/orc"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/parquet"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

type inMemory []byte

func (b inMemory) Size() int64                           { return int64(len(b)) }
func (b inMemory) Range(offset, n int64) ([]byte, error) { return b[offset : offset+n], nil }

func read(f format.File) format.Facts {
	found, err := (&Reader{Schemas: &Schemas{}, CountAvroRows: true}).Read(f, 64)
	if err != nil {
		panic(err)
	}
	return found
}

// framed makes a Parquet file of a footer, after room for the data that it describes.
func framed(footer []byte) inMemory {
	return slices.Concat([]byte(parquet.Magic), make([]byte, 4096), footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(parquet.Magic))
}

func footerOf(file []byte) []byte {
	end := len(file) - parquet.TrailerSize
	return file[end-int(binary.LittleEndian.Uint32(file[end:])) : end]
}

// The samples have two rows each.

func parquetSample() []byte {
	return laketest.Parquet("id long!, price decimal(9,2), x double, at struct<city string, day date>, tags list<string>, attrs map<string,int>",
		laketest.Row{1, "-1.50", 0.5, laketest.Record{"city": "Oslo", "day": "2024-01-15"}, []any{"a"}, laketest.Record{"k": 1}},
		laketest.Row{2, nil, nil, nil, nil, nil}).Data
}

func orcSample() []byte {
	number := func(b []byte, field protowire.Number, v uint64) []byte {
		return protowire.AppendVarint(protowire.AppendTag(b, field, protowire.VarintType), v)
	}
	text := func(b []byte, field protowire.Number, v []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(b, field, protowire.BytesType), v)
	}
	const structKind, longKind, zlib = 12, 4, 1
	root := text(text(number(nil, 1, structKind), 2, []byte{1}), 3, []byte("id"))
	footer := number(text(text(nil, 4, root), 4, number(nil, 1, longKind)), 6, 2)
	// One chunk, stored as it is.
	footer = append([]byte{byte(len(footer)<<1 | 1), 0, 0}, footer...)
	postscript := text(number(number(nil, 1, uint64(len(footer))), 2, zlib), 8000, []byte(orc.Magic))
	return slices.Concat([]byte(orc.Magic), footer, postscript, []byte{byte(len(postscript))})
}

func avroSample() []byte {
	w := avrofile.NewWriter(map[string]string{avrofile.SchemaKey: `{"type":"record","name":"r","fields":[{"name":"id","type":"long","field-id":1}]}`})
	w.Add([]byte{2})
	w.Add([]byte{4})
	return w.Finish()
}
