package evolve

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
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
		if got := MappingFor(root, c.current); got != c.want || MappingIsHealthy(root, c.current) != healthy {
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
		if err := json.Unmarshal([]byte(mapping), &parsed); err != nil || !MappingIsHealthy(root, mapping) {
			t.Fatalf("seed %d: %s would be rebuilt again: %v", seed, mapping, err)
		}
		for path := range root.Walk() {
			if got := resolve(parsed, path); got != path.Field().ID {
				t.Fatalf("seed %d: %s gives %q the id %d in %s", seed, mapping, path, got, short(root))
			}
		}
	}
}
