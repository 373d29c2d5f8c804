package plan_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go/table"

	pq "github.com/apache/arrow-go/v18/parquet"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan/plantest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// laidOut writes one row of these columns, in layouts that the rig's notation lacks. It is null, but for a required INT32, which has all bits set.
func laidOut(columns ...schema.Node) laketest.File {
	var out bytes.Buffer
	w := file.NewParquetWriter(&out, group("row", pq.Repetitions.Required, nil, columns...))
	rows, zero := must(w.AppendRowGroupChecked()), []int16{0}
	for range w.NumColumns() {
		switch c := must(rows.NextColumn()).(type) {
		case *file.Int32ColumnChunkWriter:
			must(c.WriteBatch([]int32{-1}, zero, zero))
		case *file.Int64ColumnChunkWriter:
			must(c.WriteBatch(nil, zero, zero))
		case *file.Int96ColumnChunkWriter:
			must(c.WriteBatch(nil, zero, zero))
		}
	}
	must(0, w.Close())
	return laketest.File{Data: out.Bytes()}
}

func group(name string, r pq.Repetition, t schema.LogicalType, children ...schema.Node) *schema.GroupNode {
	return must(schema.NewGroupNodeLogical(name, r, children, t, -1))
}

func leaf(name string, r pq.Repetition, t schema.LogicalType, physical pq.Type) schema.Node {
	return must(schema.NewPrimitiveNodeLogical(name, r, t, physical, -1, -1))
}

var optional, repeated = pq.Repetitions.Optional, pq.Repetitions.Repeated

func aLong(name string) schema.Node { return schema.NewInt64Node(name, optional, -1) }

func millis(name string) schema.Node {
	return leaf(name, optional, schema.NewTimestampLogicalType(true, schema.TimeUnitMillis), pq.Types.Int64)
}

func listIn(name string) laketest.File {
	return laidOut(group("c", optional, schema.NewListLogicalType(), group(name, repeated, nil, aLong("array_element"))))
}

var (
	int96       = laidOut(schema.NewInt96Node("c", optional, -1))
	inMillis    = laidOut(millis("c"))
	twoLevels   = laidOut(group("c", optional, schema.NewListLogicalType(), schema.NewInt64Node("array", repeated, -1)))
	athenaMap   = laidOut(group("c", optional, schema.MapLogicalType{}, group("key_value", repeated, nil, aLong("key"), aLong("value"))))
	allBitsSet  = laidOut(leaf("c", pq.Repetitions.Required, schema.NewIntLogicalType(32, false), pq.Types.Int32))
	sixteenBits = laidOut(leaf("c", pq.Repetitions.Required, schema.NewIntLogicalType(16, true), pq.Types.Int32))
)

// readBy takes engines, "accept", "mirror", and "vectorised=" with a value for table_properties.
func readBy(words string) plan.Options {
	a := config.Arguments{Table: "db.t", Files: []string{}}
	for word := range strings.FieldsSeq(words) {
		switch value, isProperty := strings.CutPrefix(word, "vectorised="); {
		case isProperty:
			a.TableProperties = vectorised(value)
		case word == config.Accept:
			a.OnUncheckedFile = &word
		case word == "mirror":
			a.Mode = &word
		default:
			a.Engines = append(a.Engines, word)
		}
	}
	return must(a.Spec()).Options
}

func vectorised(value string) map[string]string {
	return map[string]string{engines.VectorisationKey: value}
}

func TestTheEnginesDecideWhatIsCuredWarnedOfOrRefused(t *testing.T) {
	const (
		turnsOff = "set read.parquet.vectorization.enabled = false"
		advice   = "unless the table property read.parquet.vectorization.enabled is false"
	)
	existing := func(properties map[string]string) table.Metadata { return tableWith("c timestamptz", properties) }
	for name, c := range map[string]struct {
		file    laketest.File
		options string
		base    table.Metadata
		// sets is what the report says, warns is in the only warning, and refused in the file's error row.
		sets, warns, refused string
	}{
		"INT96 turns vectorisation off in a new table":  {file: int96, sets: turnsOff},
		"also for an older Spark":                       {file: int96, options: "spark spark@1.11", sets: turnsOff},
		"but not for the newest":                        {file: int96, options: "spark"},
		"nor against table_properties":                  {file: int96, options: "vectorised=true", warns: advice},
		"which makes it an error for an older Spark":    {file: int96, options: "spark@1.10 vectorised=TRUE", refused: "misread_column"},
		"table_properties may turn it off too":          {file: int96, options: "spark@1.10 vectorised=false"},
		"an existing table gets a warning":              {file: int96, base: existing(nil), warns: "Spark with Iceberg 1.10 and 1.11"},
		"also for a named Spark":                        {file: int96, options: "spark@1.10", base: existing(nil), warns: advice},
		"unless it has the property":                    {file: int96, base: existing(vectorised("false"))},
		"milliseconds are refused, and engines named":   {file: inMillis, refused: "list them in engines"},
		"the row reader does not let them in":           {file: inMillis, options: "spark vectorised=false", refused: "misses rows"},
		"they go in for DuckDB and PyIceberg":           {file: inMillis, options: "duckdb pyiceberg"},
		"and with a warning for Athena":                 {file: inMillis, options: "duckdb athena", warns: `with Athena: TIMESTAMP in milliseconds, UTC ("c")`},
		"on trust they turn vectorisation off":          {file: inMillis, options: "accept", sets: turnsOff, warns: "stores dates in 1970 for good"},
		"in an existing table too":                      {file: inMillis, options: "accept", base: existing(nil), sets: turnsOff, warns: advice},
		"unless its owner has turned it on":             {file: inMillis, options: "accept", base: existing(vectorised("true")), warns: "1970 for good"},
		"or Spark is not among the engines":             {file: inMillis, options: "accept duckdb"},
		"one warning names all columns of a kind":       {file: laidOut(millis("a"), millis("b")), options: "accept", sets: turnsOff, warns: `(also "b")`},
		"a map with optional keys warns":                {file: athenaMap, warns: "PyIceberg fails"},
		"but not for Spark":                             {file: athenaMap, options: "spark"},
		"a large unsigned value is refused on trust":    {file: allBitsSet, options: "accept", refused: "unsigned_overflow"},
		"and for Trino":                                 {file: allBitsSet, options: "duckdb trino", refused: "Trino reads such values as negative"},
		"but goes in for DuckDB":                        {file: allBitsSet, options: "duckdb"},
		"and warns for Snowflake":                       {file: allBitsSet, options: "snowflake", warns: "from 2^31"},
		"16 bits are fine in an int column":             {file: sixteenBits, options: "spark@1.10"},
		"and warn in a long one":                        {file: sixteenBits, options: "spark@1.10", base: tableWith("c long", nil), warns: "is long in the table"},
		"a plain file needs no test with any engine":    {file: parquet("c long", row{1}), options: "athena flink snowflake trino@999"},
		"the property that protects a source is shown":  {file: parquet("c long", row{1}), options: "mirror", sets: "set gc.enabled = false"},
		"a two-level list is refused for Spark":         {file: twoLevels, options: "spark", refused: "two-level"},
		"and cured for DuckDB":                          {file: twoLevels, options: "duckdb", sets: `map the name "array"`},
		"Hive's list is cured whatever the engines are": {file: listIn("bag"), sets: `map the name "bag" to the elements of c`},
		"a standard list needs no cure":                 {file: listIn("list")},
	} {
		t.Run(name, func(t *testing.T) {
			options := readBy(c.options)
			before := fmt.Sprint(options.Properties)
			p := planFor(t, c.base, options, lake{"s3://b/a": c.file})
			check.Equal(t, "table_properties", fmt.Sprint(options.Properties), before)
			wantOne(t, "error rows", c.refused, spilltest.Map(t, p.Errors, func(e finding.Row) string { return string(e.Code) + e.Message() }))
			var warnings, settings []string
			for _, w := range p.Warnings {
				warnings = append(warnings, w.Text)
			}
			wantOne(t, "warnings", c.warns, warnings)
			for line := range strings.Lines(report.Text(p)) {
				if strings.HasPrefix(line, "  set ") || strings.HasPrefix(line, "  map ") {
					settings = append(settings, line)
				}
			}
			wantOne(t, "cures", c.sets, settings)
			if c.sets == turnsOff {
				check.Equal(t, "the property", p.Shape.Properties[engines.VectorisationKey], "false")
			}
		})
	}
}

// wantOne wants one text that holds a phrase, or none if the phrase is empty.
func wantOne(t *testing.T, what, phrase string, texts []string) {
	t.Helper()
	if len(texts) != min(len(phrase), 1) || !strings.Contains(strings.Join(texts, ""), phrase) {
		t.Errorf("the %s are %q, want %q", what, texts, phrase)
	}
}

func TestAnElementGetsEachGroupsNameOnce(t *testing.T) {
	files := lake{"a": listIn("bag"), "b": listIn("list"), "c": listIn("items")}
	const cured = `[{"names":["c"],"field-id":1,"fields":[{"names":["element","bag","items"],"field-id":2}]}]`
	for name, c := range map[string]struct {
		base  table.Metadata
		added int
	}{
		"a new table":       {nil, 2},
		"an existing one":   {tableWith("c list<long>", nil), 2},
		"one that is cured": {tableWith("c list<long>", map[string]string{table.DefaultNameMappingKey: cured}), 0},
	} {
		p := planFor(t, c.base, readBy(""), files)
		check.Equal(t, "the mapping of "+name, p.Shape.Mapping, cured)
		check.Equal(t, "the new names of "+name, len(p.Shape.GroupNames), c.added)
	}
}

func TestAFileThatStaysOutCuresNothing(t *testing.T) {
	options := readBy("")
	options.SkipIncompatible = true
	p := planFor(t, nil, options, lake{"a": parquet("c long", row{1}), "b": parquet("c long", row{2}), "c": int96})
	check.Equal(t, "the error rows and properties", []int{p.Errors.Len(), len(p.Shape.Properties)}, []int{1, 0})
}

func TestAPropertyThatThePlanDidNotShowIsNotSet(t *testing.T) {
	with := func(properties map[string]string) *plan.Plan {
		return planFor(t, withUUID{tableWith("c timestamptz", properties), 1}, readBy("accept"), lake{"a": inMillis})
	}
	sets, leaves := with(nil), with(vectorised("true"))
	check.Equal(t, "the same plan", sets.Promise().CheckKeptBy(sets), nil)
	check.Contains(t, fmt.Sprint(leaves.Promise().CheckKeptBy(sets)), "did not show: set read.parquet")
}

func TestALocalPathWarnsTheEnginesThatTripOnIt(t *testing.T) {
	for _, c := range [][3]string{{"/l/a#b", "", ""}, {"/l/a:b", "", "colon"}, {"/l/a:b", "pyiceberg", ""}, {"/l/a", "clickhouse", ""}} {
		wantOne(t, "warnings of "+c[0], c[2], warningsOf(planFor(t, tableWith("c long", nil), readBy(c[1]), lake{c[0]: parquet("c long", row{1})})))
	}
}

func TestWhatShowsOnlyInTheTableIsJudgedToo(t *testing.T) {
	eve := lake{"a": parquet("c date", row{"1969-12-31"})}
	keyed := lake{"c=00000000-0000-0000-0000-000000000001/a": parquet("id long", row{1})}
	hashed := lake{"a": parquet("c uuid", row{"00000000-0000-0000-0000-000000000001"})}
	for about, c := range map[string]struct {
		base    table.Metadata
		engines string
		files   lake
		says    string
	}{
		"an old partition is warned of": {plantest.Table("c date", nil, "month(c)"), "", eve, `"c_month" has values before 1970: DuckDB`},
		"or refused":                    {plantest.Table("c date", nil, "month(c)"), "duckdb", eve, `misread_column the partition field "c_month"`},
		"unless DuckDB is ruled out":    {plantest.Table("c date", nil, "month(c)"), "spark", eve, ""},
		"a UUID partition":              {plantest.Table("id long, c uuid", nil, "c"), "pyiceberg", keyed, `misread_column the partition field "c" is a UUID`},
		"a bucket of one":               {plantest.Table("c uuid", nil, "bucket(c, 4)"), "duckdb", hashed, `misread_column the partition field "c_bucket" is a bucket`},
		"a narrower file":               {tableWith("c double", nil), "trino", lake{"a": parquet("c float", row{1.0})}, "narrower in some files"},
	} {
		p, said := planFor(t, c.base, readBy(c.engines), c.files), ""
		for _, w := range p.Warnings {
			said += w.Text
		}
		said += strings.Join(spilltest.Map(t, p.Errors, func(r finding.Row) string { return string(r.Code) + " " + r.Cause }), "")
		if !strings.Contains(said, c.says) || (said == "") != (c.says == "") {
			t.Errorf("%s: said %q, want %q", about, said, c.says)
		}
	}
}

func TestCutBoundsOfBytesAreLeftOutOrWarnedOf(t *testing.T) {
	long := lake{"a": parquet("c binary", row{strings.Repeat("x", 17)})}
	for _, c := range []struct {
		engines, warning string
		files            lake
		onlyExact        bool
	}{
		{"", "more bytes than its bounds keep: Spark with Iceberg 1.10", long, false},
		{"", "", lake{"a": parquet("c binary", row{strings.Repeat("x", 16)})}, false},
		{"spark", "", long, false},
		{"spark@1.10", "", long, true},
	} {
		p := planFor(t, tableWith("c binary", map[string]string{engines.VectorisationKey: "false"}), readBy(c.engines), c.files)
		wantOne(t, "warnings for "+c.engines, c.warning, warningsOf(p))
		if got := spilltest.Map(t, p.Additions, func(a plan.Addition) bool { return a.Binding.OnlyExact }); len(got) != 1 || got[0] != c.onlyExact {
			t.Errorf("%q: only exact bounds: %v", c.engines, got)
		}
	}
}

func warningsOf(p *plan.Plan) (texts []string) {
	for _, w := range p.Warnings {
		texts = append(texts, w.Text)
	}
	return texts
}

func TestABloomFilterOf32BitsCountsOnlyInAWiderColumn(t *testing.T) {
	files := plantest.Files(lake{"a": parquet("c int", row{1})})
	files[0].Facts.Quirks = engines.Quirks("").With(engines.NarrowBloomFilter, "c")
	for _, c := range []struct{ table, engines, warning, problem string }{
		{"c int", "trino", "", ""},
		{"c long", "", "a Bloom filter in some files, and 64 bits in the table: Trino", ""},
		{"c long", "trino", "", "without Bloom filters"},
		{"c long", "spark", "", ""},
	} {
		p := plantest.Make(t, tableWith(c.table, nil), readBy(c.engines), files)
		wantOne(t, fmt.Sprint("warnings of ", c), c.warning, warningsOf(p))
		wantOne(t, fmt.Sprint("errors of ", c), c.problem, spilltest.Map(t, p.Errors, func(r finding.Row) string { return r.Cause }))
	}
}
