package evolve

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

func TestAMappingIsRebuiltOnlyIfReadersWouldMissAColumn(t *testing.T) {
	const plain = `[{"names":["a"],"field-id":1},{"names":["b"],"field-id":2}]`
	for name, c := range map[string]struct{ current, want string }{
		"none":                            {"", plain},
		"one that is not JSON":            {"[{", plain},
		"a healthy one keeps its bytes":   {`[ {"field-id":2,"names":["x","b"]}, {"field-id":1,"names":["a"]}, {"field-id":9,"names":["gone"]} ]`, ""},
		"a missing column is added":       {`[{"field-id":1,"names":["a"]}]`, plain},
		"a renamed column has both names": {`[{"field-id":1,"names":["old"]},{"field-id":2,"names":["b"]}]`, `[{"names":["a","old"],"field-id":1},{"names":["b"],"field-id":2}]`},
		"a name goes to its live owner":   {`[{"field-id":1,"names":["a","b"]},{"field-id":2,"names":["b"]}]`, plain},
		"an id is there once":             {`[{"field-id":1,"names":["a"]},{"field-id":1,"names":["c"]},{"field-id":2,"names":["b"]}]`, plain},
	} {
		root, healthy := fields("1:a int, 2:b int"), c.want == ""
		if healthy {
			c.want = c.current
		}
		if got := MappingFor(root, c.current); got != c.want || (&Table{Root: root, LastColumnID: 2, Mapping: c.current}).MappingIsHealthy() != healthy {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// resolve finds a path's id by its names, as a reader does. A name that is ambiguous finds nothing.
func resolve(level []iceberg.MappedField, path column.Path) int {
	level = slices.DeleteFunc(slices.Clone(level), func(m iceberg.MappedField) bool { return !slices.Contains(m.Names, path[0].Name) })
	switch {
	case len(level) != 1:
		return column.NoID
	case len(path) == 1:
		return *level[0].FieldID
	}
	return resolve(level[0].Fields, path[1:])
}

func TestAMappingFindsEveryColumnWhateverItWasBefore(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 2))
		// Another table's mapping has the same names and ids, paired in other ways.
		root, stale := tableOf(randomFields(r, 0)).Root, tableOf(randomFields(r, 0)).Mapping
		mapping := MappingFor(root, stale)
		var parsed []iceberg.MappedField
		if err := json.Unmarshal([]byte(mapping), &parsed); err != nil || MappingFor(root, mapping) != mapping {
			t.Fatalf("seed %d: %s would be rebuilt again: %v", seed, mapping, err)
		}
		for path := range root.Walk() {
			if got := resolve(parsed, path); got != path.Field().ID {
				t.Fatalf("seed %d: %s gives %q the id %d in %s", seed, mapping, path, got, short(root))
			}
		}
	}
}

// travelling gives a table a snapshot of each of its earlier schemas.
func (t *Table) travelling(tag string) *Table {
	t.InSnapshots = map[int]string{}
	for _, earlier := range t.Earlier {
		for path := range earlier.Walk() {
			t.InSnapshots[path.Field().ID] = tag
		}
	}
	return t
}

// cleaned is the table once an engine has removed its earlier schemas. The mapping is that of the newest of them.
func (t *Table) cleaned() *Table {
	t.Mapping, t.Earlier, t.SkipsSchemas = MappingFor(t.Earlier[0], ""), nil, true
	return t
}

// spelled writes a mapping as "1:a|old 2:s(3:b)".
func spelled(level []iceberg.MappedField) string {
	var entries []string
	for _, m := range level {
		entry := fmt.Sprintf("%d:%s", *m.FieldID, strings.Join(m.Names, "|"))
		if len(m.Fields) > 0 {
			entry += "(" + spelled(m.Fields) + ")"
		}
		entries = append(entries, entry)
	}
	return strings.Join(entries, " ")
}

func TestANewColumnLeavesTheMappingAllThatHistoryNeeds(t *testing.T) {
	for name, c := range map[string]struct {
		table      *Table
		file, want string
	}{
		"a dropped column stays":          {tableOf("1:a int", "1:a int, 2:x int").cleaned(), "y int", "1:a 3:y 2:x"},
		"so does one inside a struct":     {tableOf("1:s struct<2:a int>", "1:s struct<2:a int, 3:x int>").cleaned(), "y int", "1:s(2:a 3:x) 4:y"},
		"and a whole list":                {tableOf("1:a int", "1:a int, 2:l list<3:int>").cleaned(), "y int", "1:a 4:y 2:l(3:element)"},
		"a missing one is restored":       {tableOf("1:a int", "1:a int, 2:x int"), "y int", "1:a 3:y 2:x"},
		"under all the names that it had": {tableOf("1:a int", "2:z int", "2:x int"), "y int", "1:a 3:y 2:z|x"},
		"the later of two has the name":   {tableOf("1:a int", "3:x int", "2:x int"), "y int", "1:a 4:y 3:x"},
		"a live column has it first":      {tableOf("1:a int", "2:x int"), "x int", "1:a 3:x"},
		"a dot may not mimic nesting":     {tableOf("1:a int", "2:s.b int"), "s struct<b int>", "1:a 3:s(4:b)"},
		"an id never given out is free":   {tableOf("1:a int").mapped(`[{"field-id":1,"names":["a"]},{"field-id":2,"names":["x"]}]`), "y int", "1:a 2:y"},
	} {
		target := NewTarget(c.table, allowAll)
		after := target.Finish(target.Fold([]*Group{groupOf(c.file, 1)}, never))
		if parsed, _ := parseMapping(after.Mapping); spelled(parsed) != c.want || !after.MappingIsHealthy() {
			t.Errorf("%s: got %s, want %s", name, spelled(parsed), c.want)
		}
	}
}

func TestAMappingIsDamagedIfASnapshotNeedsAnEntryThatCanBeRestored(t *testing.T) {
	for name, c := range map[string]struct {
		table *Table
		want  string
	}{
		"a snapshot has the column":     {tableOf("1:a int", "2:x int").travelling(""), "[x]"},
		"a nested one":                  {tableOf("1:s struct<2:a int>", "1:s struct<3:x int>").travelling(""), "[s.x]"},
		"a struct counts once":          {tableOf("1:a int", "2:s struct<3:x int>", "2:s struct<3:x int>").travelling(""), "[s]"},
		"no snapshot has it":            {tableOf("1:a int", "2:x int"), "[]"},
		"another column has taken over": {tableOf("3:x int", "2:x int").travelling(""), "[]"},
	} {
		if got := fmt.Sprint(c.table.Unmapped()); got != c.want || c.table.MappingIsHealthy() != (c.want == "[]") {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
		if repaired := NewTarget(c.table, allowAll).Finish(c.table.Root); !repaired.MappingIsHealthy() {
			t.Errorf("%s: %s is still damaged", name, repaired.Mapping)
		}
	}
}

func TestAReusedNameIsFound(t *testing.T) {
	for name, c := range map[string]struct {
		table *Table
		want  string
	}{
		"by a new column":         {tableOf("1:b int, 2:a int", "1:a int"), "[{a b 2}]"},
		"by one dropped since":    {tableOf("1:b int", "1:b int, 2:a int", "1:a int"), "[{a b 2}]"},
		"in a struct":             {tableOf("1:s struct<2:b int, 3:a int>", "1:s struct<2:a int>"), "[{a s.b 3}]"},
		"by a swap":               {tableOf("1:b int, 2:a int", "1:a int, 2:b int"), "[{a b 2} {b a 1}]"},
		"not by a rename alone":   {tableOf("1:b int", "1:a int"), "[]"},
		"nor at another level":    {tableOf("1:b int, 2:s struct<3:a int>", "1:a int"), "[]"},
		"nor once it is put back": {tableOf("1:b int, 2:c int", "1:b int, 2:a int", "1:a int").mapped(`[{"field-id":1,"names":["b","a"]}]`), "[]"},
	} {
		if got := fmt.Sprint(NewTarget(c.table, allowAll).Reuses()); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestColumnsAreForgottenOnceNeitherSchemaNorMappingHasThem(t *testing.T) {
	erased := func(t *Table) *Table { return t.cleaned().mapped(MappingFor(t.Root, "")) }
	for name, c := range map[string]struct {
		table *Table
		want  bool
	}{
		"a schema has it":      {tableOf("1:a int", "2:x int"), false},
		"the mapping has it":   {tableOf("1:a int", "1:a int, 2:x int").cleaned(), false},
		"the ids were sparse":  {tableOf("1:a int, 9:b int"), false},
		"the last one is gone": {erased(tableOf("1:a int", "2:x int")), true},
		"an earlier one is":    {erased(tableOf("1:a int, 3:y int", "2:x int")), true},
	} {
		if got := NewTarget(c.table, allowAll).HasForgottenColumns(); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
