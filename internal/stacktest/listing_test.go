package stacktest

import (
	"fmt"
	"sync/atomic"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

// SeaweedFS puts "orders/" before "orders-eu/", and S3 puts it after.
func TestAListingOfSeveralPagesMissesNothingOnSeaweedFS(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()
	files := laketest.Files{}
	for folder, count := range map[string]int{"a": 1001, "orders": 3, "orders-eu": 3, "orders_us": 3, "z/deep": 3} {
		for n := range count {
			files[fmt.Sprintf("%s/part-%d", folder, n)] = laketest.Raw("")
		}
	}
	lake := laketest.S3Lake(t)
	lake.Put(t, files)
	bucket, err := store.New(laketest.S3(t).Properties(), 4).For(t.Context(), lake.URL)
	if err != nil {
		t.Fatal(err)
	}
	var listed atomic.Int64
	err = bucket.List(t.Context(), lake.URL+"/", store.ListOptions{}, func(b store.Batch) { listed.Add(int64(len(b.Objects))) })
	if err != nil || int(listed.Load()) != len(files) {
		t.Errorf("listed %d files of %d, with the error %v", listed.Load(), len(files), err)
	}
}
