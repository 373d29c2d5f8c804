package stacktest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

// copyExample fills a working folder with an example, and returns the site that it runs in unless it names another.
func copyExample(t *testing.T, w *laketest.Workdir, name string) *laketest.Site {
	t.Helper()
	check.NoError(t, os.CopyFS(w.Dir, os.DirFS(filepath.Join(laketest.Root(), "examples", name))))
	s := laketest.EmbeddedSite(t, w.Dir, laketest.Lake{URL: w.Path("lake")})
	s.Namespace = "default"
	return s
}

// guide returns a working folder with a guide's example as it stands, ready to plan.
func guide(t *testing.T, name string, content files) (*laketest.Workdir, *laketest.Site) {
	laketest.Acceptance(t)
	t.Parallel()
	w := laketest.EmptyWorkdir(t)
	s := copyExample(t, w, "guides/"+name)
	s.Put(content)
	w.Init()
	return w, s
}

var (
	quotation = regexp.MustCompile("(?s)```text\n(.*?)```")
	// A file set's digest covers the folder of the lake.
	varying = regexp.MustCompile(`file set \w+|\b\d{15,19}\b`)
)

// wantQuoted fails the test unless all output that a guide quotes was printed. A guide calls the working
// folder /data, and "..." stands for lines that it leaves out.
func wantQuoted(t *testing.T, name string, w *laketest.Workdir, printed ...string) {
	t.Helper()
	page := laketest.ReadFile(t, laketest.Root(), "templates", "guides", name+".md.tmpl")
	// Terraform wraps its messages, at places that depend on the length of the paths.
	plain := func(text string) string {
		return varying.ReplaceAllString(check.Flat(text), "*")
	}
	output := strings.ReplaceAll(strings.Join(printed, "\n"), w.Dir, "/data")
	quotations := quotation.FindAllStringSubmatch(page, -1)
	if len(quotations) == 0 {
		t.Fatalf("the guide quotes nothing of:\n%s", output)
	}
	for _, quoted := range quotations {
		for part := range strings.SplitSeq(quoted[1], "...\n") {
			if !strings.Contains(plain(output), plain(part)) {
				t.Fatalf("the guide quotes\n%s\nwhich is missing from:\n%s", part, output)
			}
		}
	}
}

func TestGuideToAFirstMigration(t *testing.T) {
	w, _ := guide(t, "first-migration", nil)
	python := func(script string) string {
		return w.Exec(w.Program(t.Context(), laketest.Tool(t, "python"), script)).OK().Stdout
	}
	python("write_lake.py")

	planned := w.Run("plan", "-no-color", "-out=lake.tfplan").OK().Stdout
	applied := w.Run("apply", "-no-color", "lake.tfplan").OK().Stdout
	wantQuoted(t, "first-migration", w, planned, applied, python("read_table.py"), w.Run("plan", "-no-color").OK().Stdout)
}

func TestGuideToReadingAPlan(t *testing.T) {
	w, s := guide(t, "reading-a-plan", files{"orders/a.parquet": laketest.Parquet("id int, item string", row{1, "pen"}, row{2, "ink"})})
	w.Apply().OK()
	s.Put(files{
		"orders/b.parquet":                laketest.Parquet("id long, item string, coupon string", row{3, "pad", "SPRING"}),
		"events/day=2024-01-15/a.parquet": laketest.Parquet("id long, kind string", row{1, "click"}, row{2, "view"}),
		"events/day=2024-01-15/_SUCCESS":  laketest.Raw(""),
		"events/day=2024-01-16/a.parquet": laketest.Raw("PAR1 and no more, since its writer was killed"),
	})
	planned := w.Run("plan", "-no-color").OK().Stdout
	wantQuoted(t, "reading-a-plan", w, planned, w.Read("errors.jsonl"))
}

func TestGuideToConverting(t *testing.T) {
	w, s := guide(t, "converting", files{
		"addresses/old.parquet": laketest.Parquet("zip int", row{10115}), "addresses/new.parquet": laketest.Parquet("zip string", row{"SW1"}),
	})
	wantQuoted(t, "converting", w, w.Run("apply", "-no-color", "-auto-approve").OK().Stdout)
	laketest.SameRows(t, "the rows", s.Read("addresses").Rows, laketest.Parquet("zip string", row{"10115"}, row{"SW1"}))
}

func TestGuideToARefusedTable(t *testing.T) {
	clash := laketest.Parquet("id string, item string", row{"x", "pen"})
	w, s := guide(t, "refused-table", files{
		"payments/a.parquet": order(1), "payments/b.parquet": order(2), "payments/backfill/c.parquet": clash,
		"clicks/a.parquet": order(3), "clicks/b.parquet": order(4), "clicks/c.parquet": clash,
		"orders/a.parquet": order(5), "orders/b.parquet": order(6), "orders/c.parquet": clash,
	})

	applied := w.Run("apply", "-no-color", "-auto-approve").Failed()
	wantQuoted(t, "refused-table", w, applied.Stdout, applied.Stderr)
	s.Holds("payments", "payments/a.parquet", "payments/b.parquet")
	s.Holds("clicks", "clicks/a.parquet", "clicks/b.parquet")

	s.Put(files{"orders/c.parquet": order(7)})
	w.Apply().OK()
	s.HoldsAll("orders")
}

func TestGuideToContinuousRegistration(t *testing.T) {
	first := laketest.Parquet("id int", row{1})
	w, s := guide(t, "continuous", files{"orders/a.parquet": first})
	s.Catalog = laketest.SQLite(t.TempDir())
	w.With("TERRAFORM="+w.CLI, "ICEBERG_CATALOG_URI="+s.Catalog.URI, "ICEBERG_WAREHOUSE="+s.Catalog.Warehouse,
		"PATH="+filepath.Dir(laketest.Tool(t, "python"))+string(os.PathListSeparator)+os.Getenv("PATH"))
	// Like a CI job, each run starts without state.
	job := func() laketest.Result {
		if w.Has(terraform.StateFile) {
			w.LoseState()
		}
		return w.Exec(w.Program(t.Context(), "./register.sh"))
	}

	wider := laketest.Parquet("id int, item string", row{2, "pen"})
	for _, arrival := range []files{nil, {"orders/b.parquet": wider}} {
		s.Put(arrival)
		job().OK()
	}
	var objections []string
	for objection, arrival := range map[string]laketest.File{
		"default.orders: promote id to long needs a review":                              laketest.Parquet("id long, item string", row{3, "ink"}),
		"default.orders: the table is blocked\nfiles rejected as schema_incompatible: 1": laketest.Parquet("id string", row{"x"}),
		`default.orders: some files have "item" and others "item_name"`:                  laketest.Parquet("id int, item_name string", row{3, "ink"}),
	} {
		s.Put(files{"orders/c.parquet": arrival})
		failed := job().Failed()
		printed := failed.Stdout + failed.Stderr
		check.Contains(t, printed, objection)
		objections = append(objections, printed)
	}
	wantQuoted(t, "continuous", w, objections...)
	s.Holds("orders", "orders/a.parquet", "orders/b.parquet")
}

func TestGuideToMovingFromAddFiles(t *testing.T) {
	const event = "id long, ts timestamptz"
	good := laketest.Parquet(event, row{1, "2024-01-15T09:00:00"})
	w, s := guide(t, "from-add-files", files{
		"orders/region=eu/a.parquet": order(1), "orders/region=us/a.parquet": order(2),
		"users/a.parquet": order(3), "users/b.parquet": order(4),
		"events/a.parquet": good, "events/without-id.parquet": laketest.Parquet(event, row{nil, "2024-01-15T10:00:00"}),
	})
	w.Apply().OK()
	w.Converged()

	s.Namespace = "db"
	s.Files["orders/region=eu/a.parquet"].Records[0]["region"] = "eu"
	s.Holds("orders", "orders/region=eu/a.parquet")
	s.Holds("users", "users/a.parquet")
	s.Holds("events", "events/a.parquet")
	check.Equal(t, "the error rows", s.Codes(w.Errors()), properties{"events/without-id.parquet": "pin_violated"})
}

func TestGuideToStorage(t *testing.T) {
	w, s := guide(t, "storage", nil)
	s.Lake.URL = "gs://lake/export"
	s.Catalog = laketest.SQLite(w.Dir).With(laketest.GCS(t).Properties()).With(laketest.S3(t).Properties())
	s.Put(oneOrder())
	gcs := guardedGCS(t)
	w.With("TF_VAR_s3_endpoint="+laketest.S3(t).Endpoint, "TF_VAR_gcs_endpoint="+gcs, "GOOGLE_APPLICATION_CREDENTIALS="+tempFile(t, serviceAccount(t, gcs+"/good")))
	w.Apply().OK()

	check.Contains(t, s.Holds("orders", "orders/a.parquet").MetadataLocation, "s3://tables/warehouse/")
}
