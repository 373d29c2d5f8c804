package faulttest

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// rivalWriter appends a row and adds a column, each until it is acknowledged.
const rivalWriter = `
from pyiceberg.types import StringType
def persist(change):
    for attempt in range(100):
        try:
            return change(catalog.load_table(table.name()))
        except Exception:
            if attempt == 99:
                raise
persist(lambda t: t.append(pa.table({"id": [args[0]]})))
persist(lambda t: t.update_schema().add_column(f"rival_{args[0]}", StringType()).commit())`

func TestFourAppliesBesideAnotherEngineAddEachFileOnce(t *testing.T) {
	t.Parallel()
	for name, on := range map[string]laketest.Backend{"REST": laketest.RESTAndS3, "SQLite": laketest.SQLiteAndDisk} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := on.Open(t)
			s.PutRows("shared/0")
			runners := make([]*laketest.Workdir, 4)
			for i := range runners {
				runners[i] = newClient(t, s).Workdir()
				runners[i].Apply().OK()
			}
			// Each plan has the files of the one before, and more. All four want to create the table "new".
			for i, w := range runners {
				s.PutRows(fmt.Sprint("new/", i))
				s.Put(files{fmt.Sprint("shared/", i+1): laketest.Parquet(fmt.Sprintf("id long, c%d long", i), laketest.Row{s.NextID(), i})})
				w.Plan().OK()
			}

			results, done := make([]laketest.Result, len(runners)), make(chan struct{})
			var applies sync.WaitGroup
			for i, w := range runners {
				applies.Go(func() { results[i] = w.ApplyPlan() })
			}
			go func() {
				applies.Wait()
				close(done)
			}()
			var rivalRows []laketest.Record
			for id, racing := 1000, true; racing; id++ {
				s.Python("shared", rivalWriter, id)
				rivalRows = append(rivalRows, laketest.Record{"id": id})
				select {
				case <-done:
					racing = false
				default:
					racing = len(rivalRows) < 30
				}
			}
			<-done
			for _, result := range results {
				result.OK()
			}

			s.HoldsAll("new")
			shared, want := s.Read("shared"), slices.Clone(rivalRows)
			for _, path := range s.PathsOf("shared") {
				want = append(want, s.Files[path].Records...)
			}
			check.Equal(t, "the rows", laketest.Canonical(shared.Rows), laketest.Canonical(want))
			for _, row := range rivalRows {
				check.Contains(t, shared.Columns, fmt.Sprint("rival_", row["id"], " string"))
			}
		})
	}
}
