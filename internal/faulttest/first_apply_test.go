package faulttest

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

const keptScans = ".terraform/iceberg-scans"

// unsteadyLake has a table for each thing that may happen to a file after the plan. The returned function makes it all happen.
func unsteadyLake(t *testing.T, s *laketest.Site) (upset func()) {
	s.PutRows("vanished/1", "vanished/2", "changed/1", "unfinished/1", "fine/1")
	s.Put(files{"unfinished/2": laketest.Raw("PAR1 and no footer yet")})
	return func() {
		s.Remove("vanished/2")
		s.Put(files{"changed/1": laketest.IDs(s.NextID(), s.NextID())})
		s.PutRows("unfinished/2", "fine/late", "stray")
		if !strings.Contains(s.Lake.URL, "://") {
			date(t, s, lastYear, "unfinished/2", "fine/late", "stray")
		}
	}
}

func failsOnlyItsTables(t *testing.T, s *laketest.Site, w *laketest.Workdir, applied laketest.Result) {
	t.Helper()
	check.Equal(t, "the exit status", applied.Code, 1)
	check.Contains(t, applied.Errors(), "2 tables failed to commit", "Of the 4 tables with work, 2 committed",
		s.Table("vanished")+", commit_failed: 1 file of the 2 reviewed vanished", s.Lake.Location("changed/1")+" has changed since the plan")
	check.Equal(t, "whether the plans differed", strings.Contains(applied.String(), "inconsistent"), false)
	s.Holds("fine", "fine/1")
	s.Holds("unfinished", "unfinished/1")
	s.Lacks("vanished")
	s.Lacks("changed")

	check.Equal(t, "whether anything is tainted", w.Has(terraform.StateFile) && strings.Contains(w.Read(terraform.StateFile), "tainted"), false)
	w.Apply().OK()
	s.HoldsAll("vanished", "changed", "unfinished", "fine")
	w.Converged()
}

func TestSavedPlanOfACreateFailsOnlyTheTablesWhoseFilesMoved(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		settings []string
		runner   func(*testing.T, *laketest.Workdir) *laketest.Workdir
	}{
		"in the same folder, without a cache": {[]string{`cache_dir = ""`}, func(_ *testing.T, w *laketest.Workdir) *laketest.Workdir { return w }},
		"in another folder of the machine": {nil, func(t *testing.T, from *laketest.Workdir) *laketest.Workdir {
			return elsewhere(t, from).With(from.Env...)
		}},
		"on another machine that is given the scans": {nil, func(t *testing.T, from *laketest.Workdir) *laketest.Workdir {
			to := elsewhere(t, from)
			check.NoError(t, os.CopyFS(to.Path(keptScans), os.DirFS(from.Path(keptScans))))
			return to
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := laketest.SQLiteAndDisk.Open(t)
			s.Settings = c.settings
			upset, w := unsteadyLake(t, s), s.Workdir(laketest.AsOf, laketest.ErrorsFile)
			w.Plan().OK()
			upset()
			w = c.runner(t, w)
			failsOnlyItsTables(t, s, w, w.ApplyPlan())
			left, _ := filepath.Glob(w.Path(keptScans + "/*"))
			check.Equal(t, "the scans that are left", len(left), 0)
		})
	}
}

func TestSavedPlanWithNewArgumentsFailsOnlyTheTablesWhoseFilesMoved(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	upset, w := unsteadyLake(t, s), s.Workdir(laketest.AsOf, `exclude = ["**"]`)
	w.Apply().OK()
	w.Configure(s.Config(laketest.AsOf))
	w.Plan().OK()
	upset()
	failsOnlyItsTables(t, s, w, w.ApplyPlan())
}

func TestAFirstApplyInOneCommandFailsOnlyTheTablesWhoseFilesMoved(t *testing.T) {
	t.Parallel()
	s := laketest.RESTAndS3.Open(t)
	upset := sync.OnceFunc(unsteadyLake(t, s))
	// The plan is over once it has written errors_file, and the apply then asks the catalog before it lists.
	w := laketest.EmptyWorkdir(t)
	s.ProxyCatalog().Inject(proxy.AnyCall, proxy.Always, proxy.Meanwhile(func() {
		if w.Has("errors.jsonl") {
			upset()
		}
	}, proxy.Pass))
	w.Configure(s.Config(laketest.AsOf, laketest.ErrorsFile))
	w.Init()
	failsOnlyItsTables(t, s, w, w.Apply())
}

func TestSavedPlanNeverShowsTheScanOfAnEarlierOne(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.PutRows("a/1", "a/2", "a/3")
	w := s.Workdir(`as_of = "2999-01-01T00:00:00Z"`)
	w.Plan().OK()
	s.Remove("a/3")
	w.Plan().OK()
	check.Equal(t, "the files of the second plan", w.Planned(laketest.Address).Tables[s.Table("a")].Files, 2)
	s.Remove("a/2")
	w.Apply().OK()
	s.Holds("a", "a/1")
}

func TestSavedPlanOrNotARefreshThatFindsNothingExitsWithZero(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.PutRows("a/1", "clash/1", "stray")
	s.Put(files{"a/cut": laketest.Raw("PAR1 and no footer yet"), "a/_SUCCESS": laketest.Raw(""), "clash/2": laketest.Parquet("id string", laketest.Row{"x"})})
	w := s.Workdir(laketest.AsOf, `mode = "mirror"`)
	exits := func(when string, want int) {
		t.Helper()
		check.Equal(t, "the exit status "+when, w.Run("plan", "-refresh-only", "-detailed-exitcode").Code, want)
	}
	w.Apply().OK()
	exits("after the first apply", 0)
	s.PutRows("a/2")
	exits("with a new file", 2)
	w.Apply("-refresh-only").OK()
	exits("once that is in the state", 0)
	w.Apply().OK()
	exits("after an update", 0)

	stored := s.Footprint()
	check.Contains(t, w.Apply("-destroy").OK().Warnings(), "The tables and their files stay")
	check.Equal(t, "what is stored after destroy", s.Footprint(), stored)
}
