package stacktest

import (
	"fmt"
	"path/filepath"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestMain(m *testing.M) { laketest.Main(m) }

type (
	files      = laketest.Files
	row        = laketest.Row
	properties = map[string]string
)

// order returns a file with one row, which no file with another id has.
func order(id int) laketest.File {
	return laketest.Parquet("id long, item string", row{id, fmt.Sprint("item ", id)})
}

// siteWith starts a parallel test on a site with these files.
func siteWith(t *testing.T, on laketest.Backend, content files) *laketest.Site {
	laketest.Acceptance(t)
	t.Parallel()
	s := on.Open(t)
	s.Put(content)
	return s
}

// oneOrder is the least that a lake can hold.
func oneOrder() files { return files{"orders/a.parquet": order(1)} }

func tempFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	check.NoError(t, laketest.Raw(content).Save(path))
	return path
}
