package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan/plantest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestOptionsMakeOneColumnOfSeveralNames(t *testing.T) {
	aliases := config.Options{ColumnAliases: map[string][]string{"email": {"mail"}, "home.zip": {"home.code"}, "home": {"address"}}}
	anyCase, ignoring := config.Options{CaseSensitive: new(false)}, config.Options{IgnoreColumns: []string{"idx", "s.x"}}
	one := func(schema string) laketest.File {
		return parquet(schema, make(row, len(tableWith(strings.ReplaceAll(schema, "uint64", "long"), nil).CurrentSchema().Fields())))
	}
	for about, c := range map[string]struct {
		table   string
		options config.Options
		files   []string
		want    string
		mapped  string
	}{
		"an alias":                  {"", aliases, []string{"email string", "mail string"}, "registered; email string", "read mail as email"},
		"alone":                     {"", aliases, []string{"mail string"}, "registered; email string", "read mail as email"},
		"nested, below another":     {"", aliases, []string{"address struct<code int>", "home struct<zip long>"}, "registered; home struct<zip long>", "read address as home, read code as home.zip"},
		"a table keeps its name":    {"mail string", aliases, []string{"email string"}, "registered", "read email as mail"},
		"a file with both names":    {"", aliases, []string{"email string, mail string", "email string"}, "registered; email string; 0 schema_incompatible", ""},
		"a table with both names":   {"email string, mail string", aliases, []string{"email string"}, "refused; 0 table_refused", ""},
		"the commonest spelling":    {"", anyCase, []string{"userId long", "userid long", "userid long"}, "registered; userid long", "read userId as userid"},
		"among files that go in":    {"", anyCase, []string{"a long, b long, B long", "a long, b long, B long", "A long"}, "registered; A long; 0 schema_incompatible; 1 schema_incompatible", ""},
		"the table's spelling":      {"UserID long", anyCase, []string{"userid long"}, "registered", "read userid as UserID"},
		"ignored columns":           {"", ignoring, []string{"idx long, s struct<x int, y int>"}, "registered; s struct<y int>", "ignore idx, ignore s.x"},
		"one that the table has":    {"idx long", ignoring, []string{"idx long"}, "registered", ""},
		"one with an id":            {"", ignoring, []string{"1:a long, 2:idx long"}, "not_created; 0 table_missing", ""},
		"one that has no type":      {"", ignoring, []string{"a long, idx uint64"}, "registered; a long", "ignore idx"},
		"a type that needs no copy": {"", config.Options{ColumnTypes: map[string]string{"a": "long"}}, []string{"a int"}, "registered; a long", ""},
	} {
		var base table.Metadata
		if c.table != "" {
			base = tableWith(c.table, nil)
		}
		files := lake{}
		for i, schema := range c.files {
			files[fmt.Sprint(i)] = one(schema)
		}
		p, mapped := planFor(t, base, plantest.Options(c.options), files), ""
		if p.Commits() {
			mapped = strings.Join(p.Shape.Mapped, ", ")
		}
		check.Equal(t, about, outcome(t, p)+" | "+mapped, c.want+" | "+c.mapped)
	}
}

func TestARefusalNamesTheArgumentThatCuresIt(t *testing.T) {
	for cure, files := range map[string]lake{
		`column_types = { n = "string" } with convert_files = true`: {"a": parquet("n int", row{1}), "b": parquet("n string", row{"x"})},
		`column_types = { n = "double" } with convert_files = true`: {"a": parquet("n int", row{1}), "b": parquet("n double", row{1.5})},
		"case_sensitive = false":                                    {"a": parquet("n int", row{1}), "b": parquet("N int", row{1})},
		"to fix that, set convert_files":                            {"a": parquet("1:n int", row{1}), "b": parquet("1:m int", row{1})},
		"does not have; convert_f":                                  {"a": parquet("n uint64", row{1})},
		"has nanosecond timestamps, which format version 2 cannot hold (format_version = 3 can); convert_files": {"a": parquet("n timestamp_ns", row{nil})},
	} {
		p := planFor(t, nil, allowing("all"), files)
		check.Contains(t, strings.Join(spilltest.Map(t, p.Errors, func(r finding.Row) string { return r.Cause }), "\n"), cure)
	}
}

func TestOnlyWhatCannotGoInIsCopied(t *testing.T) {
	options := plantest.Options(config.Options{ConvertFiles: new(true), ColumnTypes: map[string]string{"n": "string"}})
	p := planFor(t, nil, options, lake{
		"as-is": parquet("1:id long, 2:n string", row{1, "x"}), "cast": parquet("id long, n int", row{1, 1}), "unsigned": parquet("id long, u uint64", row{1, 1}),
		"same": parquet("1:id long, 2:n string", row{1, "x"}), "ids": parquet("2:id long", row{1}),
	})
	copied := spilltest.Map(t, p.Additions, func(a plan.Addition) string { return fmt.Sprint(a.Path, " ", a.Copy != nil) })
	check.Equal(t, "the copies", copied, []string{"as-is false", "cast true", "ids true", "same false", "unsigned true"})
	check.Equal(t, "the table", outcome(t, p), "registered; id long, n string, u decimal(20,0)")
	check.Equal(t, "the files to copy", p.Promise().Copies, int64(3))
}

func TestAnIgnoredColumnThatStopsAnEngineIsWarnedOfOrCopiedAway(t *testing.T) {
	files, options := lake{"a": parquet("id long, u uint64", row{1, 1})}, config.Options{IgnoreColumns: []string{"u"}}
	options.TableProperties = map[string]string{"read.parquet.vectorization.enabled": "false"}
	wantOne(t, "warnings", `the ignored column "u" is unsigned`, warningsOf(planFor(t, nil, plantest.Options(options), files)))

	options.ConvertFiles = new(true)
	p := planFor(t, nil, plantest.Options(options), files)
	wantOne(t, "warnings", "", warningsOf(p))
	check.Equal(t, "the files to copy", p.Promise().Copies, int64(1))
}

func TestOddSchemasAreQuestioned(t *testing.T) {
	for want, schemas := range map[string][]string{
		`column_aliases = { email = ["email_address"] }`: {"id long, email string, a int", "id long, email string, a int", "id long, email_address string, b long, c long"},
		`column_aliases = { "s.zip" = ["code"] }`:        {"s struct<zip int, n int>", "s struct<zip int, n int>", "s struct<code long, n int>"},
		"shares no column with 1 file (first: 2)":        {"id long", "id long", "other string"},
		"": {"id long, a int", "id long, a int", "id long, b int", "id long, a int, b int"},
	} {
		files := lake{}
		for i, schema := range schemas {
			files[fmt.Sprint(i)] = parquet(schema, make(row, len(tableWith(schema, nil).CurrentSchema().Fields())))
		}
		wantOne(t, fmt.Sprint("warnings of ", schemas), want, warningsOf(planFor(t, nil, allowing("all"), files)))
	}
}

func TestAPlaceholderIsAFolder(t *testing.T) {
	arguments := config.Arguments{PathPattern: new("/l/{y}/{m}/**"), Table: "db.t", Options: config.Options{PartitionFields: []string{"y", "m"}}}
	p := planFor(t, nil, must(arguments.Spec()).Options, lake{"/l/2024/11/a": parquet("m long", row{11}), "/l/2025/12/b": parquet("m long", row{3})})
	check.Equal(t, "the table", outcome(t, p), "registered; m long, y long; y; m")
	tuples := spilltest.Map(t, p.Additions, func(a plan.Addition) string { return fmt.Sprint(a.Tuple[0].Integer(), a.Tuple[1].Integer()) })
	check.Equal(t, "the partitions", tuples, []string{"2024 11", "2025 3"})
	wantOne(t, "warnings", "the placeholder {m} and the column of that name disagree (first: /l/2025/12/b)", warningsOf(p))
}

// lakePlan routes files by a pattern below /l.
func lakePlan(t *testing.T, base table.Metadata, pattern string, options config.Options, files lake) *plan.Plan {
	arguments := config.Arguments{PathPattern: new("/l/" + pattern), Table: "db.t", Options: options}
	return planFor(t, base, must(arguments.Spec()).Options, files)
}

func TestOtherArgumentsFollowAColumnsNames(t *testing.T) {
	options := config.Options{
		CaseSensitive: new(false), ColumnAliases: map[string][]string{"country": {"ctry"}},
		RequiredColumns: []string{"id"}, PartitionFields: []string{"ctry", "YEAR"},
	}
	p := lakePlan(t, nil, "{Ctry}/**", options, lake{"/l/US/a": parquet("ID long, Year long", row{1, 2024})})
	check.Equal(t, "the table", outcome(t, p), "registered; ID long!, Year long, country string; country; Year")
}

func TestAFileIsRefusedIfANewPartitionColumnWouldReadWhatItIgnores(t *testing.T) {
	options := config.Options{CaseSensitive: new(false), IgnoreColumns: []string{"K"}, PartitionFields: []string{"k"}}
	p := lakePlan(t, nil, "**", options, lake{"/l/k=1/a": parquet("id long", row{1}), "/l/k=1/b": parquet("id long, k string", row{2, "x"})})
	check.Equal(t, "the table", outcome(t, p), "registered; id long, k long; k; /l/k=1/b schema_incompatible")
}

func TestAPlaceholderThatHasGoneIsMissed(t *testing.T) {
	options, files := config.Options{PartitionFields: []string{"y"}}, lake{"/l/2024/a": parquet("id long", row{1})}
	base := tableWith("id long, y long", nil, "y")
	wantOne(t, "warnings", "", warningsOf(lakePlan(t, base, "{Y}/**", options, files)))
	wantOne(t, "warnings", "put {y} in path_pattern", warningsOf(lakePlan(t, base, "{year}/**", options, files)))
}

func TestAnOptionThatJustMissesItsColumnIsWarnedOf(t *testing.T) {
	options, files := config.Options{ColumnTypes: map[string]string{"Zip_Code": "long", "other": "long"}}, lake{"a": parquet("zipcode int", row{1})}
	wantOne(t, "warnings", `names "Zip_Code", but the column is spelled "zipcode"`, warningsOf(planFor(t, nil, plantest.Options(options), files)))
}
