package listing

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

func pathFile(t *testing.T, content string) PathFile {
	name := filepath.Join(t.TempDir(), "paths.txt")
	must(0, os.WriteFile(name, []byte(content), 0o600))
	return PathFile{Name: name, WorkDir: "/work"}
}

func TestEachLineOfAFileOfPathsIsReadAsAnEntryOfFilesIs(t *testing.T) {
	var got []string
	must(0, pathFile(t, "\uFEFFs3a://b/a/1\r\n\n  lake/b c \n# x\nfile:///x/../y\n\n").Each(func(path string) error {
		got = append(got, path)
		return nil
	}))
	if want := []string{"s3://b/a/1", "/work/lake/b c", "/work/# x", "/y"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFileOfPathsThatMayBeIncompleteGivesNoTable(t *testing.T) {
	const good = bucket + "a/1\n"
	for phrase, paths := range map[string]PathFile{
		"it must exist":                {Name: filepath.Join(t.TempDir(), "none")},
		"not a regular file":           {Name: t.TempDir()},
		"it has no path":               pathFile(t, ""),
		"set files = []":               pathFile(t, "\n \n"),
		"may be cut short":             pathFile(t, good+bucket+"a/"),
		"line 3: it names a folder":    pathFile(t, good+"\n"+bucket+"a/\n"),
		"line 2: storage of the kind":  pathFile(t, good+"hdfs://n/a\n"),
		"line 2 has a zero byte":       pathFile(t, good+"a\x00b\x00"),
		"line 2 is longer than the li": pathFile(t, good+strings.Repeat("a", longestLine)+"\n"),
	} {
		said := ""
		for table, err := range (Files{Lake: lakeOn(storeWith("a/1"), bucket+"{t}/**"), Paths: paths}).Tables(t.Context(), source.Selection{}) {
			if err == nil {
				t.Fatalf("%s: the table %q was given", phrase, table.Name)
			}
			said = err.Error()
		}
		if !strings.HasPrefix(said, "files_from: "+paths.Name) || !strings.Contains(said, phrase) {
			t.Errorf("want %q in: %s", phrase, said)
		}
	}
}

func TestAFileOfPathsThatIsRewrittenWhileItIsReadIsAnError(t *testing.T) {
	paths := pathFile(t, "/a\n/b\n")
	err := paths.Each(func(string) error { return os.Truncate(paths.Name, 3) })
	if err == nil || !strings.Contains(err.Error(), "changed while it was read") {
		t.Errorf("got %v", err)
	}
}
