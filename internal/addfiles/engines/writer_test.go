package engines

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestAWriterHasAHabitFromOneVersionUntilAnother(t *testing.T) {
	const spark, rows = "org.apache.spark.version", "org.apache.spark.sql.parquet.row.metadata"
	for _, c := range []struct {
		createdBy string
		marks     map[string]string
		want      string
	}{
		{"", nil, "nameless"},
		{"parquet-mr (build 32c4664)", nil, "mr-reused-buffer mr-signed-bytes"},
		{"parquet-mr version 1.7.9 (build abc)", nil, "mr-reused-buffer mr-signed-bytes"},
		{"parquet-mr version 1.8.0", map[string]string{rows: ""}, "mr-signed-bytes spark-unversioned-dates"},
		{"parquet-mr version 1.10.1", map[string]string{rows: "", spark: "2.4.8"}, "mr-nan spark-2-dates spark-3.0-int96"},
		{"parquet-mr version 1.10.1", map[string]string{rows: "", spark: "3.0.3"}, "mr-nan spark-3.0-int96"},
		{"parquet-mr version 1.10.1", map[string]string{rows: "", spark: "3.1.0"}, "mr-nan"},
		{"parquet-mr version 2.0", map[string]string{"writer.date.proleptic": "true"}, ""},
		{"parquet-mr version 2.0", map[string]string{"writer.date.proleptic": "false"}, "hive-dates"},
		{"parquet-mr-trino version 434", nil, ""},
		{"parquet-cpp version 1.3.2-SNAPSHOT", nil, "arrow-decimals arrow-lz4 arrow-infinity"},
		{"parquet-cpp version 1.5.1-SNAPSHOT", nil, "arrow-decimals arrow-lz4 arrow-dictionary-nulls arrow-dictionary-categories arrow-infinity"},
		{"parquet-cpp-arrow version 10.0.1", nil, "arrow-first-chunk arrow-infinity"},
		{"parquet-cpp-arrow version 11.0.0", nil, "arrow-infinity"},
		{"parquet-cpp-arrow version 25.0.0", nil, ""},
		{"DuckDB", nil, "duckdb-enum duckdb-infinity"},
		{"DuckDB version v1.4.4 (build 6ddac802ff)", nil, "duckdb-enum duckdb-orders duckdb-nan"},
		{"Polars (python) version 2.0.0 (build 22a147d)", nil, "polars-unsigned polars-long-text"},
		{"x version " + strings.Repeat("9", 40) + ".1.2.3", nil, ""},
	} {
		var got []string
		for _, h := range WriterOf(c.createdBy, c.marks) {
			got = append(got, h.ID)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q with %v: got %q, want %q", c.createdBy, c.marks, got, c.want)
		}
	}
}

func TestEveryHabitOfWritersIsComplete(t *testing.T) {
	seen := map[string]bool{}
	for _, h := range Habits() {
		for what, holds := range map[string]bool{
			"an id of its own":          h.ID != "" && !seen[h.ID],
			"words for the manual":      h.Writer != "" && strings.HasSuffix(h.Does, "."),
			"a sign to be known by":     h.Names != nil || h.Mark != "",
			"an effect":                 h.Effects != 0,
			"a source that can be read": regexp.MustCompile(`^([\w-]+/[\w-]+#\d+)?$`).MatchString(h.Source),
			"a sample":                  len(h.Samples) > 0 || h.ID == "nameless",
		} {
			if !holds {
				t.Errorf("%s lacks %s", h.ID, what)
			}
		}
		seen[h.ID] = true
	}
}

const writersPage = "../../../templates/guides/writers.md.tmpl"

func TestTheManualShowsTheHabitsOfWriters(t *testing.T) {
	page, err := os.ReadFile(writersPage)
	if err != nil {
		t.Fatal(err)
	}
	const proofs = BoundsRuleOutNaN | OrdersByType | OmitsZeroNulls
	faults, proven := tableRow("Writer", "Fault", "What the provider does", "Report")+"|---|---|---|---|\n", tableRow("Writer", "Habit", "Report")+"|---|---|---|\n"
	for _, h := range Habits() {
		if h.Effects.Has(proofs) {
			proven += tableRow(h.Writer, h.Does, link(h.Source))
		} else {
			faults += tableRow(h.Writer, h.Does, response(h.Effects), link(h.Source))
		}
	}
	want := string(page)
	for name, table := range map[string]string{"faults": faults, "proofs": proven} {
		start := "{{/* The " + name + " come from writers.toml: go test ./internal/addfiles/engines -update */ -}}\n"
		before, rest, _ := strings.Cut(want, start)
		_, after, found := strings.Cut(rest, "\n\n")
		if !found {
			t.Fatalf("%s lacks the table of %s", writersPage, name)
		}
		want = before + start + table + "\n" + after
	}
	if *update {
		err = os.WriteFile(writersPage, []byte(want), 0o600)
	}
	if err != nil || !*update && want != string(page) {
		t.Errorf("%s differs from writers.toml; run: go test ./internal/addfiles/engines -update (%v)", writersPage, err)
	}
}

func link(source string) string {
	if repository, number, found := strings.Cut(source, "#"); found {
		return "[" + source + "](https://github.com/" + repository + "/issues/" + number + ")"
	}
	return "Found by test"
}

func response(effects Effects) string {
	var all []string
	for _, r := range []struct {
		effect Effects
		words  string
	}{
		{BadBounds | IgnoredBounds, "Leaves out the bounds."},
		{MissedNulls | InflatedNulls, "Leaves out the null count, and with it the bounds."},
		{BadBounds | MissedNulls | OwnLZ4Framing, "Warns."},
		{InflatedNulls, "Rejects a file whose null count equals its rows."},
		{WideBounds | CategoryBounds, "Treats the bounds as inexact."},
		{CategoryBounds, "A folder for that column needs `read_data`."},
		{JulianCalendar, "See [old dates](#old-dates)."},
	} {
		if effects.Has(r.effect) && (r.effect != BadBounds|IgnoredBounds || !effects.Has(MissedNulls)) {
			all = append(all, r.words)
		}
	}
	return strings.Join(all, " ")
}
