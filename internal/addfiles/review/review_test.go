package review

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan/plantest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func lake() []inspect.File {
	return plantest.Files(laketest.Files{"/l/t/a": laketest.Parquet("id long", laketest.Row{1}), "/l/t/b": laketest.Parquet("id long", laketest.Row{nil}), "/l/t/c": laketest.Raw("text")})
}

func planOf(t *testing.T, base table.Metadata, files []inspect.File) (*plan.Plan, diff.Diff) {
	return plantest.Make(t, base, plantest.Options(config.Options{}), files), plantest.Diff(t, files)
}

func reviewOf(t *testing.T, base table.Metadata) *Table {
	p, d := planOf(t, base, lake())
	shown := must(Describe(p, must(FolderOf(d, "")), false))
	must(0, shown.NoteFiles(p, d, ExactFiles))
	return shown
}

func at(path string) *source.File { return &source.File{Path: path} }

func TestAReviewKnowsItsFilesAfterBeingSaved(t *testing.T) {
	var r *Review
	made := must(Scan{Tables: map[string]*Table{"db.t": reviewOf(t, nil)}, Late: map[string]int{"db.t": 1}, AsOf: source.Cutoff{Time: time.Unix(0, 0)}}.Review())
	must(0, json.Unmarshal(must(json.Marshal(made)), &r))
	got := fmt.Sprint(r.Adds("db.t", at("/l/t/a")), r.Adds("db.t", at("/l/t/c")), r.Saw("db.t", at("/l/t/c")), r.Saw("db.t", at("/l/t/d")), r.Saw("db.u", at("/l/t/a")),
		r.Work(), r.Tables["db.t"].Errors.Files(), r.Warnings[0].Code)
	if got != "true false true false false map[db.t:/l/t/] 1files_wait" {
		t.Errorf("got %s", got)
	}
}

func TestWarningsOfVersion1HaveNoCode(t *testing.T) {
	var r Review
	must(0, json.Unmarshal([]byte(`{"tables":{"db.t":{"blind":true,"taken":{"files":2},"warnings":["b"]}},"warnings":["a"]}`), &r))
	if table := r.Tables["db.t"]; !slices.Equal(append(r.Warnings, table.Warnings...), finding.Warnings{{Code: "uncoded", Text: "a"}, {Code: "uncoded", Text: "b"}}) || !table.LoadFailed || table.AlreadyRegistered.Files != 2 {
		t.Errorf("got %+v and %+v", r, table)
	}
}

func TestTheGatePassesOnlyWhatWasShown(t *testing.T) {
	base := plantest.Table("id long", nil)
	shown := reviewOf(t, base)
	with := func(change func(f *inspect.File)) []inspect.File {
		files := lake()
		change(&files[0])
		return files
	}
	failing := func(code finding.Code) []inspect.File {
		return with(func(f *inspect.File) { f.Facts = format.Facts{Problem: finding.New(code, "why")} })
	}
	for name, c := range map[string]struct {
		base  table.Metadata
		files []inspect.File
		want  string
	}{
		"the same files":                  {base, lake(), "<nil>"},
		"an error row that has gone":      {base, lake()[:2], "<nil>"},
		"a file that someone else added":  {base, with(func(f *inspect.File) { f.State = diff.Unchanged }), "<nil>"},
		"a file that is no longer listed": {base, lake()[1:], "1 file of the 2 reviewed vanished from /l/t/"},
		"or is gone when it is read":      {base, failing(finding.FileNotFound), "1 file of the 2 reviewed vanished"},
		"a file in another version":       {base, with(func(f *inspect.File) { f.ModTime++ }), "the reviewed file /l/t/a has changed"},
		"or registered in another":        {base, with(func(f *inspect.File) { f.State = diff.Changed }), "the reviewed file /l/t/a has changed"},
		"a file that has become an error": {base, failing(finding.AccessDenied), "the reviewed file /l/t/a is now access_denied"},
		"a table that was dropped":        {nil, lake(), "it has been dropped."},
		"or created anew":                 {plantest.Table("id long", nil), lake(), "it has been dropped and created anew"},
	} {
		if err := shown.Check(planOf(t, c.base, c.files)); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
	}
}

func TestAFailureHasARowForEachReviewedFileThatIsStillNew(t *testing.T) {
	files := lake()
	files[0].State = diff.Unchanged
	outcome := reviewOf(t, nil).Fail(spilltest.Space(), "db.t", plantest.Diff(t, files), finding.New(finding.CommitFailed, "why"))
	if got := spilltest.Map(t, outcome.Errors, func(r finding.Row) string { return r.File + " " + string(r.Code) }); fmt.Sprint(got) != "[/l/t/b commit_failed]" {
		t.Errorf("got %s", got)
	}
}

func TestWhatACutoffMakesAReviewLookAtAgain(t *testing.T) {
	late, cutoff := time.Unix(200, 0).UnixNano(), source.Cutoff{Time: time.Unix(100, 0)}
	for want, r := range map[string]Review{
		"map[] false":        {Tables: map[string]*Table{"a": {Newest: 1, Status: plan.StatusRefused}}},
		"map[a:/l/a/] false": {Tables: map[string]*Table{"a": {Newest: late, Folder: "/l/a/"}, "b": {}}},
		"map[b:/l/b/] true":  {Tables: map[string]*Table{"b": {Newest: late, Folder: "/l/b/", Status: plan.StatusRefused}}},
		"map[] true":         {UnroutedNewest: late},
	} {
		if got := fmt.Sprint(r.NewerThan(cutoff)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestALaterReviewReplacesItsTablesAndChangesNeither(t *testing.T) {
	warning := func(text string) finding.Warning { return finding.Warn(finding.FilesWait, "%s", text) }
	first := &Review{Tables: map[string]*Table{"kept": {}, "revised": {}, "emptied": {}}, Warnings: finding.Warnings{warning("a")}}
	merged := first.With(&Review{
		Tables:   map[string]*Table{"revised": {Folder: "/l/"}, "emptied": {IsEmpty: true}, "unlisted": {IsEmpty: true, Status: plan.StatusRefused}},
		Warnings: finding.Warnings{warning("b"), warning("a")},
	})
	got := fmt.Sprint(slices.Sorted(maps.Keys(merged.Tables)), merged.Tables["revised"].Folder, slices.Equal(merged.Warnings, finding.Warnings{warning("a"), warning("b")}), len(first.Tables), len(first.Warnings))
	if got != "[kept revised unlisted]/l/true 3 1" {
		t.Errorf("got %s", got)
	}
}
