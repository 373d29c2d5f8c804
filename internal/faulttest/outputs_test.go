package faulttest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

func TestNoOutputReplacesTheCatalogOrAnyOtherFile(t *testing.T) {
	t.Parallel()
	w := laketest.EmptyWorkdir(t)
	s := laketest.EmbeddedSite(t, w.Dir, laketest.DiskLake(t))
	s.PutRows("a/1")
	const catalog = "iceberg-catalog/catalog.db"
	refuses := func(config, says string) {
		t.Helper()
		w.Configure(config)
		check.Contains(t, w.Plan().Failed().Errors(), says)
	}
	w.Configure(s.Registration())
	w.Init()
	refuses(s.Registration(`errors_file = "`+catalog+`"`), "is the catalog, or another output")
	refuses(s.Registration(`errors_file = "a.md"`, `report_file = "a.md"`), "is the catalog, or another output")

	w.Configure(s.Registration())
	w.Apply().OK()
	w.Write("README.md", "# Ours\n")
	stored := w.Read(catalog)
	refuses(s.Registration(`errors_file = "`+catalog+`"`), "Cannot write errors_file")
	refuses(s.Registration(`errors_file = "terraform.tfstate"`), "is named like one of Terraform's own files")
	refuses(s.Registration(`errors_file = "README.md"`), "is not an earlier errors_file")
	refuses(s.Registration(`report_file = "README.md"`), "is not an earlier report_file")
	refuses(`provider "iceberg" { progress_file = "README.md" }`+"\n"+s.Registration(), "is not an earlier progress_file")
	check.Equal(t, "the files", []string{w.Read(catalog), w.Read("README.md")}, []string{stored, "# Ours\n"})
}

func TestProgressCountsFilesAndRetriesThroughPlanAndApply(t *testing.T) {
	t.Parallel()
	c := open(t, laketest.RESTAndS3)
	c.PutRows("a/1", "a/2")
	c.storage.Inject(proxy.FooterReads.On("a/2"), 2, proxy.Refusal(http.StatusServiceUnavailable, "SlowDown"))
	c.Settings = []string{`progress_file = "progress.log"`}
	w := c.Workdir(laketest.AsOf)
	w.Apply().OK()
	name := c.Table("{table}")
	check.Contains(t, w.Read("progress.log"), name+" listing: 2 files", name+" planning: 2 of 2 files", "a second, 2 retries\n", name+" committing: 2 of 2 files")
}

func TestSlipsAreWarnedOfAndAnUpdateShowsOnlyItsOwnReport(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.PutRows("t/1", "t/scratch/1")
	w := s.Workdir(`exclude = ["scratch"]`, `overrides = { "$NS.t" = { partition_field = ["id"] } }`)
	check.Contains(t, w.Plan().OK().Warnings(), s.Lake.Location("t/scratch/1")+` is not excluded. Write "**/scratch/**"`, `.t" of overrides sets nothing`)

	w.Configure(s.Config(`exclude = ["**/scratch/**"]`, `report_file = "plan.md"`))
	w.Apply().OK()
	s.Holds("t", "t/1")
	check.Equal(t, "the warnings of a plan with nothing to do", w.Converged().Warnings(), "")
	check.Contains(t, w.Read("plan.md"), "1 table: 1 ready", "The apply changes no table.")

	// Each of these files brings 20 of the same 200 columns.
	for i := range 1000 {
		columns, values := "id long", laketest.Row{s.NextID()}
		for j := range 20 {
			columns, values = columns+fmt.Sprintf(", c%d long", (i+j*(1+i/200))%200), append(values, nil)
		}
		s.Put(files{fmt.Sprint("t/wide", i): laketest.Parquet(columns, values)})
	}
	w.Plan().OK()
	shown := w.PlanText()
	check.Contains(t, shown, "1000 schemas", "add 180 more columns")
	if strings.Count(shown, "\n") > 70 || strings.Contains(shown, "would create table") {
		t.Errorf("the plan is long, or has the last report:\n%s", shown)
	}
	w.ApplyPlan().OK()
	check.Contains(t, w.Read("plan.md"), "| add | 1,000 | 1,000 |", "It changes the schema of `"+s.Table("t")+"`")
	w.Converged()
}
