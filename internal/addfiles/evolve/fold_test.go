package evolve

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

func TestANewTableCoversItsFiles(t *testing.T) {
	for name, c := range map[string]struct {
		// files are in falling order of frequency.
		files, required []string
		want            string
	}{
		"the commonest schema gives the order": {[]string{"b int, a int", "a long, c date"}, nil, "1:b int, 2:a long, 3:c date"},
		"a level is numbered before the next":  {[]string{"s struct<x int>, m map<string, int>"}, nil, "1:s struct<3:x int>, 2:m map<4:string, 5:int>"},
		"no file makes a column required":      {[]string{"a int!"}, nil, "1:a int"},
		"the user does, with its parents":      {[]string{"s struct<x int, y int>"}, []string{"s.x"}, "1:s struct<2:x int!, 3:y int>!"},
		"embedded ids are kept":                {[]string{"7:a int, 0:b int"}, nil, "7:a int, 0:b int"},
		"even those of a rarer schema":         {[]string{"a int, b int", "5:b int"}, nil, "6:a int, 5:b int"},
		"a schema that clashes adds nothing":   {[]string{"a int", "b int, a string"}, nil, "1:a int"},
	} {
		var groups []*Group
		for i, file := range slices.Backward(c.files) {
			groups = append(groups, groupOf(file, 10-i))
		}
		target := NewTarget(nil, Options{RequiredColumns: c.required})
		if got := short(target.Finish(target.Fold(groups, never)).Root); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestTheRarerSchemaIsBlamedAndItsRivalNamed(t *testing.T) {
	rare, unrelated, common := groupOf("a string", 2), groupOf("b int", 500), groupOf("a long", 118)
	NewTarget(tableOf("x int"), allowAll).Fold([]*Group{rare, unrelated, common}, never)
	want := fmt.Sprintf(`column "a" is string, but long in another file schema (%s, 118 files)`, common.Schema.Label())
	if got := outcome(rare.Verdict); got != want || !common.Verdict.Allowed() {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestANewColumnNeverGetsTheIDOfADroppedOne(t *testing.T) {
	target := NewTarget(tableOf("1:a int", "1:a int, 8:gone int"), allowAll)
	after := target.Finish(target.Fold([]*Group{groupOf("b int", 1)}, never))
	if got := short(after.Root); got != "1:a int, 9:b int" || after.LastColumnID != 9 {
		t.Errorf("got %s, up to id %d", got, after.LastColumnID)
	}
}

// randomFields draws from few names, each mostly of one family of types, so that schemas both merge and clash.
func randomFields(r *rand.Rand, depth int) string {
	var parts []string
	for _, name := range r.Perm(5)[:1+r.IntN(4)] {
		family := name
		if r.IntN(25) == 0 {
			family = r.IntN(5)
		}
		choices := []string{"string"}
		switch {
		case family == 0:
			choices = []string{"int", "long"}
		case family == 1:
			choices = []string{"decimal(5,2)", "decimal(9,2)", "decimal(20,2)"}
		case family == 2:
			choices = []string{"map<string, float>", "map<string, double!>"}
		case family == 3 && depth < 2:
			choices = []string{"struct<" + randomFields(r, depth+1) + ">"}
		case family == 4 && depth < 1:
			choices = []string{"list<struct<" + randomFields(r, depth+1) + ">>"}
		}
		parts = append(parts, fmt.Sprintf("%c %s%s", 'a'+name, choices[r.IntN(len(choices))], "!"[:r.IntN(2)]))
	}
	return strings.Join(parts, ", ")
}

// randomGroups have distinct schemas. Some embed the ids that another table gave them.
func randomGroups(r *rand.Rand) []*Group {
	var groups []*Group
	for range 1 + r.IntN(5) {
		text := randomFields(r, 0)
		if r.IntN(5) == 0 {
			text = short(tableOf(text).Root)
		}
		g := groupOf(text, 1+r.IntN(3))
		if !slices.ContainsFunc(groups, func(other *Group) bool { return other.Schema.Canonical == g.Schema.Canonical }) {
			groups = append(groups, g)
		}
	}
	return groups
}

// unreadable says why a reader could not fill a table from a file, by Iceberg's rules of projection, or "".
func unreadable(table, file *column.Field, byID bool) string {
	filled := 0
	for _, c := range table.Children {
		i := slices.IndexFunc(file.Children, func(f *column.Field) bool { return byID && f.ID == c.ID || !byID && f.Name == c.Name })
		if i < 0 {
			if c.Required {
				return c.Name + " is missing"
			}
			continue
		}
		f := file.Children[i]
		if f.Name != c.Name || c.Required && !f.Required || f.Type != c.Type && !f.Type.PromotesTo(c.Type) {
			return c.Name + " does not fit"
		}
		if why := unreadable(c, f, byID); why != "" {
			return why
		}
		filled++
	}
	if filled < len(file.Children) {
		return "a column is lost"
	}
	return ""
}

func checkFold(t *testing.T, r *rand.Rand, table *Table, options Options, groups []*Group) {
	target := NewTarget(table, options)
	before := short(target.Root())
	after := target.Finish(target.Fold(groups, never))
	if short(target.Root()) != before {
		t.Fatalf("the fold changed the table that it was given: %s", short(target.Root()))
	}

	readable := []*format.Schema{{Root: target.Root(), HasIDs: true}}
	for _, g := range groups {
		if !g.Verdict.Allowed() {
			continue
		}
		readable = append(readable, g.Schema)
		if again := outcome(NewTarget(&after, Options{}).Judge(g)); again != "" {
			t.Fatalf("%s still needs something of %s: %s", short(g.Schema.Root), short(after.Root), again)
		}
	}
	for _, file := range readable {
		if why := unreadable(after.Root, file.Root, file.HasIDs); why != "" {
			t.Fatalf("%s cannot be read as %s: %s", short(file.Root), short(after.Root), why)
		}
	}

	ids := map[int]bool{}
	for path := range after.Root.Walk() {
		id := path.Field().ID
		if ids[id] || id < 0 || id > after.LastColumnID {
			t.Fatalf("%s has a wrong id, up to %d", short(after.Root), after.LastColumnID)
		}
		ids[id] = true
	}
	for _, c := range target.Changes(after.Root) {
		if table != nil && ![...]bool{Add: options.Add, Relax: options.Relax, Promote: options.Promote}[c.Action] {
			t.Fatalf("%s is not allowed by %+v", c, options)
		}
	}

	r.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	if again := target.Finish(target.Fold(groups, never)); short(again.Root) != short(after.Root) {
		t.Fatalf("the order of the files turns %s into %s", short(after.Root), short(again.Root))
	}
}

func TestAFoldKeepsEveryAllowedFileReadable(t *testing.T) {
	allowed := map[bool]int{}
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 1))
		var table *Table
		if r.IntN(3) > 0 {
			table = tableOf(randomFields(r, 0))
		}
		options, groups := Options{Add: r.IntN(5) > 0, Relax: r.IntN(5) > 0, Promote: r.IntN(5) > 0}, randomGroups(r)
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { checkFold(t, r, table, options, groups) })
		for _, g := range groups {
			allowed[g.Verdict.Allowed()]++
		}
	}
	if allowed[true] < 200 || allowed[false] < 200 {
		t.Errorf("the verdicts are too one-sided to show anything: %v", allowed)
	}
}
