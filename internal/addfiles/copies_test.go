package addfiles

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/audit"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog/memcatalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

// nameOfCopy is "a~2" for the second part of the file a, and a path itself if that is no copy's.
func (s *story) nameOfCopy(path string) string {
	if c, isCopy := location.ParseCopy(path); isCopy {
		return fmt.Sprint(s.short(c.Original), "~", c.Part)
	}
	return path
}

func (s *story) liveNames() (names []string) {
	for _, path := range must(s.catalog.Engine().LiveFiles(s.t.Context(), storyTable)) {
		names = append(names, s.nameOfCopy(path))
	}
	if len(s.storedCopies()) > 0 {
		slices.SortFunc(names, func(a, b string) int {
			return strings.Compare(strings.TrimPrefix(s.short(a), s.dataFolder()), strings.TrimPrefix(s.short(b), s.dataFolder()))
		})
	}
	return names
}

func (s *story) liveCopy(name string) string {
	live := must(s.catalog.Engine().LiveFiles(s.t.Context(), storyTable))
	path := live[slices.IndexFunc(live, func(path string) bool { return s.nameOfCopy(path) == name })]
	f := must(s.catalog.IO().Open(path))
	s.rows[path] = must(parquet.OpenFile(f, must(f.Seek(0, io.SeekEnd)))).NumRows()
	return path
}

func (s *story) storedCopies() []string {
	return slices.DeleteFunc(s.catalog.Files(), func(path string) bool { return !strings.Contains(path, location.CopiesFolder) })
}

// aboutCopies: "cast" has every file copied, and "split" those with ids on both sides of an even number.
func (s *story) aboutCopies(verb, rest string, _ []string) bool {
	switch verb {
	case "cast":
		s.args.ConvertFiles, s.args.ColumnTypes = new(true), map[string]string{"id": "string"}
	case "split":
		s.args.ConvertFiles, s.args.PartitionFields = new(true), []string{"truncate(id, 2)"}
	case "stored":
		s.want("the copies in storage", len(s.storedCopies()), rest)
	case "break-copy":
		must(0, s.catalog.IO().WriteFile(s.storedCopies()[0], laketest.Parquet("id string", []any{"x"}).Data))
	case "lose-copy":
		must(0, s.catalog.IO().Remove(s.storedCopies()[0]))
	case "refuse-commit":
		s.catalog.FailNextCommits(storyTable, memcatalog.Rejection)
	case "audit":
		s.args.ReadData = new("always")
		var codes []string
		for _, result := range must(s.engine().Audit(s.t.Context(), s.job())).Tables {
			codes = append(codes, spilltest.Map(s.t, result.Findings, func(f audit.Finding) string { return string(f.Code) })...)
		}
		s.args.ReadData = nil
		s.want("the audit's findings", strings.Join(codes, " "), rest)
	default:
		return false
	}
	return true
}

func TestACopyIsItsOriginal(t *testing.T) {
	tell(t, map[string]string{
		"a plan writes nothing":         "cast; put a:2; plan; says copy 1 file; says column_types makes it string; stored 0",
		"a file is copied once":         "cast; put a:2; apply; has a~1; put b; apply; has a~1 b~1; stored 2; in-sync 3 3; audit",
		"also after a lost state":       "cast; put a:2; apply; lose-state; apply; has a~1; stored 1; in-sync 2 2",
		"and after compaction":          "cast; put a b; apply; compact C a~1 b~1; apply; has C; errors; stored 2; in-sync 2 2",
		"and after expiry":              "cast; put a b; apply; compact C a~1 b~1; compact D C; expire; put c; apply; has D c~1; errors; stored 3",
		"a copy that is left is used":   "cast; put a; apply; put b:2; plan; refuse-commit; commit-fails db.t; stored 2; apply; has a~1 b~1; stored 2",
		"unless it has other rows":      "cast; put b:2; plan; refuse-commit; commit-fails db.t; break-copy; plan; commit-fails it has 1 row, and should have 2",
		"an original that changes":      "cast; put a; apply; put a; errors a file_changed; has a~1; audit file_changed",
		"or does so after the plan":     "cast; put a; plan; put a; commit-fails has changed since the plan; stored 0",
		"an original that goes":         "cast; put a b; apply; rm a; errors a file_missing; has a~1 b~1; audit file_not_in_source",
		"mirror replaces the copy":      "cast; mirror; put a b; apply; put a:2; apply; says replace 1 file; has a~1 b~1; stored 3; in-sync 3 3; audit",
		"mirror removes it":             "cast; mirror; put a b; apply; rm a; apply; has b~1; stored 2; in-sync 1 1; audit",
		"a file that returns":           "cast; mirror; put a b; apply; exclude a; apply; has b~1; exclude; apply; has a~1 b~1; stored 2",
		"mirror rebuilds a compaction":  "cast; mirror; put a b; apply; compact C a~1 b~1; rm a; apply; has b~1; stored 2; in-sync 1 1",
		"remove_files takes it out":     "cast; put a b; apply; remove a; apply; has b~1",
		"another source's copy stays":   "cast; put a; apply; use two; cast; mirror; put /two/b; apply; has /two/b~1 a~1",
		"until its original is gone":    "cast; put a; apply; use two; cast; mirror; put /two/b; rm a; apply; has /two/b~1",
		"the remedy for a lost copy":    "cast; mirror; put a b; apply; lose-copy; audit copy_mismatch; remove a; apply; remove; apply; has a~1 b~1; stored 2; audit",
		"the audit finds another value": "cast; put a; apply; break-copy; audit file_changed",
	})
}

func TestTheCopiesOfOneFileGoTogether(t *testing.T) {
	tell(t, map[string]string{
		"only a file that spans is split":        "split; put a b:4; apply; says the rows span partitions; has a b~1 b~2; in-sync 5 5; audit",
		"mirror replaces all parts":              "split; mirror; put a:4; apply; has a~1 a~2 a~3; put a:2; apply; has a~1 a~2; in-sync 2 2; audit",
		"mirror removes all parts":               "split; mirror; put a b:4; apply; rm b; apply; says remove 1 file, 4 rows; has a; in-sync 1 1",
		"a missing one holds its own partitions": "split; put a:2; apply; rm a; put b c; apply; errors a file_missing, b possible_replacement; has a~1 a~2 c",
		"also if one of its parts was compacted": "split; put a:2; apply; compact p=0/C a~1; rm a; put b c; apply; errors b possible_replacement; has a~2 c p=0/C",
		"that part's partition too":              "split; put a:2; apply; compact p=2/C a~2; rm a; put b c; apply; errors b possible_replacement; has a~1 c p=2/C",
		"one part is compacted":                  "split; mirror; put a b:4; apply; compact p=2/C b~1; apply; has a b~2 p=2/C; in-sync 5 5",
		"and then the file goes":                 "split; mirror; put a b:4; apply; compact p=2/C b~1; rm b; apply; has a; in-sync 1 1",
		"or another one does":                    "split; mirror; put a b:4 c:4; apply; compact p=2/C b~1; compact p=6/D c~1; rm b; apply; has a c~1 c~2; stored 4; in-sync 5 5; audit",
		"no entry names that part":               "split; mirror; put a b:4; apply; compact p=2/C b~1; apply; compact p=2/D p=2/C; put c; apply; expire; rm b; apply; has a c; in-sync 2 2",
		"remove_files cannot have it":            "split; put a b:4; apply; compact p=2/C b~1; remove b; errors b file_compacted; apply; has a b~2 p=2/C",
		"an engine's delete is kept":             "split; mirror; put a b:4; apply; delete b~1; apply; has a b~2; drifts an engine has deleted",
		"and refuses a replacement":              "split; mirror; put a b:4; apply; delete b~1; put b:3; plan; says refused",
		"overwrite brings all back":              "split; overwrite; put a b:4; apply; delete b~1; apply; has a b~1 b~2; stored 2; in-sync 5 5; audit",
	})
}
