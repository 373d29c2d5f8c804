package acceptance

import (
	"maps"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

func TestMainJob(t *testing.T) {
	runAll(t, []scenario{mainJob(laketest.RESTAndS3, laketest.RESTAllOnDisk, laketest.SQLiteAndDisk)})
}

func TestMainJobWithNothingConfigured(t *testing.T) {
	laketest.Acceptance(t)
	sc := mainJob()
	sc.steps[0].warnings = append(sc.steps[0].warnings, "iceberg-catalog")
	// The working directory is the whole process's, so this test cannot be parallel.
	home := laketest.DiskLake(t).URL
	t.Chdir(home)
	run(t, sc, laketest.EmbeddedSite(t, home, laketest.DiskLake(t)))
}

// mixedLake has a plain table, one whose schema grew, a partitioned one with a broken file, one that must
// be refused, one with nothing readable, a stray file and a marker.
func mixedLake() files {
	return files{
		"customers/part-0.parquet":             parquet("id long!, name string", row{1, "north"}, row{2, nil}),
		"customers/_SUCCESS":                   laketest.Raw(""),
		"orders/part-0.parquet":                parquet("id long, amount decimal(9,2)", row{1, "9.99"}, row{2, "-0.50"}),
		"orders/part-1.parquet":                parquet("id long, amount decimal(9,2)", row{3, "120.00"}),
		"orders/part-2.parquet":                parquet("id long, amount decimal(9,2), coupon string", row{4, "5.00", "WINTER"}),
		"events/day=2024-01-15/part-0.parquet": parquet("id long, kind string", row{1, "view"}, row{2, "click"}),
		"events/day=2024-01-16/part-0.parquet": parquet("id long, kind string", row{3, "view"}),
		"events/day=2024-01-16/part-1.parquet": cutOff(parquet("id long, kind string", row{4, "view"})),
		"payments/part-0.parquet":              parquet("id long, amount long", row{1, 100}),
		"payments/part-1.parquet":              parquet("id long, amount long", row{2, 250}),
		"payments/part-2.parquet":              parquet("id long, amount string", row{3, "3.50"}),
		"scans/part-0.parquet":                 cutOff(ids(1)),
		"stray.parquet":                        ids(1),
	}
}

func mainJob(on ...laketest.Backend) scenario {
	first := step{
		name: "the good tables are created, and every other file is an error row",
		put:  mixedLake(),
		tables: map[string]want{
			"customers": {files: []string{"customers/part-0.parquet"}, columns: "id long, name string", version: 2},
			"orders": {
				files:   []string{"orders/part-0.parquet", "orders/part-1.parquet", "orders/part-2.parquet"},
				columns: "id long, amount decimal(9,2), coupon string",
				report:  []string{"2 schemas: s340b5c (2 files), se44241 (1 file)", "coupon string (in 1 of 3 files)"},
				filters: map[string]int{"id >= 3": 2, "amount < 0.00": 1, "coupon IS NULL": 3},
			},
			"events": {
				files:      []string{"events/day=2024-01-15/part-0.parquet", "events/day=2024-01-16/part-0.parquet"},
				columns:    "id long, kind string, day date",
				partitions: []string{"identity(day)"},
				report:     []string{"1 file (corrupt_file): it begins as Parquet but has no footer"},
				filters:    map[string]int{"day = '2024-01-15'": 2},
			},
			"payments": refused(`column "amount" is string, but long in`, "$LAKE/payments/part-2.parquet"),
			"scans":    {status: "not_created"},
		},
		errors: map[string]string{
			"events/day=2024-01-16/part-1.parquet": "corrupt_file",
			"payments/part-0.parquet":              "table_refused",
			"payments/part-1.parquet":              "table_refused",
			"payments/part-2.parquet":              "schema_incompatible",
			"scans/part-0.parquet":                 "table_missing",
			"stray.parquet":                        "unmatched_path",
		},
		skipped:  []string{"customers/_SUCCESS"},
		warnings: []string{"$LAKE/stray.parquet"},
	}

	second := first.then("a new file shows only its own table")
	second.put = files{"customers/part-1.parquet": parquet("id long!, name string, since date", row{3, "south", "2020-02-29"})}
	second.changed = []string{"customers"}
	second.tables["customers"] = want{
		files:   []string{"customers/part-0.parquet", "customers/part-1.parquet"},
		columns: "id long, name string, since date",
		report:  []string{"add optional since date", "1 already registered"},
	}

	third := second.then("with the state deleted nothing is added twice, and a mended table gets in")
	third.loseState = true
	third.put = files{"payments/part-2.parquet": parquet("id long, amount long", row{3, 350})}
	third.tables["payments"] = want{files: []string{"payments/part-0.parquet", "payments/part-1.parquet", "payments/part-2.parquet"}}
	for _, file := range third.tables["payments"].files {
		delete(third.errors, file)
	}
	for name, w := range third.tables {
		w.report = nil
		third.tables[name] = w
	}
	return scenario{name: "a lake becomes many tables", on: on, steps: []step{first, second, third}}
}

// then returns a step that changes nothing and expects the same.
func (st step) then(name string) step {
	return step{name: name, arguments: st.arguments, tables: maps.Clone(st.tables), errors: maps.Clone(st.errors), skipped: st.skipped}
}
