package acceptance

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// exportLake lies where the examples say, so they run as they are written.
var exportLake = laketest.Shared(func(t testing.TB) laketest.Lake {
	lake := laketest.Lake{URL: "s3://lake/export"}
	lake.Put(t, mixedLake())
	return lake
})

// example returns a folder with the provider's example and one more, pointed at the catalog by an override file.
func example(t *testing.T, catalog laketest.Catalog, path string) *laketest.Workdir {
	exportLake(t)
	w := laketest.EmptyWorkdir(t)
	for _, path := range []string{"provider/provider.tf", path} {
		w.Write(filepath.Base(path), laketest.ReadFile(t, laketest.Root(), "examples", path))
	}
	w.Write("override.tf", catalog.Provider())
	w.Init()
	return w
}

func ownCatalog(t *testing.T) laketest.Catalog {
	return laketest.SQLite(t.TempDir()).With(laketest.S3(t).Properties())
}

func rowCounts(t *testing.T, catalog laketest.Catalog, namespace string) map[string]int {
	counts := map[string]int{}
	for _, name := range catalog.Tables(t, namespace) {
		counts[name] = len(catalog.Read(t, name).Rows)
	}
	return counts
}

func output[T any](t *testing.T, w *laketest.Workdir, name string) (value T) {
	check.NoError(t, json.Unmarshal([]byte(w.Run("output", "-json", name).OK().Stdout), &value))
	return value
}

func TestExamples(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()
	goodTables := map[string]int{"default.customers": 2, "default.events": 3, "default.orders": 4}

	t.Run("the resource registers the good tables and warns of the refused one each time", func(t *testing.T) {
		t.Parallel()
		catalog := laketest.REST(t)
		w := example(t, catalog, "resources/iceberg_file_registration/resource.tf")
		for _, result := range []laketest.Result{w.Plan().OK(), w.ApplyPlan().OK(), w.Converged()} {
			check.Mentions(t, "the warnings", result.Warnings(), "default.payments", "unmatched_path")
		}
		check.Equal(t, "rows", rowCounts(t, catalog, "default"), goodTables)
	})

	t.Run("options and overrides reach their tables", func(t *testing.T) {
		t.Parallel()
		catalog := ownCatalog(t)
		w := example(t, catalog, "resources/iceberg_file_registration/options.tf")
		w.Apply().OK()
		w.Converged()
		check.Equal(t, "rows", rowCounts(t, catalog, "curated"), map[string]int{"curated.customers": 2, "curated.events": 3, "curated.orders": 4, "curated.payments": 2})
		orders := catalog.Describe(t, "curated.orders")
		check.Equal(t, "orders", append([]string{orders.Fields["id"], orders.Properties["owner"]}, orders.SortOrder...), []string{"long!", "sales", "identity(id) desc nulls last"})
		var codes []string
		for _, e := range w.Errors() {
			codes = append(codes, e.Code)
		}
		check.Equal(t, "errors_file", codes, []string{"unmatched_path", "corrupt_file", "schema_incompatible"})
	})

	t.Run("the modes take the lake without the file that is to stay out", func(t *testing.T) {
		t.Parallel()
		catalog := ownCatalog(t)
		w := example(t, catalog, "resources/iceberg_file_registration/mirror.tf")
		w.Apply().OK()
		check.Equal(t, "rows", rowCounts(t, catalog, "live"), map[string]int{"live.customers": 2, "live.events": 3, "live.orders": 4, "live.payments": 2})
	})

	t.Run("the postcondition fails every apply but no plan, and the good tables commit", func(t *testing.T) {
		t.Parallel()
		catalog := ownCatalog(t)
		w := example(t, catalog, "postcondition/main.tf")
		w.Plan().OK()
		check.Mentions(t, "the first apply's errors", w.ApplyPlan().Failed().Errors(), "default.payments is out of sync", "default.events is out of sync")
		check.Equal(t, "rows", rowCounts(t, catalog, "default"), goodTables)
		w.Converged()
		check.Mentions(t, "the second apply's errors", w.Apply().Failed().Errors(), "default.payments is out of sync")
		w.Apply("-destroy").OK()
	})

	t.Run("the data source feeds outputs and a check, and creates nothing", func(t *testing.T) {
		t.Parallel()
		catalog := ownCatalog(t)
		w := example(t, catalog, "data-sources/iceberg_registration_report/data-source.tf")
		check.Mentions(t, "the warnings", w.Apply().OK().Warnings(), "6 files would be left out")
		check.Equal(t, "would_create", output[[]string](t, w, "would_create"), []string{"default.customers", "default.events", "default.orders"})
		reasons := output[map[string]string](t, w, "not_allowed")
		check.Mentions(t, "not_allowed", reasons["default.payments"], "the table is refused")
		check.Mentions(t, "not_allowed", reasons["default.scans"], "no file can create it")
		check.Equal(t, "tables", catalog.Tables(t, "default"), nil)
	})

	t.Run("the route function names a table or gives null", func(t *testing.T) {
		t.Parallel()
		w := example(t, ownCatalog(t), "functions/route/function.tf")
		w.Apply().OK()
		check.Equal(t, "matched", output[string](t, w, "matched"), "lake.sales.orders")
		check.Equal(t, "unmatched", output[bool](t, w, "unmatched"), true)
	})
}

func TestDemoPrintsTheRowsOfEveryGoodTable(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()
	printed := laketest.Output(t, "make", "--silent", "-C", laketest.Root(), "demo")
	shown, counts, _ := strings.Cut(printed, "by a scan with iceberg-go")
	check.Mentions(t, "the demo", shown, "default.payments", "unmatched_path", "Apply complete!", "No changes.")
	check.Equal(t, "row counts", check.Flat(counts), "default.customers 50 rows default.events 1000 rows default.orders 300 rows default.returns 20 rows")
}
