package acceptance

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestShardsRegisterEveryFileOnce(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()
	// "orders_eu" begins like a listed name, and is not in the list itself.
	listed, unlisted := []string{"clicks", "customers", "events", "orders", "payments", "users"}, []string{"orders_eu", "zones"}
	files, wantRows := laketest.Files{"stray.parquet": ids(0)}, map[string]int{}
	for _, table := range slices.Concat(listed, unlisted) {
		files[table+"/a.parquet"] = ids(1)
		files[table+"/deep/b.parquet"] = ids(2, 3)
		wantRows["default."+table] = 3
	}
	lake, catalog := laketest.S3Lake(t), ownCatalog(t)
	lake.Put(t, files)
	list, err := json.Marshal(listed)
	check.NoError(t, err)

	// All plan before any applies, as runners do, so no shard can lean on another's commits.
	const shards = 3
	var runners []*laketest.Workdir
	var owned []string
	var warnings string
	for shard := range shards {
		w := example(t, catalog, "sharding/main.tf")
		w.With("TF_VAR_lake="+lake.URL, "TF_VAR_tables="+string(list), fmt.Sprint("TF_VAR_shards=", shards), fmt.Sprint("TF_VAR_shard=", shard))
		warnings += w.Plan().OK().Warnings()
		plan, before := w.PlanText(), len(owned)
		for name := range wantRows {
			for range strings.Count(plan, fmt.Sprintf("+ %q", name)) {
				owned = append(owned, name)
			}
		}
		if len(owned) == before {
			t.Errorf("shard %d has no table:\n%s", shard, plan)
		}
		runners = append(runners, w)
	}
	check.Equal(t, "the tables of all plans", slices.Sorted(slices.Values(owned)), slices.Sorted(maps.Keys(wantRows)))
	check.Mentions(t, "the warnings", warnings, "stray.parquet")

	results := make([]laketest.Result, shards)
	var applies sync.WaitGroup
	for shard, w := range runners {
		applies.Go(func() { results[shard] = w.ApplyPlan() })
	}
	applies.Wait()
	for _, result := range results {
		result.OK()
	}
	check.Equal(t, "rows", rowCounts(t, catalog, "default"), wantRows)
	for _, w := range runners {
		w.Converged()
	}
}
