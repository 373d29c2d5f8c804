package plan_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan/plantest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

func skipping(o plan.Options) plan.Options {
	o.SkipIncompatible = true
	return o
}

func partitionedBy(fields ...string) plan.Options {
	return plantest.Options(config.Options{PartitionFields: append([]string{}, fields...)})
}

func mappedAs(mapping string) iceberg.Properties {
	return iceberg.Properties{table.DefaultNameMappingKey: mapping}
}

type planCase struct {
	base    table.Metadata
	options plan.Options
	files   lake
	want    string
}

func runCases(t *testing.T, cases map[string]planCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if p := planFor(t, c.base, c.options, c.files); outcome(t, p) != c.want {
				t.Errorf("\n got %s\nwant %s\n%s", outcome(t, p), c.want, report.Text(p))
			}
		})
	}
}

func TestTheFold(t *testing.T) {
	none, all := allowing(""), allowing("all")
	id, nullID := parquet("id long", row{1}), parquet("id long", row{nil})
	xInt, xString := parquet("x int", row{1}), parquet("x string", row{"a"})
	const refused = "refused; a schema_incompatible"
	runCases(t, map[string]planCase{
		"a null count of 0 spares a relaxation": {tableWith("id long!", nil), none, lake{"a": id}, "registered"},
		"a null needs relax":                    {tableWith("id long!", nil), allowing("relax"), lake{"a": nullID}, "registered; relax id to optional"},
		"and is refused without it":             {tableWith("id long!", nil), none, lake{"a": nullID}, refused},
		"lacking a required column needs relax": {tableWith("id long!, x int", nil), allowing("add"), lake{"a": xInt}, refused},
		"a narrower type needs no option":       {tableWith("x long", nil), none, lake{"a": xInt}, "registered"},
		"a wider one is a promotion":            {tableWith("id int", nil), allowing("promote"), lake{"a": id}, "registered; promote id int to long"},
		"another scale is a conflict":           {tableWith("p decimal(9,2)", nil), all, lake{"a": parquet("p decimal(12,3)", row{"1.000"})}, refused},
		"a new subtree is optional throughout": {tableWith("id long", nil), allowing("add"),
			lake{"a": parquet("a struct<z int!>!", row{laketest.Record{"z": 1}})}, "registered; add optional a struct<z int>"},
		"a map's key cannot widen": {tableWith("m map<int,long>", nil), all, lake{"a": parquet("m map<long,long>", row{nil})}, refused},
		"the smaller schema takes the blame": {tableWith("id long", nil), all, lake{"a": xString, "b": xInt, "c": xInt},
			"refused; a schema_incompatible; b table_refused; c table_refused"},
		"and alone when files are skipped": {tableWith("id long", nil), skipping(all), lake{"a": xString, "b": xInt, "c": xInt},
			"registered; add optional x int; a schema_incompatible"},
		"a skipped schema's files are judged on their own counts": {tableWith("id long!", nil), skipping(none), lake{"a": nullID, "b": id},
			"registered; a schema_incompatible"},
		"a column added in this run widens freely": {tableWith("id long", nil), allowing("add"),
			lake{"a": xInt, "b": xInt, "c": parquet("x long", row{1})}, "registered; add optional x long"},
		"a name in another case conflicts":     {tableWith("X int", nil), all, lake{"a": xInt}, refused},
		"a dot is part of a name":              {tableWith("id long", nil), all, lake{"a": parquet("a.b int", row{1})}, "registered; add optional a.b int"},
		"unless it reads as a nested path":     {tableWith("a struct<b int>", nil), all, lake{"a": parquet("a.b int", row{1})}, refused},
		"a required column drops the one file": {tableWith("id long!", nil), allowing("all", "id"), lake{"a": id, "b": nullID, "c": xInt}, "registered; b pin_violated; c pin_violated"},
		"an old name finds its column": {tableWith("amount int", mappedAs(`[{"field-id":1,"names":["amount","x"]}]`)), none,
			lake{"a": xInt}, "registered"},
		"two names of one column conflict": {tableWith("amount int", mappedAs(`[{"field-id":1,"names":["amount","x"]}]`)), all,
			lake{"a": parquet("amount int, x int", row{1, 2})}, refused},
		"swapped ids conflict":           {tableWith("id long, v long", nil), all, lake{"a": parquet("1:v long, 2:id long", row{1, 2})}, "refused; a field_id_conflict"},
		"some ids are worse than none":   {nil, all, lake{"a": parquet("1:id long, v long", row{1, 2})}, "refused; a field_id_conflict"},
		"a new column keeps a higher id": {tableWith("id long", nil), all, lake{"a": parquet("1:id long, 9:v long", row{1, 2})}, "registered; add optional v long"},
		"creation keeps file order and makes only required_columns required": {nil, allowing("", "a"),
			lake{"a": parquet("a string, c date", row{"x", "2024-01-01"}), "b": parquet("b int!, a string", row{1, "x"}), "c": parquet("b int!, a string", row{1, "x"})},
			"registered; b int, a string!, c date"},
		"a required column that names nothing refuses": {nil, allowing("", "idd"), lake{"a": id}, "refused; a table_refused"},
		"or only warns when files are skipped":         {nil, skipping(allowing("", "idd")), lake{"a": id}, "registered; id long"},
		"a table without a verdict is released": {nil, all, lake{"a": laketest.Raw("PAR1 and no more of it"), "b": laketest.Raw("some plain text here")},
			"not_created; a table_missing; b unknown_format"},
	})
}

func TestPartitions(t *testing.T) {
	all, id := allowing("all"), parquet("id long", row{1})
	ids := func(values ...any) laketest.File {
		var rows []row
		for _, v := range values {
			rows = append(rows, row{v})
		}
		return parquet("id long", rows...)
	}
	runCases(t, map[string]planCase{
		"folders give columns, typed by all their values": {nil, all,
			lake{"n=7/d=2024-01-15/z=007/a": id, "n=__HIVE_DEFAULT_PARTITION__/d=1969-12-31/z=7/a": id}, "registered; id long, n long, d date, z string; n; d; z"},
		"an empty list of fields turns that off": {nil, partitionedBy(), lake{"n=7/a": id}, "registered; id long"},
		"a rejected file never shapes the table": {nil, all, lake{"a": id, "k=1/k=2/b": parquet("v string", row{"x"})},
			"registered; id long; k=1/k=2/b partition_folder_invalid"},
		"a file beside the folders has no partition": {nil, all, lake{"a": id, "n=1/b": id}, "registered; id long, n long; n; a partition_unknown"},
		"but a few folders do not shut most files out": {nil, all, lake{"a": id, "b": id, "backup=1/c": id},
			"refused; a table_refused; b table_refused; backup=1/c table_refused"},
		"a folder's value is not left to read as null": {nil, partitionedBy(), lake{"n=1/a": parquet("id long, n long", row{1, 1}), "n=2/b": id},
			"registered; id long, n long; n=2/b partition_mismatch"},
		"nor is a partition whose folder does not count": {tableWith("id long, n int", nil, "n"), plantest.Options(config.Options{HivePartitioning: new(false)}), lake{"a": id, "n=1/b": id},
			"registered; n=1/b partition_unknown"},
		"the data may contradict a folder": {nil, all, lake{"id=1/a": id, "id=2/b": id, "id=1/c": ids(1, nil), "id=x/d": id},
			"registered; id long; id; id=1/c partition_mismatch; id=2/b partition_mismatch; id=x/d partition_folder_invalid"},
		"statistics must prove one partition": {nil, partitionedBy("truncate(id, 10)"), lake{"a": ids(1, 9), "b": ids(9, 10), "c": ids(1, nil), "d": ids(nil)},
			"registered; id long; truncate(id, 10); b partition_spans; c partition_spans"},
		"two ends in one bucket prove nothing": {nil, partitionedBy("bucket(id, 1)"), lake{"a": ids(1, 1), "b": ids(1, 2)},
			"registered; id long; bucket(id, 1); b partition_unknown"},
		"a field that does not fit refuses": {nil, partitionedBy("day(id)"), lake{"a": id}, "refused; a table_refused"},
		"a folder fills a required column":  {tableWith("id long, n int!", nil, "n"), allowing(""), lake{"n=1/a": id}, "registered"},
		"a null folder relaxes it": {tableWith("id long, n int!", nil, "n"), all, lake{"n=__HIVE_DEFAULT_PARTITION__/a": id},
			"registered; relax n to optional"},
		"a folder satisfies required_columns": {nil, allowing("", "n"), lake{"n=1/a": id, "n=__HIVE_DEFAULT_PARTITION__/b": id},
			"registered; id long, n long!; n; n=__HIVE_DEFAULT_PARTITION__/b pin_violated"},
	})
}

func TestAnUnhealthyMappingIsRepairedAndKeepsOldNames(t *testing.T) {
	base := tableWith("id long, v string", mappedAs(`[{"field-id":1,"names":["key","v"]},{"field-id":7,"names":["gone"]}]`))
	p := planFor(t, base, allowing(""), lake{"a": laketest.Raw("not a data file at all")})
	const want = `[{"names":["id","key"],"field-id":1},{"names":["v"],"field-id":2}]`
	if !p.HasWork() || p.Shape.Mapping != want || !strings.Contains(report.Text(p), "repair the name mapping") {
		t.Errorf("got %+v\n%s", p.Shape, report.Text(p))
	}
}

func TestADroppedColumnComesBackWithAWarningOrNotAtAll(t *testing.T) {
	narrower := tableWith("id long", nil).CurrentSchema()
	base := must(table.UpdateTableMetadata(tableWith("id long, v string", nil),
		[]table.Update{table.NewAddSchemaUpdate(narrower), table.NewSetCurrentSchemaUpdate(-1)}, ""))
	same := planFor(t, base, allowing("all"), lake{"a": parquet("v string", row{"x"})})
	if outcome(t, same) != "registered; add optional v string" || !strings.Contains(fmt.Sprint(same.Warnings), "come back") {
		t.Errorf("as string: %s, %q", outcome(t, same), same.Warnings)
	}
	if other := planFor(t, base, allowing("all"), lake{"a": parquet("v long", row{1})}); !strings.Contains(other.Reason, "dropped string column") {
		t.Errorf("as long: %s, %q", outcome(t, other), other.Reason)
	}
}

func TestADroppedStructDoesNotComeBackWithOtherTypesInside(t *testing.T) {
	base := must(table.UpdateTableMetadata(tableWith("id long, s struct<t long>", nil),
		[]table.Update{table.NewAddSchemaUpdate(tableWith("id long", nil).CurrentSchema()), table.NewSetCurrentSchemaUpdate(-1)}, ""))
	if p := planFor(t, base, allowing("all"), lake{"a": parquet("s struct<t timestamp>", row{nil})}); !strings.Contains(p.Reason, `"s.t" is timestamp`) {
		t.Errorf("%s, %q", outcome(t, p), p.Reason)
	}
}

func TestALaterPlanMustKeepThePromise(t *testing.T) {
	files := lake{"a": parquet("id long, v string", row{1, nil})}
	promise := planFor(t, nil, allowing("all"), files).Promise()
	for schema, want := range map[string]string{"id long, v string": "<nil>", "id int": "<nil>", "id long, v string!": "relax v", "id string": "refused"} {
		if err := promise.CheckKeptBy(planFor(t, tableWith(schema, nil), allowing("all"), files)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("created meanwhile as %q: got %v, want %s", schema, err, want)
		}
	}
}

// Whatever the fold takes in, the table that it leaves covers with no option at all, and the rest it still does not.
func TestRandomFoldsReachAFixedPoint(t *testing.T) {
	types, values := []string{"int", "long", "string"}, map[string]any{"int": 1, "long": 2, "string": "x"}
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		draw := func() (schema string, r row) {
			var columns []string
			for _, i := range random.Perm(4)[:1+random.IntN(4)] {
				typ, mark := types[(i+random.IntN(7)/6)%3], []string{"", "", "!"}[random.IntN(3)]
				if columns, r = append(columns, fmt.Sprintf("c%d %s%s", i, typ, mark)), append(r, values[typ]); mark == "" && random.IntN(3) == 0 {
					r[len(r)-1] = nil
				}
			}
			return strings.Join(columns, ", "), r
		}
		files := lake{}
		for i := range 6 {
			files[fmt.Sprint(i)] = parquet(draw())
		}
		existing, _ := draw()
		first := planFor(t, tableWith(existing, nil), skipping(allowing([]string{"all", "add", "add relax"}[seed%3])), files)
		if !first.HasWork() {
			continue
		}
		second := planFor(t, tableWith(strings.Join(first.Shape.Root.Short(false), ", "), nil), skipping(allowing("")), files)
		if first.Digest != second.Digest || len(second.Shape.Changes) > 0 {
			t.Fatalf("seed %d, table %s:\n%s\n%s", seed, existing, report.Text(first), report.Text(second))
		}
	}
}
