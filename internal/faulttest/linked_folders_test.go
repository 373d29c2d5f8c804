package faulttest

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// putLinkedFolders makes twelve folders, each with one file and a link to every other. There are over a
// billion ways through them that pass no folder twice.
func putLinkedFolders(t *testing.T, s *laketest.Site, parent string) (names []string) {
	t.Helper()
	for i := range 12 {
		names = append(names, fmt.Sprintf("f%02d", i))
		s.PutRows(parent + names[i] + "/own")
	}
	for _, from := range names {
		for _, to := range names {
			if from != to {
				// The name sorts before that of the file, so a file's own path is not simply its first.
				check.NoError(t, os.Symlink("../"+to, s.Lake.Location(parent+from+"/link-"+to)))
			}
		}
	}
	return names
}

func TestFoldersThatAllLinkToEachOtherGiveEachFileOnceUnderItsOwnPath(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	putLinkedFolders(t, s, "a/")
	w := s.Workdir(laketest.ErrorsFile)
	w.Apply().OK()
	s.HoldsAll("a")
	w.Converged()

	s.PutRows("a/f07/later")
	w.Apply().OK()
	s.HoldsAll("a")
	check.Equal(t, "the error rows", w.Errors(), nil)
}

func TestTablesWhoseFoldersAllLinkToEachOtherEachGetEveryFileOnce(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	names := putLinkedFolders(t, s, "")
	w := s.Workdir()
	w.Apply().OK()
	w.Converged()
	for _, name := range names {
		table := s.Read(name)
		if table == nil {
			t.Fatalf("PyIceberg finds no table %s", name)
		}
		laketest.SameRows(t, "the rows of "+name, table.Rows, slices.Collect(maps.Values(s.Files))...)
		check.Equal(t, "that "+name+" has its own file under its own path", slices.Contains(s.Paths(table), name+"/own"), true)
	}
}
