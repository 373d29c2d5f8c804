package faulttest

import (
	"fmt"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestMoreResourcesThanPostgreSQLHasConnectionsApplyInOneRun(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()
	const resources = 150
	s := laketest.NewSite(t, laketest.Postgres(t), laketest.DiskLake(t))
	var limit string
	s.Catalog.Python(t, `
with catalog.engine.connect() as connection:
    result = connection.exec_driver_sql("SHOW max_connections").scalar()`, &limit)
	check.Equal(t, "the server's max_connections", limit, "100")

	names := make([]string, resources)
	for i := range names {
		names[i] = fmt.Sprint("t", i)
		s.PutRows(names[i] + "/1")
	}
	w := laketest.NewWorkdir(t, s.Blocks(fmt.Sprintf(`
resource "iceberg_file_registration" "each" {
  for_each     = toset([for i in range(%d) : "t${i}"])
  path_pattern = "$LAKE/${each.key}/**"
  table        = "$NS.${each.key}"
}`, resources)))
	w.Apply().OK()
	s.HoldsAll(names...)
}
