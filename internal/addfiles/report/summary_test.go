package report

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func ready(name string) Table {
	return Table{Name: name, Status: plan.StatusRegistered, HasWork: true, Added: plan.Volume{Files: 2, Rows: 1000}, Brief: Brief{AddedBytes: 2048}}
}

func blocked(name, topic, condition string, cure finding.Cure) Table {
	t := Table{Name: name, Status: plan.StatusRefused}
	t.Causes.Add("file", finding.New(finding.SchemaIncompatible, "why").About(topic).CuredIf(condition, cure, ""))
	return t
}

func TestTheSummaryHasTotalsCausesAndWhatToPaste(t *testing.T) {
	mirrored, renamed := ready("db.mirrored"), ready("db.renamed")
	mirrored.Exists, mirrored.Evolves, mirrored.Copied = true, true, plan.Copied{Files: 1, Rows: 400, Bytes: 100}
	mirrored.Changes = plan.Changes{Removed: plan.Volume{Files: 3, Rows: 30}, Replaced: plan.Volume{Files: 1, Rows: 4}, OthersRows: 5, RemovedBytes: 3 << 20}
	renamed.Warnings = finding.Warnings{finding.Warn(finding.LikelyRename, "text").CuredIf("they are one", finding.Set("column_aliases", map[string][]string{"a": {"b"}}))}
	s := Summary{Tables: []Table{
		blocked("db.a", "Types differ", "", finding.Typing("zip", "string").And(finding.Copying)),
		blocked("db.b", "Nanoseconds", "", finding.Copying), blocked("db.c", "Nanoseconds", "", finding.Copying), mirrored, renamed,
	}}
	check.Equal(t, "the title", s.Title(), "5 tables: 1 ready, 1 needs a look, 3 blocked")
	check.Equal(t, "the text", s.Text(), `The apply creates 1 table and updates 1 table.
  add     4 files  2,000 rows    4.0 KiB
  remove  4 files     34 rows    3.0 MiB
  copy    1 file     400 rows  100 bytes
Both add and remove count 1 changed file. Other writers gave 5 of the rows
that are removed. Removed files stay in storage. It changes the schema of
db.mirrored.

Blocked. Nothing is written to these.
  Nanoseconds (2 files)
    db.b, db.c: convert_files = true
  Types differ (1 file)
    db.a: column_types = { zip = "string" }, convert_files = true

Need a look. These are registered, but lack files or may not read right.
  A column may have been renamed
    db.renamed, if they are one: column_aliases = { a = ["b"] }

Ready: db.mirrored

Add this to the resource, and plan again. Remove a # only where its "if"
above is true.
  convert_files = true
  overrides = {
    "db.a" = { column_types = { zip = "string" } }
    # "db.renamed" = { column_aliases = { a = ["b"] } }
  }`)
}

func TestOnlyAPlanWithNothingToDoOrSayIsQuiet(t *testing.T) {
	idle := Table{Name: "db.t", Status: plan.StatusRegistered, Exists: true}
	drifted, warned := idle, idle
	drifted.Drift, warned.Warnings = "an engine has added rows", finding.Warnings{{Code: finding.FileStays}}
	for name, c := range map[string]struct {
		summary Summary
		isQuiet bool
	}{
		"an idle table":                {Summary{Tables: []Table{idle}}, true},
		"one that an engine writes to": {Summary{Tables: []Table{drifted}}, true},
		"one with work":                {Summary{Tables: []Table{ready("db.t")}}, false},
		"one with a warning":           {Summary{Tables: []Table{warned}}, false},
		"a blocked one":                {Summary{Tables: []Table{blocked("db.t", "", "", "")}}, false},
		"a stray file":                 {Summary{Unrouted: finding.Causes{{}}}, false},
	} {
		check.Equal(t, name, c.summary.IsQuiet(), c.isQuiet)
	}
}

func TestWhatIsPastedAddsToTheResourceAndRepeatsOnlyWhatAnEntryWouldLose(t *testing.T) {
	args := config.Arguments{
		Exclude: []string{"*.tmp"}, Options: config.Options{Formats: []string{"avro"}, ColumnTypes: map[string]string{"id": "long"}},
		Overrides: map[string]config.Options{"db.own": {Mode: new("mirror"), ConvertFiles: new(false), TableProperties: map[string]string{"key": "secret"}}, "db.Other": {PartitionFields: []string{}}},
	}
	other, capital := ready("db.Other"), blocked("db.Zip", "", "", finding.Typing("zip", "string"))
	other.Normalized, capital.Normalized = "db.other", "db.zip"
	s := Summary{Written: args.Written(), Tables: []Table{
		other, capital, blocked("db.orc", "", "", finding.Set("formats", []string{"orc"})), blocked("db.own", "", "", finding.Copying),
		blocked("db.own", "", "wanted", finding.Ignoring("x")), blocked("a.b", "", "", finding.Set("normalize_table_names", true)),
		blocked("db.junk", "", "unwanted", finding.Set("exclude", []string{"junk/x"})),
	}}
	_, block, _ := strings.Cut(s.Text(), "Add this")
	check.Equal(t, "the block", block, ` to the resource, and plan again. Where it has a list or a map
already, keep the entries that it has. Remove a # only where its "if"
above is true. It also renames db.Other to db.other, db.Zip to db.zip; do
so in overrides too.
  formats = ["orc"]
  normalize_table_names = true
  # exclude = ["junk/x"]
  overrides = {
    "db.own" = { convert_files = true }
    "db.zip" = { column_types = { id = "long", zip = "string" } }
    # "db.own" = { convert_files = true, ignore_columns = ["x"] }
  }`)
}

func TestBlockedTablesAndSureCuresAreTheLastToBeLeftOut(t *testing.T) {
	var s Summary
	for i := range 40 {
		doubtful := ready(fmt.Sprint("db.a", i))
		doubtful.Warnings = finding.Warnings{{Advice: finding.Advice{Topic: fmt.Sprint("Doubt ", i), If: "so", Cure: finding.Ignoring("x")}}}
		s.Tables = append(s.Tables, doubtful)
	}
	for i := range 9 {
		s.Tables = append(s.Tables, blocked(fmt.Sprint("db.b", i), fmt.Sprint("Fault ", i), "", finding.Typing("zip", "string")))
	}
	text := s.Text()
	for i := range 9 {
		check.Contains(t, text, fmt.Sprintf("Fault %d (1 file)\n    db.b%d: ", i, i), fmt.Sprintf("\n    \"db.b%d\" = {", i))
	}
	check.Equal(t, "the lines", strings.Count(text, "\n")+1, summaryLines)
}

func TestEveryTableIsNamedWithWhatIsKnownOfIt(t *testing.T) {
	limited := ready("db.limited")
	limited.Warnings = finding.Warnings{finding.Warn(finding.EngineLimit, "Trino fails on it")}
	s := Summary{Tables: []Table{{Name: "db.empty", Status: plan.StatusNotCreated}, {Name: "db.idle", Status: plan.StatusRegistered, Exists: true}, limited}}
	check.Contains(t, s.Text(), "No file has any rows\n    db.empty: ", "db.limited: Trino fails on it.", "(warnings of earlier plans still hold): db.idle")
}

func TestAnyNameSurvivesBeingPasted(t *testing.T) {
	for _, name := range []string{"for", "a b", `"${file("x")}"`, "%{if}", "a\\", "\x1b[0m\n", "größe", "\u202e", "$${x}"} {
		file, problems := hclsyntax.ParseConfig([]byte(finding.Typing(name, "string").String()), "", hcl.InitialPos)
		if problems.HasErrors() {
			t.Fatalf("%q: %v", name, problems)
		}
		value, problems := file.Body.(*hclsyntax.Body).Attributes["column_types"].Expr.Value(nil)
		if problems.HasErrors() || !value.Type().HasAttribute(name) {
			t.Errorf("%q becomes %#v: %v", name, value, problems)
		}
	}
}

func TestTheSummaryFitsAtAnySize(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 0))
		var s Summary
		for i := range []int{3, 33, 300, 3000}[seed%4] {
			name := fmt.Sprintf("db.%s%05d", strings.Repeat("t", int(seed)*4), i)
			table := blocked(name, fmt.Sprint("Topic ", r.IntN(1+int(seed)*2)), "", finding.Typing(fmt.Sprint("c", r.IntN(50)), "string"))
			switch r.IntN(4) {
			case 0:
				table.Status = plan.StatusRegistered
			case 1:
				table = ready(name)
				table.Evolves, table.Notes = true, finding.Warnings{{Code: finding.MaintenanceHazard}}
			case 2:
				table.Causes = finding.Causes{{Finding: *finding.New(finding.TableRefused, "%s", strings.Repeat("long "+name, 100))}}
			}
			s.Tables = append(s.Tables, table)
		}
		text := s.Text()
		block := regexp.MustCompile(`(?s)Add this.*?\n( .*)`).FindStringSubmatch(text)[1]
		if _, problems := hclsyntax.ParseConfig([]byte(block+"\n"), "", hcl.InitialPos); strings.Count(text, "\n") >= summaryLines || problems.HasErrors() {
			t.Fatalf("seed %d: %v\n%s", seed, problems, text)
		}
		if markdown := (&Document{Summary: s}).markdown(); len(markdown) > 65_536 {
			t.Errorf("seed %d: the Markdown has %d bytes", seed, len(markdown))
		}
	}
}
