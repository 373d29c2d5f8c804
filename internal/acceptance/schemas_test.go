package acceptance

import (
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

// Each table is a case of its own: tables do not affect each other, and Terraform is what takes time.
func TestSchemasFoldIntoExistingTables(t *testing.T) {
	runAll(t, []scenario{{
		name: "by default columns are added, relaxed and promoted",
		on:   []laketest.Backend{laketest.RESTAndS3, laketest.SQLiteAndDisk},
		existing: map[string]string{
			"null_free": "id long!", "narrower": "id long", "with_null": "id long!", "lacking": "id long!, v string",
			"wider": "id int, x float, p decimal(9,2)", "nested": "id long, at struct<city string>", "two_widths": "id long",
			"other_scale": "p decimal(9,2)", "other_case": "name string", "other_zone": "ts timestamp",
		},
		steps: []step{{
			put: files{
				"null_free/a": ids(1, 2),
				"narrower/a":  parquet("id int", row{-1}, row{7}),
				"with_null/a": parquet("id long", row{1}, row{nil}),
				"lacking/a":   parquet("v string", row{"x"}),
				"wider/a":     parquet("id long, x double, p decimal(12,2)", row{1 << 40, 0.25, "1234567890.12"}),
				"nested/a": parquet("id long, at struct<city string, zip int!>, tags list<string>, attrs map<string,long>",
					row{1, record{"city": "Oslo", "zip": 150}, []any{"a", "b"}, record{"k": 1}}),
				"two_widths/a":  parquet("x int", row{1}),
				"two_widths/b":  parquet("x int", row{2}),
				"two_widths/c":  parquet("x long", row{3}),
				"other_scale/a": parquet("p decimal(12,3)", row{"1.000"}),
				"other_case/a":  parquet("Name string", row{"x"}),
				"other_zone/a":  parquet("ts timestamptz", row{"2024-01-15T09:00:00"}),
			},
			tables: map[string]want{
				"null_free":   {files: []string{"null_free/a"}, columns: "id long!"},
				"narrower":    {files: []string{"narrower/a"}, columns: "id long", filters: map[string]int{"id < 0": 1, "id = 7": 1}},
				"with_null":   {files: []string{"with_null/a"}, columns: "id long", filters: map[string]int{"id IS NULL": 1}},
				"lacking":     {files: []string{"lacking/a"}, columns: "id long, v string"},
				"wider":       {files: []string{"wider/a"}, columns: "id long, x double, p decimal(12,2)"},
				"nested":      {files: []string{"nested/a"}, columns: "id long, at struct<city string, zip int>, tags list<string>, attrs map<string,long>"},
				"two_widths":  {files: []string{"two_widths/a", "two_widths/b", "two_widths/c"}, columns: "id long, x long"},
				"other_scale": refused(`column "p" is decimal(12,3), but decimal(9,2) in the table`),
				"other_case":  refused(`column "Name" differs only in case`),
				"other_zone":  refused(`column "ts" is timestamptz, but timestamp in the table`),
			},
			errors: map[string]string{"other_scale/a": "schema_incompatible", "other_case/a": "schema_incompatible", "other_zone/a": "schema_incompatible"},
		}},
	}, {
		name:     "a change that schema_evolution does not allow refuses the table until it does",
		on:       []laketest.Backend{laketest.SQLiteAndDisk},
		existing: map[string]string{"covered": "id long, v string", "add": "id long", "relax": "id long!", "promote": "id int"},
		steps: []step{{
			arguments: `schema_evolution = []
				overrides = { "$NS.promote" = { schema_evolution = ["promote_types"] }, "$NS.typo" = { schema_evolution = [] } }`,
			put: files{"covered/a": ids(1), "add/a": parquet("id long, v string", row{1, "x"}), "relax/a": parquet("id long", row{nil}), "promote/a": ids(1)},
			tables: map[string]want{
				"covered": {files: []string{"covered/a"}},
				"add":     refused(`"v"`, "add_columns"),
				"relax":   refused(`"id"`, "relax_columns"),
				"promote": {files: []string{"promote/a"}, columns: "id long"},
			},
			errors:   map[string]string{"add/a": "schema_incompatible", "relax/a": "schema_incompatible"},
			warnings: []string{"$NS.typo"},
		}, {
			arguments: `schema_evolution = ["add_columns", "relax_columns"]`,
			changed:   []string{"add", "relax"},
			tables: map[string]want{
				"covered": {files: []string{"covered/a"}},
				"add":     {files: []string{"add/a"}, columns: "id long, v string"},
				"relax":   {files: []string{"relax/a"}, columns: "id long"},
				"promote": {files: []string{"promote/a"}},
			},
		}},
	}, {
		name:     "of two clashing schemas the rarer is blamed, and skip_files leaves out only that",
		on:       []laketest.Backend{laketest.RESTAndDisk},
		existing: map[string]string{"t": "id long"},
		steps: []step{{
			put:    files{"t/a": parquet("x string", row{"1"}), "t/b": parquet("x int", row{2}), "t/c": parquet("x int", row{3})},
			tables: map[string]want{"t": refused(`column "x" is string, but int in`, "$LAKE/t/a", "skip_files")},
			errors: map[string]string{"t/a": "schema_incompatible", "t/b": "table_refused", "t/c": "table_refused"},
		}, {
			arguments: `on_incompatible_schema = "skip_files"`,
			tables:    map[string]want{"t": {files: []string{"t/b", "t/c"}, columns: "id long, x int", report: []string{`column "x" is string, but int in another file schema`}}},
			errors:    map[string]string{"t/a": "schema_incompatible"},
		}},
	}, {
		name:      "a required column drops the files that break it, and one that names nothing refuses its table",
		on:        []laketest.Backend{laketest.SQLiteAndDisk},
		existing:  map[string]string{"old": "id long!", "loose": "id long"},
		arguments: `required_columns = ["id"]`,
		steps: []step{{
			put: files{
				"old/a": ids(1), "old/null": parquet("id long", row{2}, row{nil}),
				"loose/a": ids(1),
				"new/a":   parquet("v int!, id long", row{1, 1}), "new/absent": parquet("v int, extra string", row{2, "x"}),
				"typo/a": parquet("idd long", row{1}),
			},
			tables: map[string]want{
				"old":   {files: []string{"old/a"}, columns: "id long!"},
				"loose": {files: []string{"loose/a"}, columns: "id long"},
				"new":   {files: []string{"new/a"}, columns: "v int, id long!"},
				"typo":  refused(`required_columns names "id", which is in neither the table nor any of its files`),
			},
			errors: map[string]string{"old/null": "pin_violated", "new/absent": "pin_violated", "typo/a": "table_refused"},
		}},
	}, nameMappings()})
}

func nameMappings() scenario {
	const (
		property = "schema.name-mapping.default"
		healthy  = `[ {"field-id": 1, "names": ["amount", "amt"]} ]`
	)
	renamed := parquet("amt long", row{5})
	renamed.Records = []record{{"amount": 5}}
	repaired := []string{"repair the name mapping"}
	return scenario{
		name: "a healthy name mapping is used and kept, and any other is repaired",
		on:   []laketest.Backend{laketest.RESTAndS3},
		prepare: func(t *testing.T, s *laketest.Site) {
			s.Catalog.CreateTable(t, s.Table("healthy"), "amount long", map[string]string{property: healthy})
			s.Catalog.CreateTable(t, s.Table("partial"), "amount long, v string", map[string]string{property: healthy})
			s.Catalog.CreateTable(t, s.Table("garbled"), "id long", map[string]string{property: "[{"})
			s.Catalog.CreateTable(t, s.Table("swapped"), "id long, v long", nil)
		},
		steps: []step{{
			put: files{
				"healthy/a": renamed,
				"partial/a": renamed, "partial/b": parquet("amount long, v string", row{6, "x"}),
				"garbled/a": ids(1),
				"swapped/a": parquet("1:v long, 2:id long", row{1, 2}),
			},
			tables: map[string]want{
				"healthy": {files: []string{"healthy/a"}, columns: "amount long", properties: map[string]string{property: healthy}},
				"partial": {files: []string{"partial/a", "partial/b"}, columns: "amount long, v string", report: repaired},
				"garbled": {files: []string{"garbled/a"}, report: repaired},
				"swapped": refused(`column "v" has field id 1, which belongs to "id" in the table`, "$LAKE/swapped/a"),
			},
			errors: map[string]string{"swapped/a": "field_id_conflict"},
		}},
	}
}

func TestCreation(t *testing.T) {
	const stamped = "id long, ts timestamptz"
	runAll(t, []scenario{{
		name:     "partition fields, sort order, properties and format version apply to new tables alone",
		on:       []laketest.Backend{laketest.RESTAndS3, laketest.SQLiteAndDisk},
		existing: map[string]string{"old": stamped},
		arguments: `partition_fields = ["day(ts)"]
			sort_fields      = ["id desc"]
			table_properties = { owner = "ingest" }
			overrides = {
				"$NS.v1"  = { format_version = 1 }
				"$NS.v3"  = { format_version = 3 }
				"$NS.ids" = { partition_fields = [], sort_fields = [] }
			}`,
		steps: []step{{
			put: files{
				"new/a":     parquet(stamped, row{1, "2024-01-15T00:00:00"}, row{2, "2024-01-15T23:59:59"}),
				"new/b":     parquet(stamped, row{3, "1969-12-31T12:00:00"}),
				"new/spans": parquet(stamped, row{4, "2024-01-15T12:00:00"}, row{5, "2024-01-16T12:00:00"}),
				"old/a":     parquet(stamped, row{1, "2024-01-15T12:00:00"}, row{2, "2024-01-16T12:00:00"}),
				"v1/a":      parquet(stamped, row{1, "2024-01-15T12:00:00"}),
				"v3/a":      parquet(stamped, row{1, "2024-01-15T12:00:00"}),
				"ids/a":     parquet("7:id long, 9:v string", row{1, "x"}),
				"no_ts/a":   ids(1),
			},
			tables: map[string]want{
				"new": {
					files: []string{"new/a", "new/b"}, version: 2, properties: map[string]string{"owner": "ingest"},
					partitions: []string{"day(ts)"}, sortOrder: []string{"identity(id) desc nulls last"},
					filters: map[string]int{"ts < '1970-01-01T00:00:00+00:00'": 1, "ts > '2024-01-15T12:00:00+00:00'": 1},
				},
				"old":   {files: []string{"old/a"}, partitions: none, sortOrder: none, properties: map[string]string{"owner": ""}},
				"v1":    {files: []string{"v1/a"}, version: 1},
				"v3":    {files: []string{"v3/a"}, version: 3},
				"ids":   {files: []string{"ids/a"}, columns: "id long, v string", partitions: none},
				"no_ts": refused(`partition field "day(ts)" does not fit: there is no such column`, "partition_fields"),
			},
			errors:   map[string]string{"new/spans": "partition_spans", "no_ts/a": "table_refused"},
			warnings: []string{"$NS.old", "partition_fields"},
		}},
	}, {
		name:      "without create_namespaces a missing namespace refuses its tables",
		on:        []laketest.Backend{laketest.RESTAndDisk},
		arguments: "create_namespaces = false",
		steps: []step{{
			put:    files{"t/a": ids(1)},
			tables: map[string]want{"t": refused("namespace does not exist", "create_namespaces")},
			errors: map[string]string{"t/a": "table_refused"},
		}},
	}, {
		name:     "a file that cannot be read costs only itself, and a table of such files is never created",
		on:       []laketest.Backend{laketest.RESTAndS3},
		existing: map[string]string{"old": "id long"},
		steps: []step{{
			put: files{
				"mixed/good": ids(1), "mixed/cut": cutOff(ids(2)), "mixed/empty": laketest.Raw(""),
				"mixed/text.parquet": laketest.Raw("id\n1\n2\n3\n4\n5\n6\n"), "mixed/unsigned": parquet("id uint64", row{1}),
				"mixed/nanos": parquet("id long, ts timestamp_ns", row{1, "2024-01-15T09:00:00"}),
				"old/cut":     cutOff(ids(1)),
				"new/cut":     cutOff(ids(1)), "new/unsigned": parquet("id uint64", row{1}), "new/text": laketest.Raw("id\n1\n2\n3\n4\n5\n6\n"),
			},
			tables: map[string]want{
				"mixed": {files: []string{"mixed/good"}, columns: "id long", report: []string{"2 files (corrupt_file)", `column "ts" has nanosecond timestamps`}},
				"old":   {},
				"new":   {status: "not_created", report: []string{"the table is not created, since none of its files can go in"}},
			},
			errors: map[string]string{
				"mixed/cut": "corrupt_file", "mixed/empty": "corrupt_file", "mixed/text.parquet": "unknown_format",
				"mixed/unsigned": "unsupported_type", "mixed/nanos": "unsupported_type",
				"old/cut": "corrupt_file",
				"new/cut": "table_missing", "new/unsigned": "table_missing", "new/text": "unknown_format",
			},
			warnings: []string{"$LAKE/mixed/cut", "cut off", "$LAKE/mixed/text.parquet"},
		}},
	}})
}
