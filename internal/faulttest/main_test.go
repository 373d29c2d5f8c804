package faulttest

import (
	"os"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

func TestMain(m *testing.M) { laketest.Main(m) }

type files = laketest.Files

// elsewhere is another runner, with an empty cache: it has only the configuration, the saved plan and any state.
func elsewhere(t *testing.T, from *laketest.Workdir) *laketest.Workdir {
	t.Helper()
	to := laketest.EmptyWorkdir(t)
	names := []string{"main.tf", laketest.PlanFile}
	if from.Has(terraform.StateFile) {
		names = append(names, terraform.StateFile)
	}
	for _, name := range names {
		to.Write(name, from.Read(name))
	}
	to.Init()
	return to
}

var lastYear = time.Now().AddDate(-1, 0, 0)

// date sets the modification time of local files, as a copy that keeps times does.
func date(t *testing.T, s *laketest.Site, at time.Time, paths ...string) {
	t.Helper()
	for _, path := range paths {
		check.NoError(t, os.Chtimes(s.Lake.Location(path), time.Time{}, at))
	}
}
