package listing

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// trace describes what a source says of one stored path of db.a, as "whereabouts path".
func trace(t *testing.T, s source.Source, table source.Table, stored source.Stored, lookAgain bool) string {
	traces := must(s.Trace(t.Context(), spilltest.Space(), source.Query{Table: table, Stored: spilltest.Of(t, stored), LookAgain: lookAgain}))
	if traces.Refusal != nil {
		return "refused"
	}
	answer := spilltest.All(t, traces.Files)[0]
	return fmt.Sprint([]string{"elsewhere", "listed", "arrived", "absent"}[answer.Whereabouts], " ", answer.File.Path)
}

func TestWhatBecameOfAStoredObject(t *testing.T) {
	s := storeWith("a/1")
	folders := foldersOn(s, bucket+"{t}/**")
	table := collect(t, folders, source.Selection{}).tables["db.a"]
	s.Put(bucket+"a/late", []byte("x"), modified)
	files := Files{Lake: folders.Lake}
	for name, c := range map[string]struct {
		source    source.Source
		stored    source.Stored
		lookAgain bool
		want      string
	}{
		"Hadoop's scheme is the same store":       {folders, source.Stored{Path: "s3a://b/a/1"}, false, "listed s3://b/a/1"},
		"also to a list of files":                 {files, source.Stored{Path: "s3n://b/a/1"}, false, "listed s3://b/a/1"},
		"a path of the table is absent":           {folders, source.Stored{Path: "s3a://b/a/2", Live: true}, true, "absent s3://b/a/2"},
		"a list of files does not claim it":       {files, source.Stored{Path: "s3://b/a/2", Live: true}, true, "elsewhere s3://b/a/2"},
		"a path of another table is not claimed":  {folders, source.Stored{Path: "s3://b/b/2", Live: true}, true, "elsewhere s3://b/b/2"},
		"a second look finds a late file":         {folders, source.Stored{Path: "s3://b/a/late", Size: 1, Live: true}, true, "arrived s3://b/a/late"},
		"unless it has another size":              {folders, source.Stored{Path: "s3://b/a/late", Size: 2, Live: true}, true, "absent s3://b/a/late"},
		"and is not taken for a table that rests": {folders, source.Stored{Path: "s3://b/a/late", Size: 1, Live: true}, false, "absent s3://b/a/late"},
	} {
		if got := trace(t, c.source, table, c.stored, c.lookAgain); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWhatBecameOfAStoredLocalPath(t *testing.T) {
	root := must(filepath.EvalSymlinks(t.TempDir()))
	for _, name := range []string{"lake/a/x/1", "lake/a/y/1", "outside/2"} {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		must(0, os.WriteFile(filepath.Join(root, name), []byte("x"), 0o600))
	}
	must(0, os.Symlink(root+"/lake", root+"/old"))
	must(0, os.Symlink(root+"/outside/2", root+"/lake/a/2"))
	// Nobody, not even root, can examine a path through this link.
	must(0, os.Symlink("loop", root+"/loop"))
	t.Chdir(root + "/lake/a/y")
	folders := foldersOn(store.New(nil, 1), root+"/lake/{t}/**")
	table := collect(t, folders, source.Selection{}).tables["db.a"]
	for _, c := range []struct {
		stored string
		size   int64
		want   string
	}{
		{"file://" + root + "/lake/a/x/1", 1, "listed /lake/a/x/1"},
		{root + "/old/a/x/1", 1, "listed /lake/a/x/1"},
		{root + "/outside/2", 1, "listed /lake/a/2"},
		{root + "/old/a/x/9", 1, "elsewhere /old/a/x/9"},
		{"1", 1, "listed /lake/a/y/1"},
		{"a/x/1", 1, "listed /lake/a/x/1"},
		{"a/x/1", 2, "elsewhere /a/x/1"},
		{"../../1", 1, "refused"},
		{root + "/loop/1", 1, "refused"},
		{root + "/loop/1", 2, "elsewhere /loop/1"},
	} {
		if got := strings.ReplaceAll(trace(t, folders, table, source.Stored{Path: c.stored, Size: c.size}, false), root, ""); got != c.want {
			t.Errorf("%s: got %s, want %s", c.stored, got, c.want)
		}
	}
}

func TestAnEntryThatCannotBeExaminedMayHideFilesOfItsTable(t *testing.T) {
	for _, c := range []struct{ link, target, pattern, want string }{
		{"x/a/link", "link", "x/{t}/**", "db.a[1 link]?; db.b[2]"},
		{"x/a/link", "nothing", "x/{t}/**", "db.a[1 link]; db.b[2]"},
		{"x/c", "c", "x/{t}/**", "db.a[1]; db.b[2]; db.c[]?; c unmatched_path"},
		{"y", "y", "*/{t}/**", "db.a[1]?; db.b[2]?; y unmatched_path"},
	} {
		root := must(filepath.EvalSymlinks(t.TempDir()))
		for _, name := range []string{"x/a/1", "x/b/2"} {
			must(0, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
			must(0, os.WriteFile(filepath.Join(root, name), nil, 0o600))
		}
		must(0, os.Symlink(c.target, filepath.Join(root, c.link)))
		var selection source.Selection
		if c.target == "c" {
			selection.Remembered = []string{"db.c"}
		}
		if got := collect(t, foldersOn(store.New(nil, 1), root+"/"+c.pattern), selection).describe(t); got != c.want {
			t.Errorf("%s: got %s, want %s", c.link, got, c.want)
		}
	}
}
