package detect

import (
	"bytes"
	"reflect"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/orc"
)

// checkRead holds that any bytes give a problem with a remedy, or a footer that later steps can rely on.
func checkRead(t *testing.T, file inMemory) {
	found := read(file)
	switch {
	case found.Problem != nil:
		if found.Problem.Code.Remedy() == "" || found.Schema != nil {
			t.Fatalf("a file with a problem gives %+v", found)
		}
		return
	case found.Schema == nil || found.Rows < 0:
		t.Fatalf("a file without a problem gives %+v", found)
	case found.Format != format.Parquet || found.Rows == 0:
		return
	}
	var stats format.Stats
	if err := stats.Decode(found.Stats); err != nil || len(stats.Columns) != len(found.Schema.Leaves) {
		t.Fatalf("%d leaves have %d statistics: %v", len(found.Schema.Leaves), len(stats.Columns), err)
	}
	for i, c := range stats.Columns {
		checkColumn(t, found.Schema.Leaves[i].Path, c, found.Rows)
	}
	if again, ok := format.ParseStored(format.AppendStored(nil, found), found.Schema); !ok || !reflect.DeepEqual(again, found) {
		t.Fatalf("%+v comes back from the cache as %+v", found, again)
	}
}

func checkColumn(t *testing.T, path column.Path, c format.Column, rows int64) {
	if c.Nulls > rows || c.NaNs > rows || c.Values != format.Missing && c.Values != rows {
		t.Fatalf("column %q of %d rows has the counts %+v", path, rows, c)
	}
	if c.Min != nil && path.Field().Type.Compare(c.Min, c.Max) > 0 {
		t.Fatalf("column %q runs from %x down to %x", path, c.Min, c.Max)
	}
}

func FuzzParquetFooter(f *testing.F) {
	f.Add(footerOf(parquetSample()))
	f.Add(footerOf(schemaFooter(3, 2)))
	f.Add([]byte{0x15, 0x02, 0x19, 0xfc, 0xff, 0xff, 0xff, 0xff, 0x07})
	f.Add(bytes.Repeat([]byte{0x1c}, 100))
	f.Fuzz(func(t *testing.T, footer []byte) { checkRead(t, framed(footer)) })
}

func FuzzORC(f *testing.F) {
	f.Add(orcSample()[len(orc.Magic):])
	f.Fuzz(func(t *testing.T, rest []byte) { checkRead(t, append([]byte(orc.Magic), rest...)) })
}

func FuzzAvro(f *testing.F) {
	f.Add(avroSample())
	f.Fuzz(func(t *testing.T, file []byte) { checkRead(t, file) })
}
