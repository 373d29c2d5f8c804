package report

import (
	"fmt"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan/plantest"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

type (
	lake = laketest.Files
	row  = laketest.Row
)

// planOf plans against a table with these columns, or against none if that is "".
func planOf(t *testing.T, columns string, options config.Options, files lake) *plan.Plan {
	if columns == "" {
		return plantest.Make(t, nil, plantest.Options(options), plantest.Files(files))
	}
	return plantest.Make(t, plantest.Table(columns, nil), plantest.Options(options), plantest.Files(files))
}

func TestTheTextOfANewTableAndOfARefusedOne(t *testing.T) {
	files := lake{
		"n=1/a": laketest.IDs(1), "n=2/b": laketest.Parquet("id long, tags list<struct<k string>>", row{2, nil}), "n=2/c": laketest.Raw("some plain text here"),
	}
	created := planOf(t, "", config.Options{SortFields: []string{"id desc"}}, files)
	labels := strings.NewReplacer(created.Evidence.Schemas[0].Schema.Label(), "sAAAAAA", created.Evidence.Schemas[1].Schema.Label(), "sBBBBBB", created.Digest[:12], "SET")
	check.Equal(t, "the new table", labels.Replace(Text(created)), `schema      2 files  allowed  2 schemas: sAAAAAA (1 file), sBBBBBB (1 file)
create      2 files  allowed  partitioned by n, sorted by id desc nulls last, format version 2
  create optional id long
  create optional tags list<struct<k string>> (in 1 of 2 files)
  create optional n long (from folders)
unreadable  1 file   not allowed
  1 file (unknown_format): its first bytes are not those of Parquet, ORC or Avro
summary     3 files  allowed, would create table
  location: chosen by the catalog
  create namespace db if it is missing
  add 2 files, 2 rows (file set SET)
`)
	check.Equal(t, "the refused one", labels.Replace(Text(planOf(t, "id string", config.Options{}, files))), `schema sAAAAAA  1 file   not allowed
  column "id" is long, but string in the table
schema sBBBBBB  1 file   not allowed
  for the same reasons
unreadable      1 file   not allowed
  1 file (unknown_format): its first bytes are not those of Parquet, ORC or Avro
summary         3 files  not allowed
  the table is refused, since not all its files fit one schema
`)
}

// sparse has files that each bring 20 of the same 200 columns.
func sparse(files int, typ string) lake {
	all := lake{}
	for i := range files {
		columns, values := []string{"id long"}, row{1}
		for j := range 20 {
			columns, values = append(columns, fmt.Sprintf("c%03d %s", (i+j*(1+i/200))%200, typ)), append(values, nil)
		}
		all[fmt.Sprint(i)] = laketest.Parquet(strings.Join(columns, ", "), values)
	}
	return all
}

func TestAReportStaysShortWhileTheRowsKeepEverySchema(t *testing.T) {
	files := sparse(1000, "string")
	for name, c := range map[string]struct {
		plan *plan.Plan
		says []string
	}{
		"a new table":       {planOf(t, "", config.Options{}, files), []string{"1000 schemas", "create 181 more columns"}},
		"an existing table": {planOf(t, "id int", config.Options{}, files), []string{"\n  promote id int to long\n  add optional c000 string\n", "add 181 more columns"}},
		"a refused table":   {planOf(t, "id long", config.Options{SchemaEvolution: []string{}}, files), []string{"997 schemas", "schema_evolution lacks add_columns"}},
	} {
		text, rows := Text(c.plan), Rows(c.plan)
		check.Mentions(t, name, text, c.says...)
		if lines := strings.Count(text, "\n"); lines > 30 || len(text) > 3000 || len(rows) < len(files) || strings.Count(text, "c001") > 1 {
			t.Errorf("%s: %d rows give\n%s", name, len(rows), text)
		}
	}
}

func TestTheTextNamesWhyFilesStayOut(t *testing.T) {
	nanos := laketest.Parquet("at timestamp_ns", row{nil})
	missing := planOf(t, "", config.Options{}, lake{"a": nanos, "b": nanos})
	const cause = `2 files (unsupported_type): in the first, column "at" has nanosecond timestamps, which format version 2 cannot hold`
	check.Contains(t, Text(missing), cause, "the table is not created")
	check.Contains(t, Rows(missing)[0].Reason, cause)

	partly := planOf(t, "", config.Options{RequiredColumns: []string{"id"}}, lake{"id=1/a": laketest.IDs(1), "id=1/b": laketest.IDs(2), "id=1/c": laketest.Parquet("id long", row{nil})})
	causes := []string{`1 file rejected (partition_mismatch): its folder says that "id" is 1`, `1 file rejected (pin_violated): the required column "id" holds nulls`}
	check.Contains(t, Text(partly), causes...)
	check.Contains(t, Rows(partly)[2].Reason, causes...)
}
