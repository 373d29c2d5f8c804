package diff

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
)

type (
	files   = []source.File
	entries = []history.File
	traces  = []source.Trace
)

func listed(path string, size int64) source.File {
	return source.File{Path: path, Version: source.Version{Size: size}}
}

func held(path string, size int64) history.File { return history.File{Path: path, Size: size, Rows: 7} }

func linked(path, target string) source.File {
	f := listed(path, 1)
	f.Target = target
	return f
}

func failed(path string, code finding.Code) source.File {
	return source.File{Path: path, Version: source.UnknownVersion, Problem: finding.New(code, "it cannot be read")}
}

func traced(stored string, whereabouts source.Whereabouts, f source.File) source.Trace {
	return source.Trace{Stored: source.Stored{Path: stored}, Whereabouts: whereabouts, File: f}
}

type diffCase struct {
	files         files
	live, retired entries
	traces        traces
	incomplete    bool
	admission     Admission
	want          string
}

func (c diffCase) input(t *testing.T) Input {
	return Input{
		Source:  source.Table{Name: "db.t", Files: spilltest.Of(t, c.files...), Complete: !c.incomplete},
		History: history.Files{Live: spilltest.Of(t, c.live...), Retired: spilltest.Of(t, c.retired...)},
		Traces:  spilltest.Of(t, c.traces...), TableLocation: "s3a://warehouse/t", Admission: c.admission,
	}
}

func describe(t *testing.T, d Diff) string {
	counts := map[FileState]int{}
	parts := spilltest.Map(t, d.Files, func(f File) string {
		counts[f.State]++
		if f.PathReused {
			return f.Path + " reused"
		}
		return fmt.Sprint(f.Path, " ", f.State)
	})
	if counts[New] != d.New || counts[Duplicate] != d.Duplicates || counts[Late] != d.Late {
		t.Errorf("the states %v are counted as %+v", counts, d)
	}
	for i, set := range []bool{d.HasOtherFiles, d.HasExternalFiles, d.Unmatched > 0} {
		if set {
			parts = append(parts, []string{"others", "external", fmt.Sprint(d.Unmatched, " unmatched")}[i])
		}
	}
	return strings.Join(parts, ", ")
}

func TestTheStateOfEachFile(t *testing.T) {
	a, absent := listed("a", 1), traces{traced("a", source.Absent, listed("a", 0))}
	fresh := source.File{Path: "b", Version: source.Version{Size: 1, ModTime: time.Unix(200, 0).UnixNano()}}
	asOf := Admission{AsOf: source.Cutoff{Time: time.Unix(100, 0)}}
	for name, c := range map[string]diffCase{
		"an unknown file is new":                      {files: files{a}, want: "a new"},
		"a live one is unchanged":                     {files: files{a}, live: entries{held("a", 1)}, want: "a unchanged"},
		"or changed if its size is another":           {files: files{a}, live: entries{held("a", 2)}, want: "a changed"},
		"also beside a second entry that agrees":      {files: files{a}, live: entries{held("a", 1), held("a", 2)}, want: "a changed"},
		"a retired one is not taken for live":         {files: files{a}, retired: entries{held("a", 1)}, want: "a retired"},
		"a retired path with another size is reused":  {files: files{a}, retired: entries{held("a", 2)}, want: "a reused"},
		"until it is registered anew":                 {files: files{a}, live: entries{held("a", 1)}, retired: entries{held("a", 2)}, want: "a unchanged"},
		"one that we took out is new again":           {files: files{a}, retired: entries{{Path: "a", Size: 1, Fate: history.Withdrawn}}, want: "a new"},
		"a delete file is never data":                 {files: files{a}, live: entries{{Path: "a", Size: 1, IsDeleteFile: true}}, want: "a duplicate"},
		"a live file that a whole list lacks is gone": {live: entries{held("a", 1)}, traces: absent, want: "a gone"},
		"but not if the list has a gap":               {live: entries{held("a", 1)}, traces: absent, incomplete: true, want: "a unchanged"},
		"without a trace nothing is gone":             {files: files{a}, live: entries{held("a", 1), held("b", 1)}, retired: entries{held("c", 1)}, want: "a unchanged, 2 unmatched"},
		"a retired file may be absent":                {retired: entries{held("a", 1)}, traces: absent, want: "others, 1 unmatched"},
		"a named file that is not found is gone":      {files: files{failed("a", finding.FileNotFound)}, live: entries{held("a", 1)}, want: "a gone"},
		"one that is denied is not":                   {files: files{failed("a", finding.AccessDenied)}, live: entries{held("a", 1)}, want: "a unchanged"},
		"a file that arrived since is not gone": {
			live: entries{held("a", 1)}, traces: traces{traced("a", source.Arrived, a)}, want: "a unchanged",
		},
		"another spelling is the same file": {
			files: files{a, listed("b", 1)}, live: entries{held("z", 1)}, traces: traces{traced("z", source.Listed, a)}, want: "a unchanged, b new",
		},
		"an engine's file is none of ours": {
			live: entries{held("x", 1)}, traces: traces{traced("x", source.Elsewhere, listed("s3://warehouse/t/data/x", 0))}, want: "others, 1 unmatched",
		},
		"a file from outside the table is external": {
			live: entries{held("x", 1)}, traces: traces{traced("x", source.Elsewhere, listed("s3://warehouse/t2/x", 0))}, want: "others, external, 1 unmatched",
		},
		"a late file waits":               {files: files{a, fresh}, admission: asOf, want: "a new, b late"},
		"unless the table has it":         {files: files{fresh}, live: entries{held("b", 1)}, admission: asOf, want: "b unchanged"},
		"only admitted files are new":     {files: files{a, fresh}, admission: Admission{Admits: func(_ string, f *source.File) bool { return f.Path == "b" }}, want: "a unadmitted, b new"},
		"a file's own path beats a link":  {files: files{linked("a", "z"), listed("z", 1)}, want: "a duplicate, z new"},
		"the first link beats the others": {files: files{linked("a", "z"), linked("b", "z"), linked("c", "y")}, want: "a new, b duplicate, c new"},
		"the registered path beats all": {
			files: files{linked("a", "z"), linked("b", "z"), listed("z", 1)}, live: entries{held("b", 1)}, want: "a duplicate, b unchanged, z duplicate",
		},
	} {
		t.Run(name, func(t *testing.T) {
			for range 2 {
				d, err := Compare(spilltest.Space(), c.input(t))
				if got := describe(t, d); err != nil || got != c.want {
					t.Errorf("got %q, want %q: %v", got, c.want, err)
				}
				slices.Reverse(c.live)
			}
		})
	}
}

func TestUnlistedHasEachStoredPathOnceAndPrefersTheLiveEntry(t *testing.T) {
	in := diffCase{files: files{listed("a", 1)}, live: entries{held("a", 1), held("c", 1)}, retired: entries{held("b", 2), held("c", 2)}}.input(t)
	unlisted, err := Unlisted(spilltest.Space(), in.Source, in.History)
	want := []source.Stored{{Path: "b", Size: 2}, {Path: "c", Size: 1, Live: true}}
	if got := spilltest.All(t, unlisted); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v: %v", got, err)
	}
}
