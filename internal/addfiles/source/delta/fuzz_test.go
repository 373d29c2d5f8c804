package delta

import (
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
)

var fuzzed = []line{
	features("columnMapping", "deletionVectors"), partitionedBy("timestamp"),
	add("k=1/a%20b").in("k", new("2024-01-02T03:04:05Z")).deleting(2), add("s3a://b/t/c").in("k", nil), remove("d"),
}

// readsOrRefuses fails unless a log gives a refusal that is not for a panic, or a list that the later stages can rely on.
func readsOrRefuses(t *testing.T, path string, content []byte) {
	l := newLake(t)
	l.Store.Put(path, content, timeOf(0))
	table := l.read(latest)
	if table.Refusal != nil {
		if strings.Contains(table.Refusal.Cause, "caused a panic") {
			t.Fatal(table.Refusal.Cause)
		}
		return
	}
	last := ""
	spilltest.Map(t, table.Files, func(f source.File) bool {
		if f.Path <= last || !strings.Contains(f.Path, "://") || f.Size < 0 || len(f.Partition.Values()) != len(table.Declared().Partitioning) {
			t.Fatalf("after %q comes %+v", last, f)
		}
		last = f.Path
		return true
	})
}

func FuzzCommit(f *testing.F) {
	f.Add(asJSON(fuzzed...))
	f.Add(asJSON(features("columnMapping"), mapping("id", mapped("a", `{"type":"array","elementType":"long"}`, 1, "")), add("a")))
	f.Fuzz(func(t *testing.T, content []byte) { readsOrRefuses(t, inLog(0, "json"), content) })
}

func FuzzCheckpoint(f *testing.F) {
	f.Add(asParquet(f, fuzzed...))
	f.Fuzz(func(t *testing.T, content []byte) { readsOrRefuses(t, inLog(3, "checkpoint.parquet"), content) })
}
