package stacktest

import (
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/storetest"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestObjectStoresKeepTheContract(t *testing.T) {
	laketest.Acceptance(t)
	noPercent := map[string]string{"Azure": "a known fault: gocloud rewrites % in a blob's name before it reads, so the file is not found"}
	for name, newLake := range map[string]laketest.Store{"S3": laketest.OnS3, "GCS": laketest.OnGCS, "Azure": laketest.OnAzure} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			storetest.Run(t, func(t *testing.T) storetest.Lake {
				lake := newLake(t, laketest.LakeBucket)
				// The stores take their properties as a catalog's address spells them.
				resolved, err := catalog.Config{Properties: lake.Properties(t)}.Resolve()
				check.NoError(t, err)
				folder := lake.Location("")
				put := func(location string, data []byte) {
					lake.Put(t, laketest.Files{strings.TrimPrefix(location, folder): {Data: data}})
				}
				return storetest.Lake{Opener: store.New(resolved.Properties, 4), Folder: folder, Put: put, NoPercent: noPercent[name]}
			})
		})
	}
}
