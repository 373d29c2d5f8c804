package laketest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

// Read loads and scans a table with PyIceberg. It returns nil if there is no such table.
func (s *Site) Read(name string) *Table {
	s.t.Helper()
	return s.Catalog.Read(s.t, s.Table(name))
}

// Describe is Read without the scan.
func (s *Site) Describe(name string) *Table {
	s.t.Helper()
	return s.Catalog.Describe(s.t, s.Table(name))
}

// Python runs PyIceberg code that sees the table as `table`.
func (s *Site) Python(name, code string, args ...any) {
	s.t.Helper()
	s.Catalog.Python(s.t, fmt.Sprintf("table = catalog.load_table(%q)\n%s", s.Table(name), code), nil, args...)
}

// Paths returns where a table's files lie in the lake, sorted. The table may be nil.
func (s *Site) Paths(table *Table) []string {
	var paths []string
	for _, location := range cmp.Or(table, &Table{}).Files {
		paths = append(paths, s.Path(location))
	}
	slices.Sort(paths)
	return paths
}

// Holds has PyIceberg check that a table exists with each of these files once, and their rows and no others.
func (s *Site) Holds(name string, paths ...string) *Table {
	s.t.Helper()
	table := s.Read(name)
	if table == nil {
		s.t.Fatalf("PyIceberg finds no table %s, want one with the files %q", name, paths)
		return nil
	}
	var (
		locations []string
		files     []File
	)
	for _, path := range slices.Sorted(slices.Values(paths)) {
		locations, files = append(locations, s.Lake.Location(path)), append(files, s.Files[path])
	}
	check.Equal(s.t, "the files of "+name, table.Files, locations)
	SameRows(s.t, "the rows of "+name, table.Rows, files...)
	return table
}

// HoldsAll checks each of the tables against all that has been put in its folder.
func (s *Site) HoldsAll(names ...string) {
	s.t.Helper()
	for _, name := range names {
		paths := s.PathsOf(name)
		if len(paths) == 0 {
			s.t.Fatalf("nothing has been put in the folder %s", name)
		}
		s.Holds(name, paths...)
	}
}

// Lacks has PyIceberg check that the tables do not exist.
func (s *Site) Lacks(names ...string) {
	s.t.Helper()
	for _, name := range names {
		check.Equal(s.t, "the table "+name+", which must not exist", s.Describe(name), nil)
	}
}

// SameRows checks that rows which were read are exactly those of these files.
func SameRows(t testing.TB, what string, rows []Record, files ...File) {
	t.Helper()
	var written []Record
	for _, file := range files {
		written = append(written, file.Records...)
	}
	check.Equal(t, what, Canonical(rows), Canonical(written))
}

// TableNames returns the sorted full names of the namespace's tables, or nil if it does not exist.
func (s *Site) TableNames() []string {
	s.t.Helper()
	// PyIceberg would create the database that a plan must not.
	if database := terraform.Catalog(s.Catalog).Database(); database != "" {
		_, err := os.Stat(database)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		check.NoError(s.t, err)
	}
	return s.Catalog.Tables(s.t, s.Namespace)
}

// Tables reads every table of the namespace, by its full name.
func (s *Site) Tables() map[string]*Table {
	s.t.Helper()
	tables := map[string]*Table{}
	for _, name := range s.TableNames() {
		tables[name] = s.Catalog.Read(s.t, name)
	}
	return tables
}

// Footprint differs after any write to the lake, the warehouse or the catalog. A commit shows as a new
// metadata file in the warehouse.
type Footprint struct {
	Lake, Warehouse map[string]string
	HasNamespace    bool
	Tables          []string
}

// Footprint returns what is stored now.
func (s *Site) Footprint() Footprint {
	s.t.Helper()
	names := s.TableNames()
	f := Footprint{s.Lake.Inventory(s.t), s.Warehouse.Inventory(s.t), names != nil, names}
	if len(f.Tables) > 0 && len(f.Warehouse) == 0 {
		s.t.Fatalf("the tables %q do not lie in %s, so no commit would show there", f.Tables, s.Warehouse.URL)
	}
	return f
}
