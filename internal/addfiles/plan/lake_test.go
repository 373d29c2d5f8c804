package plan

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/detect"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

type (
	lake = map[string]laketest.File
	row  = laketest.Row
)

var parquet = laketest.Parquet

type inMemory []byte

func (b inMemory) Size() int64                           { return int64(len(b)) }
func (b inMemory) Range(offset, n int64) ([]byte, error) { return b[offset : offset+n], nil }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func decode(f laketest.File, schemas *detect.Schemas) (format.Facts, []byte) {
	found, err := (&detect.Reader{Schemas: schemas}).Read(inMemory(f.Data), 64)
	return must(found, err), bytes.Clone(found.Stats)
}

// tableWith makes a table's metadata. Its name mapping is healthy unless properties has another.
func tableWith(schema string, properties iceberg.Properties, partitionFields ...string) table.Metadata {
	found, _ := decode(parquet(schema), &detect.Schemas{})
	root := found.Schema.Root
	root.Number(0)
	all := iceberg.Properties{table.DefaultNameMappingKey: evolve.MappingFor(root, "")}
	maps.Copy(all, properties)
	spec := must(entry.NewSpec(root, terms(partitionFields...))).ToIceberg()
	return must(table.NewMetadata(must(root.ToIceberg(0, nil)), &spec, table.UnsortedSortOrder, "/warehouse/t", all))
}

func terms(typed ...string) []entry.Term {
	parsed := []entry.Term{}
	for _, text := range typed {
		parsed = append(parsed, must(entry.ParseTerm(text)))
	}
	return parsed
}

func allowing(changes string, pins ...string) Options {
	has := func(change string) bool { return changes == "all" || strings.Contains(changes, change) }
	return Options{HivePartitioning: true, Evolution: evolve.Options{Add: has("add"), Relax: has("relax"), Promote: has("promote"), RequiredColumns: pins}}
}

func planFor(t *testing.T, base table.Metadata, options Options, files lake) *Plan {
	t.Helper()
	in, kept, schemas := Input{Table: "db.t", Options: options, Metadata: base}, map[*File][]byte{}, &detect.Schemas{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		f := &File{Path: path}
		f.Facts, kept[f] = decode(files[path], schemas)
		in.Files = append(in.Files, f)
	}
	in.Stats = func(f *File) (*format.Stats, error) {
		var stats format.Stats
		return &stats, stats.Decode(kept[f])
	}
	p := must(Make(in))
	if fates := len(p.Additions) + len(p.Errors) + p.Skipped; fates != len(files) {
		t.Errorf("%d files have %d fates", len(files), fates)
	}
	return p
}

// outcome is a plan in one line: its status, schema, changes and errors.
func outcome(p *Plan) string {
	parts := []string{string(p.Status)}
	if p.Creates() {
		parts = append(parts, strings.Join(p.Shape.Root.Short(false), ", "))
		parts = append(parts, p.Shape.Spec.Terms()...)
	} else if p.HasWork() {
		parts = append(parts, texts(p.Shape.Changes)...)
	}
	for _, e := range p.Errors {
		parts = append(parts, e.File+" "+string(e.Code))
	}
	return strings.Join(parts, "; ")
}
