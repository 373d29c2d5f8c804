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

// firstApplies are the two ways to create a resource. Each plans once more while it applies, and Terraform
// stops unless the two plans agree to the letter.
var firstApplies = map[string]func(w *laketest.Workdir) laketest.Result{
	"a plain apply": func(w *laketest.Workdir) laketest.Result { return w.Apply() },
	"a saved plan": func(w *laketest.Workdir) laketest.Result {
		w.Plan().OK()
		return w.ApplyPlan()
	},
}

// onlyRefusal returns why the state has a table as refused, which no other may be.
func onlyRefusal(t *testing.T, w *laketest.Workdir, table string) string {
	t.Helper()
	refused := w.State(laketest.Address).RefusedTables
	check.Equal(t, "the refused tables", slices.Sorted(maps.Keys(refused)), []string{table})
	return refused[table]
}

// lock takes all permissions off folders of the lake, until the test ends or unlock is called.
func lock(t *testing.T, s *laketest.Site, folders ...string) (unlock func()) {
	t.Helper()
	setMode := func(mode os.FileMode) {
		for _, folder := range folders {
			check.NoError(t, os.Chmod(s.Lake.Location(folder), mode))
		}
	}
	unlock = func() { setMode(0o750) }
	t.Cleanup(unlock)
	setMode(0)
	return unlock
}

func TestTwentyUnreadableFoldersRefuseTheirTableAlone(t *testing.T) {
	t.Parallel()
	for name, apply := range firstApplies {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := laketest.SQLiteAndDisk.Open(t)
			s.PutRows("a/1", "locked/readable/1", "z/1")
			var folders []string
			for i := range 20 {
				folders = append(folders, fmt.Sprintf("locked/%02d", i))
				s.PutRows(folders[i] + "/1")
			}
			lock(t, s, folders...)
			w := s.Workdir().HeedPermissions()

			check.Contains(t, apply(w).OK().Warnings(), s.Table("locked")+" refused")
			check.Contains(t, onlyRefusal(t, w, s.Table("locked")), s.Lake.Location("locked/00/"), "cannot be listed")
			s.HoldsAll("a", "z")
			s.Lacks("locked")
			for range 2 {
				w.Converged()
			}
		})
	}
}

func TestRegisteredFilesInUnreadableFoldersAreNotMissing(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.PutRows("a/locked/1", "a/locked/below/1", "a/readable/1", "a/shut/1", "b/gone", "b/kept")
	w := s.Workdir(laketest.ErrorsFile).HeedPermissions()
	w.Apply().OK()

	unlock := lock(t, s, "a/locked", "a/shut")
	s.Remove("b/gone")
	w.Apply().OK()
	check.Contains(t, onlyRefusal(t, w, s.Table("a")), s.Lake.Location("a/locked/"), "cannot be listed")
	w.Converged()
	check.Equal(t, "the error rows", s.Codes(w.Errors()), map[string]string{
		"a/locked/": "table_refused", "a/shut/": "table_refused", "b/gone": "file_missing",
	})

	unlock()
	w.Apply().OK()
	check.Equal(t, "the error rows once they can be read", s.Codes(w.Errors()), map[string]string{"b/gone": "file_missing"})
	check.Equal(t, "the snapshots", s.Holds("a", s.PathsOf("a")...).Snapshots, 1)
}
