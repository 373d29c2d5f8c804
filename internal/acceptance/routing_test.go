package acceptance

import (
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

func TestRouting(t *testing.T) {
	runAll(t, []scenario{{
		name:    "two captures name a nested namespace and a table",
		on:      []laketest.Backend{laketest.RESTAndS3, laketest.SQLiteAndDisk},
		pattern: "{domain}/{table}/*.parquet",
		table:   "$NS.{domain}.{table}",
		steps: []step{{
			put: files{
				"sales/orders/a.parquet":           ids(1),
				"sales/orders/b c+d.parquet":       ids(2),
				"sales/returns/a.parquet":          ids(3),
				"web/orders/a.parquet":             ids(4),
				"sales/orders/y=2024/deep.parquet": ids(5),
				"sales/orders/a.PARQUET.bak":       ids(6),
				"sales/orders.v2/a.parquet":        ids(7),
				"sales/old orders/a.parquet":       ids(8),
			},
			tables: map[string]want{
				"sales.orders":  {files: []string{"sales/orders/a.parquet", "sales/orders/b c+d.parquet"}},
				"sales.returns": {files: []string{"sales/returns/a.parquet"}},
				"web.orders":    {files: []string{"web/orders/a.parquet"}},
			},
			errors: map[string]string{
				"sales/orders/y=2024/deep.parquet": "unmatched_path",
				"sales/orders/a.PARQUET.bak":       "unmatched_path",
				"sales/orders.v2/a.parquet":        "bad_table_name",
				"sales/old orders/a.parquet":       "bad_table_name",
			},
		}},
	}, {
		name:    "a capture inside a file name takes the most that it can",
		on:      []laketest.Backend{laketest.SQLiteAndDisk},
		pattern: "*/{t}_?.parquet",
		table:   "$NS.raw_{t}",
		steps: []step{{
			put:    files{"eu/order_items_7.parquet": ids(1), "us/order_items_8.parquet": ids(2), "us/order_items_10.parquet": ids(3)},
			tables: map[string]want{"raw_order_items": {files: []string{"eu/order_items_7.parquet", "us/order_items_8.parquet"}}},
			errors: map[string]string{"us/order_items_10.parquet": "unmatched_path"},
		}},
	}, {
		name:      "a fixed table takes every file but the hidden, the excluded and the empty",
		on:        []laketest.Backend{laketest.RESTAndS3},
		pattern:   "**",
		table:     "$NS.all",
		arguments: `exclude = ["$LAKE/tmp/**"]`,
		steps: []step{{
			put: files{
				"a.parquet": ids(1), "x/y/000000_0": ids(2), "tmp/a.parquet": ids(3), "_temporary/0/a.parquet": ids(4),
				".a.parquet.crc": laketest.Raw("crc"), "x_$folder$": laketest.Raw(""), "empty.parquet": ids(),
			},
			tables:  map[string]want{"all": {files: []string{"a.parquet", "x/y/000000_0"}}},
			skipped: []string{"tmp/a.parquet", "_temporary/0/a.parquet", ".a.parquet.crc", "x_$folder$", "empty.parquet"},
		}},
	}, {
		name:   "a list of files stands in for the listing, and a path given twice counts once",
		on:     []laketest.Backend{laketest.RESTAndDisk},
		source: `files = ["$LAKE/a.parquet", "file://$LAKE/a.parquet", "$LAKE/x/b.parquet", "$LAKE/gone.parquet"]`,
		table:  "$NS.chosen",
		steps: []step{{
			put:       files{"a.parquet": ids(1), "x/b.parquet": ids(2)},
			meanwhile: func(t *testing.T, s *laketest.Site) { s.Lake.Put(t, files{"x/unnamed.parquet": ids(3)}) },
			tables:    map[string]want{"chosen": {files: []string{"a.parquet", "x/b.parquet"}}},
			errors:    map[string]string{"gone.parquet": "file_not_found"},
		}},
	}, {
		name:    "a pattern that matches nothing warns with the paths that it saw",
		on:      []laketest.Backend{laketest.SQLiteAndDisk},
		pattern: "{table}/*.parq",
		steps: []step{{
			put:      files{"orders/a.parquet": ids(1)},
			errors:   map[string]string{"orders/a.parquet": "unmatched_path"},
			warnings: []string{"path_pattern matches no file in $LAKE", "such as $LAKE/orders/a.parquet"},
		}},
	}, {
		name:    "a pattern that stops at the folders says how to go on",
		on:      []laketest.Backend{laketest.SQLiteAndDisk},
		pattern: "{table}",
		steps: []step{{
			put:      files{"orders/2024/a.parquet": ids(1)},
			errors:   map[string]string{"orders/2024/a.parquet": "unmatched_path"},
			warnings: []string{"does match the folder $LAKE/orders/. End it in /**"},
		}},
	}})
}
