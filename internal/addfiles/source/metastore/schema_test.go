package metastore

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

const sparkColumns = `{"type":"struct","fields":[{"name":"Id","type":"long","nullable":false,"metadata":{"comment":"the key"}},{"name":"Day","type":"string","nullable":true}]}`

// datasource enters a table as Spark does one that Hive cannot read.
func (s *site) datasource(name, provider string) *Table {
	t := s.add(name)
	t.Columns = []Column{{Name: "col", Type: "array<string>"}}
	t.Storage = Storage{Location: lakeURL + name + "-__PLACEHOLDER__", InputFormat: "x.SequenceFileInputFormat", Settings: Parameters{"path": lakeURL + name}}
	t.Parameters = Parameters{
		"spark.sql.sources.provider": provider, sparkSchemaKey + ".numParts": "2", sparkSchemaKey + ".part.0": sparkColumns[:30], sparkSchemaKey + ".part.1": sparkColumns[30:],
		sparkSchemaKey + ".numPartCols": "1", sparkSchemaKey + ".partCol.0": "Day",
	}
	return t
}

func TestADatasourceTableIsWhatItsPropertiesSay(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"folders", "managed"} {
		s.datasource(name, "PARQUET").PartitionKeys = []Column{{Name: "day", Type: "string"}}
		s.partition(name, text.at(name+"/Day=1"), "1")
		s.put(name+"/Day=1/f", name+"/day=a%2Fb/f", name+"/Day="+hiveNull+"/f", name+"/other=1/f")
	}
	s.tables["db.managed"].Parameters["spark.sql.partitionProvider"] = "catalog"
	r := s.read()
	r.has("folders", "folders/Day=1/f [Day:1]", "folders/Day="+hiveNull+"/f [Day:<null>]", "folders/day=a%2Fb/f [Day:a/b]")
	r.has("managed", "managed/Day=1/f [Day:1]")
	r.rejects("folders/other=1/f not_a_partition", "managed/Day="+hiveNull+"/f not_a_partition", "managed/day=a%2Fb/f not_a_partition", "managed/other=1/f not_a_partition")
	check.Equal(t, "the columns", r.columns("managed"), "Id long, Day string")
}

func TestADatasourceTableThatSparkReadsInItsOwnWayIsRefused(t *testing.T) {
	s := newSite(t)
	delete(s.datasource("torn", "orc").Parameters, sparkSchemaKey+".part.1")
	delete(s.datasource("bare", "orc").Parameters, sparkSchemaKey+".numParts")
	s.datasource("filtered", "orc").Settings["pathglobfilter"] = "*.orc"
	s.datasource("default", "orc").Parameters[sparkSchemaKey] = strings.Replace(sparkColumns, `"comment"`, `"EXISTS_DEFAULT"`, 1)
	r := s.read()
	r.refuses("torn", "lacks the property spark.sql.sources.schema.part.1")
	r.refuses("bare", "lacks the property spark.sql.sources.schema.")
	r.refuses("filtered", "the option pathGlobFilter")
	r.refuses("default", `column "Id" has a default`)
}

func TestAHiveTableHasSparksSpellingUntilHiveAltersIt(t *testing.T) {
	s := newSite(t)
	table := s.add("a", "day")
	table.Parameters[sparkSchemaKey] = sparkColumns
	r := s.read()
	check.Equal(t, "the columns", r.columns("a"), "Id long, Day string")
	check.Equal(t, "the comment", r.tables["a"].Declared().Root.Children[0].Doc, "the key")
	table.Columns = append(table.Columns, Column{Name: "added", Type: "int", Comment: "by Hive"})
	r = s.read()
	check.Equal(t, "the columns", r.columns("a"), "id long, added int, day string")
	check.Equal(t, "the comment", r.tables["a"].Declared().Root.Children[1].Doc, "by Hive")
}

func TestATimeInAPartitionValueIsInTheSourcesZone(t *testing.T) {
	s := newSite(t)
	s.add("a", "at").PartitionKeys[0].Type = "timestamp"
	s.partition("a", parquet.at("a/p"), "2020-01-01 00:00:00")
	s.put("a/p/f")
	s.args.SourceTimeZone = new("Asia/Tokyo")
	s.read().has("a", "a/p/f [at:2019-12-31T15:00:00Z]")
}

func TestATimestampHasTheZoneThatItsFormatWillGiveIt(t *testing.T) {
	s := newSite(t)
	for name, format := range map[string]Storage{"orc": orc, "parquet": parquet} {
		table := s.add(name, "key")
		table.Storage, table.PartitionKeys[0].Type = format.at(name), "timestamp"
		table.Columns = []Column{{Name: "a", Type: "array<timestamp>"}, {Name: "b", Type: "timestamp with local time zone"}}
	}
	r := s.read()
	check.Equal(t, "ORC's", r.columns("orc"), "a list<timestamp>, b timestamptz, key timestamptz")
	check.Equal(t, "Parquet's", r.columns("parquet"), "a list<timestamptz>, b timestamptz, key timestamptz")
}

func TestOnlyPaddedTextGetsAWarning(t *testing.T) {
	s := newSite(t)
	s.add("a").Columns = []Column{{Name: "free", Type: "varchar(3)"}, {Name: "padded", Type: "array<CHAR(3)>"}}
	warnings := s.read().tables["a"].Origin.Warnings
	check.Equal(t, "the warnings", len(warnings), 1)
	check.Contains(t, warnings[0].Text, `"padded"`)
}

func TestADeltaTableIsReadByItsLog(t *testing.T) {
	s := newSite(t)
	s.datasource("a", "delta")
	s.add("lost").Parameters["table_type"] = "DELTA"
	add := func(name string) string {
		return fmt.Sprintf(`{"add":{"path":%q,"partitionValues":{"Day":"1"},"size":4,"modificationTime":1,"dataChange":true}}`+"\n", name)
	}
	s.lake.Put(lakeURL+"a/_delta_log/00000000000000000000.json", fmt.Appendf(nil, `{"protocol":{"minReaderVersion":1,"minWriterVersion":2}}
{"metaData":{"id":"x","format":{"provider":"parquet"},"schemaString":%q,"partitionColumns":["Day"],"configuration":{}}}
%s`, sparkColumns, add("f")+add("g.tmp")), written)
	s.put("a/f", "a/removed", "lost/f")
	s.args.Exclude = []string{"*.tmp"}
	r := s.read()
	r.has("a", "a/f [Day:1]")
	r.refuses("lost", "db.lost is a Delta table that cannot be taken")

	s.lake.Put(lakeURL+"a/_delta_log/00000000000000000001.json", []byte(add("h")), written)
	s.read().has("a", "a/f [Day:1]", "a/h [Day:1]")
	pinned := source.Selection{Pinned: map[string]string{"ice.a": r.tables["a"].Edition().Version}}
	s.readOnly(pinned).has("a", "a/f [Day:1]")
	s.add("a")
	s.readOnly(pinned).refuses("a", "was a Delta table")
}

func TestHiveTypes(t *testing.T) {
	for typed, want := range map[string]string{
		"TINYINT": "int", "double  precision": "double", "varchar(10)": "string", "char( 1 )": "string", "decimal": "decimal(10, 0)", "numeric(5)": "decimal(5, 0)",
		"timestamp": "timestamptz", "struct< a b : int, `c:``d`:decimal(38, 38) >": "struct<a b int, c:`d decimal(38, 38)>",
		"": "", "void": "", "decimal(39,0)": "", "decimal(2,3)": "", "decimal(": "", "struct<>": "", "struct<a:int,A:int>": "", "struct<:int>": "", "struct<`a:int>": "",
		"array<int": "", "array<int>>": "", "map<int>": "", "array<int,int>": "", "int int": "",
		strings.Repeat("array<", 200) + "int" + strings.Repeat(">", 200): "",
	} {
		got := ""
		if root, err := parseColumns([]Column{{Name: "c", Type: typed}}); err == nil {
			got = root.Children[0].ShortType(false)
		}
		check.Equal(t, fmt.Sprintf("%.40q", typed), strings.ReplaceAll(got, ", ", ","), strings.ReplaceAll(want, ", ", ","))
	}
}

// randomType returns a type as Hive writes it, and as it should be read.
func randomType(r *rand.Rand, name string, depth int) (string, *column.Field) {
	f, blank := &column.Field{ID: column.NoID, Name: name}, strings.Repeat(" ", r.IntN(2))
	var parts []string
	child := func(label, name string) {
		text, field := randomType(r, name, depth-1)
		parts, f.Children = append(parts, blank+label+text+blank), append(f.Children, field)
	}
	var word string
	switch choice := r.IntN(2 + 3*min(depth, 1)); choice {
	case 0:
		f.Type = column.Of(column.Long)
		return "BigInt", f
	case 1:
		f.Type = column.Type{Kind: column.Decimal, Size: 10 + r.IntN(29), Scale: r.IntN(11)}
		return fmt.Sprintf("decimal(%d,%s%d)", f.Type.Size, blank, f.Type.Scale), f
	case 2:
		word, f.Type = "array", column.Of(column.List)
		child("", column.ElementName)
	case 3:
		word, f.Type = "MAP", column.Of(column.Map)
		child("", column.KeyName)
		child("", column.ValueName)
		f.Children[0].Required = true
	default:
		word, f.Type = "struct", column.Of(column.Struct)
		child("a.B:", "a.B")
		for i := range r.IntN(3) {
			name := fmt.Sprint(string([]rune("<>,:`( é")[r.IntN(8)]), i)
			child("`"+strings.ReplaceAll(name, "`", "``")+"`"+blank+":", name)
		}
	}
	return word + blank + "<" + strings.Join(parts, ",") + ">", f
}

func TestRandomTypesAreReadAsTheyWereWritten(t *testing.T) {
	for seed := range uint64(2000) {
		text, want := randomType(rand.New(rand.NewPCG(seed, 0)), "c", 4)
		root, err := parseColumns([]Column{{Name: "c", Type: text}})
		if err != nil || root.JSON() != column.NewRoot(want).JSON() {
			t.Fatalf("seed %d: %s is misread: %v", seed, text, err)
		}
	}
}
