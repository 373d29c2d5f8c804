package streaming

import (
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
)

func FuzzBatch(f *testing.F) {
	f.Add(batchOf("s3a://b/t/k=a%2520b/c", "s3://b/t/d"))
	f.Add(batchOf("file:///old/k=1/moved", "s3://b/t/../x"))
	f.Fuzz(func(t *testing.T, content string) {
		s := memstore.New()
		s.Put(root+"k=1/moved", []byte("x"), timeOf(0))
		put(s, "0", content)
		table, last := read(t, s, asOf(timeOf(0))), ""
		if strings.Contains(describe(t, table), "caused a panic") {
			t.Fatal(table.Refusal.Cause)
		}
		for _, file := range spilltest.All(t, table.Files) {
			if file.Path <= last || !strings.HasPrefix(file.Path, root) || strings.Contains(file.Path, "/../") {
				t.Fatalf("after %q comes %+v", last, file)
			}
			last = file.Path
		}
	})
}
