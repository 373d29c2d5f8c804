package laketest

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// Table is a table as PyIceberg sees it.
type Table struct {
	Columns          string            // in the notation of Parquet, without ids
	FieldIDs         map[string]int    // by dotted path
	Fields           map[string]string // by dotted path: "long!", "struct", "list"
	Schemas          int               // schema versions
	Partitions       []string          // "day(ts)", "identity(region)", "bucket[4](id)"
	SortOrder        []string          // "identity(id) desc nulls last"
	Properties       map[string]string
	FormatVersion    int
	MetadataLocation string
	SnapshotID       int64
	Snapshots        int
	Commits          int      // versions of the table's metadata
	Files            []string // sorted; a file registered twice stands twice
	RecordCount      int64    // by the manifests
	Rows             []Record // by a scan; numbers are float64
}

// Read loads and scans a table with PyIceberg. It returns nil if there is no such table.
// Like every PyIceberg call, it creates a SQLite catalog's file if that is missing.
func (c Catalog) Read(t testing.TB, name string) (table *Table) {
	t.Helper()
	c.Python(t, "result = describe(catalog, args[0], True)", &table, name)
	return table
}

// Describe is Read without the scan, for large tables.
func (c Catalog) Describe(t testing.TB, name string) (table *Table) {
	t.Helper()
	c.Python(t, "result = describe(catalog, args[0], False)", &table, name)
	return table
}

// Scan returns the rows that match a PyIceberg row filter, which prunes by our metrics and partitions.
func (c Catalog) Scan(t testing.TB, name, filter string) (rows []Record) {
	t.Helper()
	c.Python(t, "result = scan(catalog.load_table(args[0]), args[1])", &rows, name, filter)
	return rows
}

// Tables returns the sorted full names of a namespace's tables, at any depth, or nil if it does not exist.
func (c Catalog) Tables(t testing.TB, namespace string) (names []string) {
	t.Helper()
	c.Python(t, `
def below(namespace):
    own = [".".join(name) for name in catalog.list_tables(namespace)]
    return own + [name for child in catalog.list_namespaces(namespace) for name in below(child)]
result = sorted(below(args[0])) if catalog.namespace_exists(args[0]) else None`, &names, namespace)
	return names
}

// CreateTable has PyIceberg create an empty table, and its namespace. The schema is written as for Parquet.
func (c Catalog) CreateTable(t testing.TB, name, schema string, properties map[string]string) {
	t.Helper()
	c.Python(t, "create(catalog, *args)", nil, name, Parquet(schema).Data, properties)
}

// Python runs code that sees this catalog as `catalog` and the arguments as `args`, and decodes what it
// leaves in `result` into result, unless that is nil.
func (c Catalog) Python(t testing.TB, code string, result any, args ...any) {
	t.Helper()
	properties := c.With(map[string]string{"uri": c.URI}).Properties
	if c.Warehouse != "" {
		properties["warehouse"] = c.Warehouse
	}
	var answer struct {
		Result json.RawMessage
		Error  string
	}
	check.NoError(t, sharedPython(t).ask(map[string]any{"catalog": properties, "code": code, "args": args}, &answer))
	if answer.Error != "" {
		t.Fatalf("PyIceberg, running %s:\n%s", code, answer.Error)
	}
	if result != nil {
		check.NoError(t, json.Unmarshal(answer.Result, result))
	}
}

// Canonical returns records as sorted lines of JSON without null fields. Rows that were written and
// rows that were read back then compare equal, whatever columns the table gained from other files.
func Canonical(records []Record) []string {
	lines := make([]string, len(records))
	for i, record := range records {
		line, err := json.Marshal(withoutNulls(record))
		if err != nil {
			panic(err)
		}
		lines[i] = string(line)
	}
	slices.Sort(lines)
	return lines
}

func withoutNulls(value any) any {
	switch value := value.(type) {
	case Record:
		kept := Record{}
		for name, field := range value {
			if field != nil {
				kept[name] = withoutNulls(field)
			}
		}
		return kept
	case []any:
		elements := make([]any, len(value))
		for i, element := range value {
			elements[i] = withoutNulls(element)
		}
		return elements
	default:
		return value
	}
}

// python is one long-lived interpreter, because importing PyIceberg takes longer than most tests.
type python struct {
	mu       sync.Mutex
	requests *json.Encoder
	answers  *json.Decoder
}

func (p *python) ask(request, answer any) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.requests.Encode(request); err != nil {
		return err
	}
	return p.answers.Decode(answer)
}

var sharedPython = Shared(func(t testing.TB) *python {
	cmd := exec.CommandContext(context.Background(), Tool(t, "python"), "-I", filepath.Join(Root(), "internal", "laketest", "pyiceberg_driver.py"))
	cmd.Stderr = os.Stderr
	requests, err := cmd.StdinPipe()
	check.NoError(t, err)
	answers, err := cmd.StdoutPipe()
	check.NoError(t, err)
	check.NoError(t, cmd.Start())
	AtExit(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return &python{requests: json.NewEncoder(requests), answers: json.NewDecoder(answers)}
})
