package parquet

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/rig/parquetfile"
)

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // The first only demotes what pools hold.
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestADistinctSchemaOf500ColumnsHoldsLittleMemory(t *testing.T) {
	const schemas, columns, most = 20, 500, 128 << 10
	var files [][]byte
	for n := range schemas + 1 {
		fields, row := []string{fmt.Sprintf("own_%d long", n)}, parquetfile.Row{nil}
		for c := 1; c < columns; c++ {
			fields, row = append(fields, fmt.Sprintf("column_%04d %s", c, []string{"long", "string", "double", "timestamptz"}[c%4])), append(row, nil)
		}
		files = append(files, parquetfile.New(strings.Join(fields, ", "), row).Data)
	}
	d := Decoder{Schemas: &Schemas{}}
	decode := func(file []byte) {
		size, _ := TailSize(file, int64(len(file)))
		if facts := d.Decode(file[int64(len(file))-size:], int64(len(file))); facts.Problem != nil {
			t.Fatal(facts.Problem)
		}
	}
	decode(files[0])
	before := heapInUse()
	for _, file := range files[1:] {
		decode(file)
	}
	each := (heapInUse() - before) / schemas
	t.Logf("each schema holds %d bytes", each)
	if each > most {
		t.Errorf("that is more than %d", most)
	}
	runtime.KeepAlive(&d)
	runtime.KeepAlive(files)
}

func TestASchemaIsTheSameWhicheverWereReadBeforeIt(t *testing.T) {
	shared := &Schemas{}
	for _, fields := range []string{
		"a long, b timestamp_ns, c int", "a long, b timestamp_ns, c long", "a long!, b timestamp_ns", "1:a long, 2:b timestamp_ns", "b timestamp_ns, a long", "a struct<x int>, b timestamp_ns",
	} {
		file := parquetfile.New(fields).Data
		size, _ := TailSize(file, int64(len(file)))
		read := func(schemas *Schemas) *format.Schema {
			return (&Decoder{Schemas: schemas}).Decode(file[int64(len(file))-size:], int64(len(file))).Schema
		}
		got := read(shared)
		if !reflect.DeepEqual(got, read(&Schemas{})) {
			t.Errorf("%s became %s", fields, got.Root.Short(true))
		}
		paths := []column.Path{got.NeedsV3}
		for _, leaf := range got.Leaves {
			paths = append(paths, leaf.Path)
		}
		for _, path := range paths {
			if !slices.Contains(got.Root.Children, path[0]) {
				t.Errorf("%s: the path %s does not start at a column of the schema", fields, path)
			}
		}
	}
}
