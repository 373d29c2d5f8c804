package entry

import (
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

func TestAStoredSpecFollowsItsColumnsID(t *testing.T) {
	spec, err := specOf(oneColumn(t, "int"), "bucket(c, 4)", "truncate(c, 10)", "void(c)")
	if err != nil {
		t.Fatal(err)
	}
	evolved := oneColumn(t, "long")
	evolved.Children[0].Name = "renamed"
	again, err := SpecOf(evolved, spec.ToIceberg())
	if want := []string{"bucket(renamed, 4)", "truncate(renamed, 10)", "void(renamed)"}; err != nil || !slices.Equal(again.Terms(), want) {
		t.Fatalf("got %q, %v", again.Terms(), err)
	}
	if f := again.Fields[1]; f.ID != 1001 || f.Type().Kind != column.Long || !again.Has("c_trunc") || again.Has("renamed_trunc") {
		t.Errorf("the second field is %+v", f)
	}
}

func TestOnlyAVoidFieldOutlivesItsColumn(t *testing.T) {
	void, _ := specOf(oneColumn(t, "string"), "void(c)")
	if got, err := SpecOf(column.NewRoot(), void.ToIceberg()); err != nil || got.Fields[0].Type().Kind != column.Int {
		t.Errorf("the void field gives %+v, %v", got, err)
	}
	identity, _ := specOf(oneColumn(t, "string"), "c")
	if _, err := SpecOf(column.NewRoot(), identity.ToIceberg()); err == nil || !strings.Contains(err.Error(), `"c" cannot be computed`) {
		t.Errorf("the identity field gives %v", err)
	}
}

func TestASortOrderIsWrittenAsItWasGiven(t *testing.T) {
	root, typed := oneColumn(t, "date"), "month(c) desc nulls first"
	term, err := ParseSortTerm(typed)
	if err != nil {
		t.Fatal(err)
	}
	order, err := NewSortOrder(root, []SortTerm{term})
	if got := SortTerms(root, order); err != nil || !slices.Equal(got, []string{typed}) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := NewSortOrder(oneColumn(t, "int"), []SortTerm{term}); err == nil || !strings.Contains(err.Error(), "which month does not take") {
		t.Errorf("on an int: %v", err)
	}
}
