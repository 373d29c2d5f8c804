package faulttest

import (
	"context"
	"net/url"
	"testing"

	icebergio "github.com/apache/iceberg-go/io"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func init() {
	icebergio.Register("panicking", func(context.Context, *url.URL, map[string]string) (icebergio.IO, error) { panic("a library gave up") })
}

func TestAPanicRefusesOneTable(t *testing.T) {
	c := pendingAppend(t, laketest.SQLiteAndDisk)
	c.Catalog.Python(t, `
with catalog.engine.begin() as db:
    db.exec_driver_sql("UPDATE iceberg_tables SET metadata_location = 'panicking://a/metadata.json'")`, nil)
	d := c.plan()
	check.Contains(t, d.tables[c.Table("a")].refusal, "panic", "a library gave up")
	check.Equal(t, "the error rows", c.codes(d), []string{"a/1 table_refused", "a/2 table_refused"})
	check.Equal(t, "the failures", c.apply(d), nil)
	c.HoldsAll("b")
}
