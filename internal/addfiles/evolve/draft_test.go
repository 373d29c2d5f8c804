package evolve

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func never() bool { return false }

// The plain way is a new draft for each group, and a comparison of whole schemas.
func TestADraftThatIsUsedAgainGivesWhatANewOneDoes(t *testing.T) {
	kept := map[bool]int{}
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 2))
		var table *Table
		if r.IntN(3) > 0 {
			table = tableOf(randomFields(r, 0))
		}
		target := NewTarget(table, allowAll)
		used, plain := newDraft(target.Root()), target.Root()
		for _, g := range slices.Concat(randomGroups(r), randomGroups(r)) {
			alone := newDraft(target.Root())
			if m := target.merge(alone, g); table != nil && len(m.conflicts) == 0 {
				if v, want := target.Judge(g), fmt.Sprint(target.Changes(alone.root)); v.Allowed() && fmt.Sprint(v.Changes) != want {
					t.Fatalf("seed %d: got the changes %v, want %s", seed, v.Changes, want)
				}
			}
			fresh := newDraft(plain)
			got, want := target.merge(used, g), target.merge(fresh, g)
			if !slices.Equal(got.conflicts, want.conflicts) {
				t.Fatalf("seed %d: got the conflicts %v, want %v", seed, got.conflicts, want.conflicts)
			}
			if kept[len(got.conflicts) == 0]++; len(got.conflicts) == 0 {
				got.keep()
				plain = fresh.root
			} else {
				got.undo()
			}
			if short(used.root) != short(plain) {
				t.Fatalf("seed %d: got %s, want %s", seed, short(used.root), short(plain))
			}
		}
	}
	if kept[true] < 500 || kept[false] < 500 {
		t.Errorf("the merges are too one-sided to show anything: %v", kept)
	}
}

func TestADottedNameClashesWithANestedColumnOfAnEarlierGroup(t *testing.T) {
	nested, dotted := groupOf("a struct<b int>", 2), groupOf("a.b int", 1)
	root := NewTarget(nil, allowAll).Fold([]*Group{nested, dotted}, never)
	if got := outcome(dotted.Verdict); got != `column "a.b" would be both a nested column and a name with a dot in it` || len(root.Children) != 1 {
		t.Errorf("got %s, with %s", got, short(root))
	}
}

func groupsWithOwnColumns(n int) (groups []*Group) {
	for i := range n {
		groups = append(groups, groupOf(fmt.Sprintf("id long, a%d int, s struct<b%[1]d int>", i), 1))
	}
	return groups
}

func TestTenTimesTheSchemasTakeTenTimesTheAllocations(t *testing.T) {
	allocations := func(n int) float64 {
		groups := groupsWithOwnColumns(n)
		return testing.AllocsPerRun(1, func() {
			creation := NewTarget(nil, allowAll)
			table := creation.Finish(creation.Fold(groups, never))
			existing := NewTarget(&table, allowAll)
			existing.Fold(groups, never)
			for _, g := range groups {
				existing.Match(g.Schema)
			}
		})
	}
	if few, many := allocations(100), allocations(1000); many > 11*few {
		t.Errorf("%.0f allocations grew to %.0f", few, many)
	}
}

func TestAFoldEndsOnceItIsStopped(t *testing.T) {
	asked := 0
	root := NewTarget(nil, allowAll).Fold(groupsWithOwnColumns(10), func() bool {
		asked++
		return asked > 1
	})
	if got := short(root); len(root.Children) != 3 {
		t.Errorf("got %s", got)
	}
}
