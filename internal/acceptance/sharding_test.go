package acceptance

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

const shardedLake = "iceberg_file_registration.lake"

// asShard sets the variables that the example's jobs do.
func asShard(w *laketest.Workdir, index, count int) *laketest.Workdir {
	return w.With(fmt.Sprint("TF_VAR_shard_index=", index), fmt.Sprint("TF_VAR_shard_count=", count))
}

// applyAtOnce plans all before any applies, so no shard can lean on another's commits, or on its namespace.
func applyAtOnce(runners []*laketest.Workdir) {
	for _, w := range runners {
		w.Plan().OK()
	}
	results := make([]laketest.Result, len(runners))
	var applies sync.WaitGroup
	for i, w := range runners {
		applies.Go(func() { results[i] = w.ApplyPlan() })
	}
	applies.Wait()
	for _, result := range results {
		result.OK()
	}
}

func TestShardsRegisterEveryFileOnce(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()
	tables := []string{"clicks", "customers", "events", "orders", "orders_eu", "payments", "users", "zones"}
	lake, catalog, wantRows := laketest.S3Lake(t), ownCatalog(t), map[string]int{}
	putInEach := func(name string, file laketest.File) {
		files := laketest.Files{}
		for _, table := range tables {
			files[table+"/"+name] = file
			wantRows["default."+table] += len(file.Records)
		}
		lake.Put(t, files)
	}
	putInEach("a.parquet", ids(1))
	putInEach("deep/b.parquet", ids(2, 3))
	lake.Put(t, laketest.Files{"stray.parquet": ids(0), "bad name/a.parquet": ids(0), "_SUCCESS": laketest.Raw(""), "users/_SUCCESS": laketest.Raw("")})

	// The formula of the guide.
	const formula = `output "own" {
	  value = [for name in keys(` + shardedLake + `.tables) : parseint(substr(sha256(lower(name)), 0, 16), 16) % var.shard_count == var.shard_index]
	}`
	var runners []*laketest.Workdir
	for range 3 {
		w := example(t, catalog, "sharding/main.tf").With("TF_VAR_lake=" + lake.URL)
		w.Write("formula.tf", formula)
		runners = append(runners, w)
	}
	run := func(runners []*laketest.Workdir) {
		for index, w := range runners {
			asShard(w, index, len(runners))
		}
		applyAtOnce(runners)
		var owned, codes []string
		skipped := 0
		for _, w := range runners {
			w.Converged()
			state := w.State(shardedLake)
			owned, skipped = slices.AppendSeq(owned, maps.Keys(state.Tables)), skipped+state.SkippedFiles
			for _, row := range w.Errors() {
				codes = append(codes, row.Code)
			}
			check.Equal(t, "whether the formula gives a shard its tables", slices.Contains(output[[]bool](t, w, "own"), false), false)
		}
		check.Equal(t, "the tables of all shards", slices.Sorted(slices.Values(owned)), slices.Sorted(maps.Keys(wantRows)))
		check.Equal(t, "the rows of all errors files", codes, []string{"bad_table_name", "unmatched_path"})
		check.Equal(t, "the skipped files", skipped, 2)
		check.Equal(t, "rows", rowCounts(t, catalog, "default"), wantRows)
	}
	run(runners[:2])

	// Most tables move, some to a runner that has a state and some to one that has none.
	putInEach("c.parquet", ids(4))
	run(runners)
}

func TestTheDataSourcesTakeAShard(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()
	lake, catalog := laketest.S3Lake(t), ownCatalog(t)
	lake.Put(t, laketest.Files{"orders/a.parquet": ids(1), "users/a.parquet": ids(1)})
	w := asShard(example(t, catalog, "sharding/main.tf").With("TF_VAR_lake="+lake.URL), 1, 2)
	var blocks string
	for _, kind := range []string{"report", "audit"} {
		blocks += fmt.Sprintf(`data "iceberg_registration_%s" "lake" {
		  path_pattern = %[2]s.path_pattern
		  table        = %[2]s.table
		  shard        = %[2]s.shard
		}
		`, kind, shardedLake)
	}
	w.Write("data.tf", blocks+`output "seen" {
	  value = concat(distinct(data.iceberg_registration_report.lake.rows[*].table), keys(data.iceberg_registration_audit.lake.tables), [tostring(data.iceberg_registration_audit.lake.passed)])
	}`)
	w.Apply().OK()
	check.Equal(t, "the tables of the report and the audit, and its verdict", output[[]string](t, w, "seen"), []string{"default.orders", "default.orders", "true"})
}
