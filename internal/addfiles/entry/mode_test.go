package entry

import (
	"testing"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

func TestModesFollowTheTablesProperties(t *testing.T) {
	leaf := func(id int, name string) *column.Field {
		return &column.Field{ID: id, Name: name, Type: column.Of(column.Long)}
	}
	root := column.NewRoot(&column.Field{ID: 1, Name: "s", Type: column.Of(column.Struct), Children: []*column.Field{leaf(4, "x")}}, leaf(2, "a"), leaf(3, "b"))
	byB, _ := NewSortOrder(root, []SortTerm{{Term: Identity("b"), Direction: table.SortASC, Nulls: table.NullsFirst}})
	for name, c := range map[string]struct {
		properties map[string]string
		want       [3]Mode
		warnings   int
	}{
		"top-level leaves come first":      {map[string]string{maxInferredKey: "2"}, [3]Mode{16, 16, modeNone}, 0},
		"a default reaches every column":   {map[string]string{defaultModeKey: " truncate(8) ", maxInferredKey: "0"}, [3]Mode{8, 8, 8}, 0},
		"a limit that is no count is none": {map[string]string{maxInferredKey: "-1"}, [3]Mode{16, 16, 16}, 0},
		"a sort column is lifted":          {map[string]string{defaultModeKey: "Counts", maxInferredKey: "1"}, [3]Mode{modeCounts, 16, modeCounts}, 0},
		"a column's own setting wins":      {map[string]string{columnModePrefix + "b": "none", columnModePrefix + "s.x": "truncate(4)"}, [3]Mode{16, modeNone, 4}, 0},
		"nonsense falls back, audibly":     {map[string]string{defaultModeKey: "full", columnModePrefix + "a": "truncate(0)"}, [3]Mode{modeFull, modeFull, modeFull}, 1},
	} {
		modes, warnings := Modes(root, c.properties, byB)
		if got := [3]Mode{modes[2], modes[3], modes[4]}; got != c.want || len(warnings) != c.warnings {
			t.Errorf("%s: got %v and %q", name, got, warnings)
		}
	}
}

func TestOnlyTheFirstHundredColumnsGetMetricsUnasked(t *testing.T) {
	root := column.NewRoot()
	for id := 1; id <= 101; id++ {
		root.Children = append(root.Children, &column.Field{ID: id, Type: column.Of(column.Long)})
	}
	if modes, _ := Modes(root, nil, table.UnsortedSortOrder); modes[100] != modeDefault || modes[101] != modeNone {
		t.Errorf("columns 100 and 101 have the modes %d and %d", modes[100], modes[101])
	}
}
