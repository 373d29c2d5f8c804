package catalog_test

import (
	"os"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog/catalogtest"
)

func TestTheCatalogsOnDiskKeepTheContract(t *testing.T) {
	for name, config := range map[string]catalog.Config{
		"SQLite": {},
		"Hadoop": {Type: catalog.Hadoop, Warehouse: "."},
	} {
		t.Run(name, func(t *testing.T) {
			catalogtest.Run(t, func(t *testing.T) catalogtest.Site {
				config.WorkDir = t.TempDir()
				return catalogtest.Site{Connector: catalogtest.Connect(t, config), Namespace: "db"}
			})
		})
	}
}

func TestReadingAnEmbeddedCatalogThatDoesNotExistCreatesNothing(t *testing.T) {
	dir := t.TempDir()
	opened, err := catalogtest.Connect(t, catalog.Config{WorkDir: dir}).Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	if loaded, err := opened.Load(t.Context(), "db.orders"); loaded != nil || err != nil {
		t.Errorf("loading gave a table, or the error %v", err)
	}
	if entries, err := os.ReadDir(dir); len(entries) > 0 || err != nil {
		t.Errorf("the folder holds %v, with the error %v", entries, err)
	}
}
