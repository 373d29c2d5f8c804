package provider

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func listOf(entries ...any) tftypes.Value {
	elements := []tftypes.Value{}
	for _, entry := range entries {
		elements = append(elements, tftypes.NewValue(tftypes.String, entry))
	}
	return tftypes.NewValue(tftypes.List{ElementType: tftypes.String}, elements)
}

func TestAPackedListComesBackAsItWas(t *testing.T) {
	listType := listOf().Type()
	for _, list := range []tftypes.Value{
		listOf(), listOf(""), listOf("n", "u", "1:x", "é:\n", nil), listOf("a", tftypes.UnknownValue, "", tftypes.UnknownValue),
		tftypes.NewValue(listType, nil), tftypes.NewValue(listType, tftypes.UnknownValue),
	} {
		packed := must(packList(list))
		if back := must(unpackList(packed)); !back.Equal(list) || packed.IsFullyKnown() != list.IsFullyKnown() {
			t.Errorf("%s became %s, and then %s", list, packed, back)
		}
	}
}

// listCounter notes the longest list that the framework would get.
type listCounter struct {
	echo
	longest *int
}

func (c listCounter) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	for _, object := range []*tfprotov6.DynamicValue{req.Config, req.PriorState, req.ProposedNewState} {
		for _, name := range longLists {
			*c.longest = max(*c.longest, len(must(elementsOf(attributeIn(object, name)))))
		}
	}
	return c.echo.PlanResourceChange(ctx, req)
}

func TestTheFrameworkGetsOneValueForEachLongList(t *testing.T) {
	names, longest := []string{"a", "b", "c"}, 0
	written := fromJSON(map[string]any{"files": names, "exclude": names, "remove_files": names}, stateType())
	planned := must(listsBypass{listCounter{longest: &longest}}.PlanResourceChange(t.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: registrationType, Config: written, PriorState: written, ProposedNewState: written,
	}))
	check.Equal(t, "the longest list", longest, 1)
	check.Equal(t, "whether the answer has the lists", must(planned.PlannedState.Unmarshal(stateType())).Equal(must(written.Unmarshal(stateType()))), true)
}

func TestValidationOfLongListsAndOfFilesFrom(t *testing.T) {
	for says, arguments := range map[string]map[string]any{
		"Invalid files: It has 50001 entries, and the limit is 50000": {"files": slices.Repeat([]string{"a"}, mostEntries+1)},
		"Invalid exclude[1]: It is null":                              {"files": []string{}, "exclude": []any{"a", nil}},
		`Invalid remove_files[1]: "a/b" cannot be used`: {
			"remove_files": []string{"a", "a/b"}, "metastore": map[string]any{"type": "glue", "table_pattern": "a.b"},
		},
		`Invalid files_from: "p" cannot be used: the argument files is set too`:     {"files": []string{}, "files_from": "p"},
		`Invalid files_from: "p" cannot be used: the argument metastore is set too`: {"files_from": "p", "metastore": map[string]any{"type": "glue", "table_pattern": "a.b"}},
		`Invalid files_from: "s3://b/p" cannot be used: it must be a local path`:    {"files_from": "s3://b/p"},
	} {
		c := newCore(t)
		c.arguments, arguments["table"] = arguments, "db.t"
		c.validate()
		check.Contains(t, c.heard(), "ERROR: "+says)
	}
}

func TestAnApplyKeepsToItsPlanWhateverBecomesOfFilesFrom(t *testing.T) {
	for name, c := range map[string]struct {
		// atApply are the files that the list then names. It is deleted if they are nil.
		atApply, want []int
		says          string
	}{
		"a new line waits":                  {atApply: []int{2, 3, 4, 5}, want: []int{2, 3, 4}},
		"a registered file is dropped":      {atApply: []int{3, 4}, want: []int{1, 2, 3}, says: "whose removal was not shown"},
		"a planned file is dropped":         {atApply: []int{2, 3}, want: []int{1, 2, 3}, says: "ERROR: 1 table failed to commit"},
		"a file that was to leave is named": {atApply: []int{1, 2, 3, 4}, want: []int{1, 2, 3}, says: "ERROR: 1 table failed to commit"},
		"the list is empty":                 {atApply: []int{}, want: []int{1, 2, 3}, says: "it has no path"},
		"the list is gone":                  {want: []int{1, 2, 3}, says: "it must exist"},
	} {
		t.Run(name, func(t *testing.T) {
			paths := func(numbers []int) (all []string) {
				for _, n := range numbers {
					all = append(all, fmt.Sprint("s3://lake/a/", n))
				}
				return all
			}
			run, list := newCore(t), filepath.Join(t.TempDir(), "paths.txt")
			name := func(numbers ...int) {
				must(0, os.WriteFile(list, []byte(strings.Join(paths(numbers), "\n")+"\n"), 0o600))
			}
			for n := 1; n <= 5; n++ {
				run.put(fmt.Sprint("a/", n), laketest.IDs(n))
			}
			run.arguments["files_from"], run.arguments["mode"] = list, "mirror"
			name(1, 2, 3)
			run.apply()
			name(2, 3, 4)
			run.refresh()
			if name(c.atApply...); c.atApply == nil {
				must(0, os.Remove(list))
			}
			run.heard()
			run.apply()
			if heard := run.heard(); !strings.Contains(heard, c.says) || c.says == "" && strings.Contains(heard, "ERROR") {
				t.Errorf("want %q in: %s", c.says, heard)
			}
			check.Equal(t, "the files", must(run.catalog.Engine().LiveFiles(t.Context(), "db.a")), paths(c.want))
		})
	}
}
