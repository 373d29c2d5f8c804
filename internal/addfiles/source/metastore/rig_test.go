package metastore

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/delta"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/listing"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

const lakeURL = "s3://lake/"

var (
	parquet = Storage{InputFormat: "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat", SerDe: "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"}
	orc     = Storage{InputFormat: "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat", SerDe: "org.apache.hadoop.hive.ql.io.orc.OrcSerde"}
	text    = Storage{InputFormat: "org.apache.hadoop.mapred.TextInputFormat", SerDe: "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"}
	written = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
)

func (s Storage) at(location string) Storage {
	s.Location = absolute(location)
	return s
}

func absolute(path string) string {
	if strings.Contains(path, ":/") || strings.HasPrefix(path, "/") {
		return path
	}
	return lakeURL + path
}

// site is a metastore and a lake in memory. It is the Client too.
type site struct {
	t      *testing.T
	lake   *memstore.Store
	stores store.Opener
	args   config.Arguments
	// tables and partitions are by dotted name, and failures also by database.
	tables     map[string]*Table
	partitions map[string][]Partition
	failures   map[string]error
	isCatalog  bool

	mu sync.Mutex
	// asked are the tables whose entries or partitions were read.
	asked map[string]bool
}

func newSite(t *testing.T) *site {
	lake := memstore.New()
	return &site{
		t: t, lake: lake, stores: lake, tables: map[string]*Table{}, partitions: map[string][]Partition{}, failures: map[string]error{}, asked: map[string]bool{},
		args: config.Arguments{Table: "ice.{t}", Metastore: &config.Metastore{Type: "glue", TablePattern: "db.{t}"}},
	}
}

// add enters a Parquet table of the database db, which lies in a folder of its name.
func (s *site) add(name string, keys ...string) *Table {
	t := &Table{Name: name, Type: "EXTERNAL_TABLE", Columns: []Column{{Name: "id", Type: "bigint"}}, Parameters: Parameters{}, Storage: parquet.at(name)}
	for _, key := range keys {
		t.PartitionKeys = append(t.PartitionKeys, Column{Name: key, Type: "string"})
	}
	s.tables["db."+name] = t
	return t
}

func (s *site) partition(table string, storage Storage, values ...string) {
	s.partitions["db."+table] = append(s.partitions["db."+table], Partition{Values: values, Storage: storage})
}

func (s *site) put(paths ...string) {
	for _, path := range paths {
		s.lake.Put(absolute(path), []byte("rows"), written)
	}
}

func (s *site) note(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked[name] = true
}

func (s *site) Databases(context.Context) (names []string, _ error) {
	for name := range s.tables {
		database, _, _ := strings.Cut(name, ".")
		names = append(names, database)
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}

func (s *site) Tables(_ context.Context, database string, wanted func(string) bool) (tables []Table, _ error) {
	if err := s.failures[database]; err != nil {
		return nil, err
	}
	for name, t := range s.tables {
		if name == database+"."+t.Name && wanted(t.Name) {
			s.note(name)
			tables = append(tables, *t)
		}
	}
	return tables, nil
}

func (s *site) Table(_ context.Context, database, name string) (Table, error) {
	if t := s.tables[database+"."+name]; t != nil {
		return *t, nil
	}
	return Table{}, ErrNotFound
}

func (s *site) Partitions(_ context.Context, database, table string) ([]Partition, error) {
	s.note(database + "." + table)
	return slices.Clone(s.partitions[database+"."+table]), s.failures[database+"."+table]
}

func (*site) Close() error { return nil }

func (s *site) source() Source {
	spec := must(s.args.Spec())
	return Source{
		Lake: listing.Lake{
			Router: spec.Router, Stores: s.stores, Space: spill.NewPool(spill.DefaultMemory).NewSpace(), Listed: func(int) {}, Redactor: finding.NewRedactor("a-secret"),
			ZoneOf: func(table string) *time.Location { return spec.OptionsFor(table).SourceZone },
		},
		Kind: "Hive", Name: "the metastore", IsCatalog: s.isCatalog, Delta: delta.Log{Stores: s.stores},
		Connect: func(context.Context) (Client, error) { return s, nil }, Hint: func(error) string { return "Try again." },
	}
}

// result is all that the source has yielded.
type result struct {
	t      *testing.T
	tables map[string]source.Table
	source.Leftovers
	err error
}

func (s *site) read() result { return s.readOnly(source.Selection{}) }

func (s *site) readOnly(selection source.Selection) result {
	r := result{t: s.t, tables: map[string]source.Table{}}
	for table, err := range s.source().Tables(s.t.Context(), selection) {
		if r.err = err; table.Name == "" {
			r.Leftovers = table.Leftovers
		} else {
			r.tables[strings.TrimPrefix(table.Name, "ice.")] = table
		}
	}
	return r
}

func (r result) names() string { return strings.Join(slices.Sorted(maps.Keys(r.tables)), " ") }

func describe(f *source.File) string {
	text := strings.TrimPrefix(f.Path, lakeURL)
	for _, v := range f.Partition.Values() {
		if v.Null {
			v.Value = "<null>"
		}
		text += fmt.Sprintf(" [%s:%s]", v.Key, v.Value)
	}
	return text
}

// has checks that a table is complete, and has just these files.
func (r result) has(name string, want ...string) {
	r.t.Helper()
	table := r.tables[name]
	if r.err != nil || table.Refusal != nil || table.Err != nil || !table.Complete {
		r.t.Fatalf("%s is not complete: %v, %v, %v", name, r.err, table.Refusal, table.Err)
	}
	var got []string
	must(0, table.Files.Each(func(f *source.File) error {
		got = append(got, describe(f))
		return nil
	}))
	check.Equal(r.t, "the files of "+name, strings.Join(got, "\n"), strings.Join(want, "\n"))
}

func (r result) refuses(name string, phrases ...string) {
	r.t.Helper()
	table := r.tables[name]
	if table.Refusal == nil || table.Origin == nil {
		r.t.Fatalf("%s is not refused, or has no origin: %v, %+v", name, r.err, table)
	}
	check.Contains(r.t, table.Refusal.Cause, phrases...)
}

func (r result) rejects(want ...string) {
	r.t.Helper()
	var got []string
	must(0, r.Unrouted.Each(func(row *finding.Row) error {
		got = append(got, fmt.Sprint(strings.TrimPrefix(row.File, lakeURL), " ", row.Code))
		return nil
	}))
	check.Equal(r.t, "the error rows", strings.Join(got, "\n"), strings.Join(want, "\n"))
}

func (r result) columns(name string) string {
	return strings.Join(r.tables[name].Declared().Root.Short(false), ", ")
}
