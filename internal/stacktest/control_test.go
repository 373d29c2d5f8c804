package stacktest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

func TestOverridesChangeOneTableOnly(t *testing.T) {
	clash := laketest.Parquet("id string, item string", row{"x", "pen"})
	priced := laketest.Parquet("id long, item string, price double", row{9, "ink", 1.5})
	s := siteWith(t, laketest.SQLiteAndDisk, files{
		"odd/a.parquet": order(1), "odd/b.parquet": order(2), "odd/c.parquet": clash,
		"strict/a.parquet": order(1), "strict/b.parquet": order(2), "strict/c.parquet": clash,
		"shaped/n=007/a.parquet": order(3), "plain/n=007/a.parquet": order(4),
		"frozen/a.parquet": priced, "growing/a.parquet": priced,
	})
	s.Catalog.CreateTable(t, s.Table("frozen"), "id long, item string", nil)
	s.Catalog.CreateTable(t, s.Table("growing"), "id long, item string", nil)
	w := s.Workdir(`sort_fields = ["id"]`, `overrides = {
		"$NS.odd"    = { on_incompatible_schema = "skip_files" }
		"$NS.frozen" = { schema_evolution = [] }
		"$NS.shaped" = {
			required_columns       = ["id"]
			partition_column_types = { n = "int" }
			table_properties       = { owner = "finance" }
			format_version         = 1
		}
		"$NS.oders" = { hive_partitioning = false }
	}`)

	check.Contains(t, w.Apply().OK().Warnings(), s.Table("oders"))
	w.Converged()

	check.Equal(t, "the refused tables", slices.Sorted(maps.Keys(w.State(laketest.Address).RefusedTables)), s.Expand("$NS.frozen", "$NS.strict"))
	s.Holds("odd", "odd/a.parquet", "odd/b.parquet")
	s.HoldsAll("growing")
	s.Holds("frozen")
	// What an override leaves out, here the sort order, comes from the resource.
	for name, want := range map[string]string{
		"shaped": `id long!, item string, n int; v1; owner "finance"; [identity(id) asc nulls first]`,
		"plain":  `id long, item string, n string; v2; owner ""; [identity(id) asc nulls first]`,
	} {
		table := s.Describe(name)
		check.Equal(t, name, fmt.Sprintf("%s; v%d; owner %q; %s", table.Columns, table.FormatVersion, table.Properties["owner"], table.SortOrder), want)
	}
}

func TestFilesStandInForAListing(t *testing.T) {
	s := siteWith(t, laketest.SQLiteAndS3, files{"orders/a.parquet": order(1), "orders/b.parquet": order(2), "users/a.parquet": order(3), "stray.parquet": order(4)})
	s.ProxyS3().Inject(proxy.Listings, proxy.Always, proxy.Status(http.StatusForbidden))
	named := `files = formatlist("$LAKE/%s.parquet", ["orders/a", "orders/a", "orders/gone", "users/a", "stray"])`
	w := laketest.NewWorkdir(t, s.Blocks(s.Registration(named, laketest.ErrorsFile)+`
resource "iceberg_file_registration" "without_pattern" {
  files = ["$LAKE/stray.parquet"]
  table = "$NS.all"
}`))

	w.Apply().OK()
	w.Converged()

	s.Holds("orders", "orders/a.parquet")
	s.HoldsAll("users")
	s.Holds("all", "stray.parquet")
	check.Equal(t, "the error rows", s.Codes(w.Errors()), properties{"orders/gone.parquet": "file_not_found", "stray.parquet": "unmatched_path"})
}

func TestAMissingFileIsReportedInThePlanThatFirstNamesIt(t *testing.T) {
	s := siteWith(t, laketest.SQLiteAndDisk, oneOrder())
	w := s.Workdir()
	w.Apply().OK()

	w.Configure(s.Config(`files = ["$LAKE/orders/gone.parquet"]`))
	check.Contains(t, w.Apply().OK().Warnings(), "file_not_found", s.Lake.Location("orders/gone.parquet"))
	w.Converged()
}

func TestExcludedFilesAreNoErrorsAndComeBackWhenLetIn(t *testing.T) {
	s := siteWith(t, laketest.SQLiteAndDisk, files{
		"orders/a.parquet": order(1), "orders/tmp/b.parquet": order(2), "orders/notes.txt": laketest.Raw("notes"),
		"scratch/a.parquet": order(3), "README.txt": laketest.Raw("notes"),
	})
	w := s.Workdir(laketest.AsOf, `exclude = ["**/*.txt", "$LAKE/scratch/**", "**/tmp/**"]`)
	check.Equal(t, "the warnings", w.Apply().OK().Complaints(), "")
	s.Holds("orders", "orders/a.parquet")

	w.Configure(s.Config(laketest.AsOf, `exclude = ["**/*.txt", "$LAKE/scratch/**"]`))
	w.Apply().OK()
	s.Holds("orders", "orders/a.parquet", "orders/tmp/b.parquet")
	check.Equal(t, "the tables", s.TableNames(), []string{s.Table("orders")})
}

// The server never answers, so without the timeout a run would not end.
func TestTimeoutsEndARunThatHangs(t *testing.T) {
	writes := proxy.Calls(http.MethodPost, "/")
	for name, hangs := range map[string]proxy.Match{"read": proxy.Loads, "create": writes, "update": writes} {
		t.Run(name, func(t *testing.T) {
			s := siteWith(t, laketest.RESTAndDisk, oneOrder())
			w, healthy := s.Workdir(`exclude = ["*.parquet"]`), s.Config()
			if name == "update" {
				w.Apply().OK()
			}
			s.ProxyCatalog().Inject(hangs, proxy.Always, proxy.Hang)
			w.Configure(s.Config(`timeouts { ` + name + ` = "2s" }`))
			check.Contains(t, w.Apply().Failed().Errors(), "timeouts", name)

			w.Configure(healthy)
			w.Apply().OK()
			s.HoldsAll("orders")
		})
	}
}

func TestEnvironmentFillsOnlyWhatTheProviderBlockLeavesOut(t *testing.T) {
	fromEnvironment := siteWith(t, laketest.SQLiteAndDisk, oneOrder())
	fromBlock := laketest.SQLiteSite(t, fromEnvironment.Lake)
	fromBlock.Files = fromEnvironment.Files
	w := laketest.NewWorkdir(t, fromEnvironment.Registration())
	w.With("ICEBERG_CATALOG_URI="+fromEnvironment.Catalog.URI, "ICEBERG_WAREHOUSE="+fromEnvironment.Catalog.Warehouse)
	w.Apply().OK()
	w.Configure(fromBlock.Config())
	w.Apply().OK()

	for _, s := range []*laketest.Site{fromEnvironment, fromBlock} {
		check.Contains(t, s.Holds("orders", "orders/a.parquet").MetadataLocation, s.Warehouse.Location("warehouse"))
	}
}

func TestRouteFunctionAnswersInTheConsole(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()
	w := laketest.EmptyWorkdir(t)
	w.CLI = laketest.Tool(t, "terraform")
	w.Configure("")
	w.Init()
	for arguments, want := range map[string]string{
		`"s3://b/{d}/{t}/*.parquet", "lake.{d}.{t}", "s3://b/sales/orders/a.parquet"`: `"lake.sales.orders"`,
		`"s3://b/{t}/*.parquet", "db.{t}", "s3://b/orders/y=2024/a.parquet"`:          "null",
		`"lake/{t}/**", "db.{t}", "lake/orders/a.parquet"`:                            `"db.orders"`,
		`"s3://b/{t}/**", "db.{t}", "s3://b/web.Page-Views/a", true`:                  `"db.web_page_views"`,
		`"s3://b/**/{t}/**", "db.{t}", "s3://b/x/orders/a.parquet"`:                   `"path_pattern" parameter`,
		`"s3://b/{t}/**", "db.{x}", "s3://b/orders/a.parquet"`:                        `"table" parameter`,
	} {
		console := w.Command(t.Context(), "console", "-no-color")
		console.Stdin = strings.NewReader("provider::iceberg::route(" + arguments + ")\n")
		check.Contains(t, w.Exec(console).String(), want)
	}
}

// OpenTofu's console fails on a provider's functions, so there a pattern is tried in an output.
func TestRouteFunctionAnswersInOpenTofusPlan(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()
	w := laketest.EmptyWorkdir(t)
	w.CLI = laketest.Tool(t, "tofu")
	copyExample(t, w, "functions/route")
	w.Configure("")
	w.Init()
	check.Contains(t, w.Run("plan", "-no-color").OK().Stdout, `matched   = "lake.sales.orders"`, "unmatched = true")
}
