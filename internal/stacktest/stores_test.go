package stacktest

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// storeSite returns a site with a SQLite catalog, whose lake and warehouse lie in these stores.
func storeSite(t *testing.T, lake, warehouse laketest.Store) *laketest.Site {
	s := laketest.SQLiteSite(t, lake(t, laketest.LakeBucket))
	s.MoveWarehouse(warehouse(t, laketest.WarehouseBucket))
	return s
}

func TestEveryStoreConforms(t *testing.T) {
	laketest.Acceptance(t)
	for name, c := range map[string]struct {
		lake, warehouse laketest.Store
	}{
		"local":                            {laketest.OnDisk, laketest.OnDisk},
		"S3 in two buckets":                {laketest.OnS3, laketest.OnS3},
		"GCS in two buckets":               {laketest.OnGCS, laketest.OnGCS},
		"Azure in two containers":          {laketest.OnAzure, laketest.OnAzure},
		"lake on GCS, warehouse on S3":     {laketest.OnGCS, laketest.OnS3},
		"lake on S3, warehouse on GCS":     {laketest.OnS3, laketest.OnGCS},
		"lake on Azure, warehouse on disk": {laketest.OnAzure, laketest.OnDisk},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := storeSite(t, c.lake, c.warehouse)
			s.Put(files{"orders/a.parquet": order(1), "orders/deep/er/b+c é.parquet": order(2), "wide/a.parquet": wide()})
			s.Lake.Put(t, files{"orders/_SUCCESS": laketest.Raw(""), "orders/empty.parquet": laketest.Raw(""), "orders/cut.parquet": laketest.Raw("PAR1")})
			// A neighbour whose name starts like the lake's.
			laketest.Lake{URL: s.Lake.URL + "-old"}.Put(t, files{"orders/a.parquet": order(99)})
			w := s.Workdir(laketest.ErrorsFile, laketest.AsOf).Logged()

			w.Apply().OK()
			s.Put(files{"orders/c.parquet": order(3)})
			w.KeepsSecrets(w.Apply().OK(), laketest.SecretKey, laketest.AzureKey, laketest.GCSToken)
			w.Converged()

			s.HoldsAll("orders", "wide")
			check.Contains(t, s.Describe("orders").MetadataLocation, s.Warehouse.URL)
			check.Equal(t, "the error rows", s.Codes(w.Errors()), properties{"orders/empty.parquet": "corrupt_file", "orders/cut.parquet": "corrupt_file"})

			s.Put(files{"orders/d.parquet": order(4)})
			applied := s.Workdir(`files = formatlist("$LAKE/orders/%s.parquet", ["d", "gone"])`).Apply().OK()
			check.Contains(t, applied.Warnings(), "file_not_found, 1 file", "gone.parquet")
			s.HoldsAll("orders")
		})
	}
}

// wide returns a file whose footer is longer than a first read of its tail.
func wide() laketest.File {
	var (
		columns []string
		values  row
	)
	for i := range 100 {
		columns = append(columns, fmt.Sprintf("c%d_%s long", i, strings.Repeat("x", 600)))
		values = append(values, i)
	}
	return laketest.Parquet(strings.Join(columns, ", "), values)
}

// Azurite has no hierarchical namespace, so the folder is written as such an account lists it.
func TestAFolderOnAzureIsNoEmptyFile(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()
	s := laketest.SQLiteSite(t, laketest.OnAzure(t, laketest.LakeBucket))
	s.Put(oneOrder())
	_, err := laketest.Azure(t).Client.UploadBuffer(t.Context(), laketest.LakeBucket, filepath.Base(s.Lake.URL)+"/orders", nil,
		&azblob.UploadBufferOptions{Metadata: map[string]*string{"hdi_isfolder": new("true")}})
	check.NoError(t, err)

	w := s.Workdir()
	w.Apply().OK()
	if state := w.State(laketest.Address); state.FileErrors != 0 || state.SkippedFiles != 1 {
		t.Errorf("state = %+v", state)
	}
}

func TestMissingBucketIsNamed(t *testing.T) {
	laketest.Acceptance(t)
	for name, open := range map[string]laketest.Store{"S3": laketest.OnS3, "GCS": laketest.OnGCS, "Azure": laketest.OnAzure} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := laketest.SQLiteSite(t, open(t, "misspelt"))
			w := s.Workdir()
			check.Contains(t, w.Plan().Failed().Errors(), s.Lake.URL, "not found", "Check the bucket")
		})
	}
}
