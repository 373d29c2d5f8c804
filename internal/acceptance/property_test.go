package acceptance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of TestRandomLakes")
	seedCount = flag.Uint64("seeds", 6, "how many seeds TestRandomLakes tries")
)

// TestRandomLakes expects nothing in particular. It holds the invariants against lakes that nobody
// thought of: apply does what the plan reported, and every path has exactly one fate.
func TestRandomLakes(t *testing.T) {
	var scenarios []scenario
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		scenarios = append(scenarios, randomScenario(seed))
	}
	runAll(t, scenarios)
}

const randomTables = 12

type generator struct {
	*rand.Rand
	serial  int
	skipped []string
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func randomScenario(seed uint64) scenario {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	sc := scenario{name: fmt.Sprint("seed ", seed), on: []laketest.Backend{laketest.SQLiteAndDisk}, existing: map[string]string{}}
	if seed%3 == 0 {
		sc.on = []laketest.Backend{laketest.RESTAndS3}
	}
	for table := range randomTables {
		if g.oneIn(2) {
			sc.existing[fmt.Sprint("t", table)], _ = g.schema()
		}
	}
	for round := range 2 {
		lake := g.lake()
		sc.steps = append(sc.steps, step{
			put: lake, skipped: slices.Clone(g.skipped), arguments: g.arguments(),
			loseState: round > 0 && g.oneIn(3), verify: filesReachTheirOwnTables,
		})
	}
	return sc
}

func filesReachTheirOwnTables(t *testing.T, s *laketest.Site, o outcome) {
	gained := 0
	for name, table := range o.after {
		gained += len(added(o.before[name], table))
		for _, file := range s.Paths(table) {
			folder, _, _ := strings.Cut(file, "/")
			check.Equal(t, "the table of "+file, name, s.Table(folder))
		}
	}
	// The invariants would hold for a provider that refused everything.
	if gained == 0 {
		t.Error("no file was added")
	}
	t.Logf("%d files added, %d error rows, %d of %d tables refused", gained, len(o.applyErrors), len(o.state.RefusedTables), len(o.state.Tables))
}

func (g *generator) arguments() string {
	var overrides strings.Builder
	for table := range randomTables {
		evolution := slices.DeleteFunc([]string{`"add_columns"`, `"relax_columns"`, `"promote_types"`}, func(string) bool { return g.oneIn(6) })
		fmt.Fprintf(&overrides, "\"$NS.t%d\" = { schema_evolution = [%s], on_incompatible_schema = %q, required_columns = [%s], format_version = %d }\n",
			table, strings.Join(evolution, ", "), pick(g, "refuse_table", "skip_files"), pick(g, "", "", "", `"id"`), pick(g, 1, 2, 2, 3))
	}
	return "overrides = {\n" + overrides.String() + "}"
}

func (g *generator) lake() files {
	lake := files{g.name(""): ids(1)}
	for table := range randomTables {
		usual, values := g.schema()
		for range g.IntN(6) {
			folder := fmt.Sprintf("t%d/", table)
			if table%4 == 0 && !g.oneIn(10) {
				folder += "region=" + pick(g, "eu", "us") + "/"
			}
			file := g.file(usual, values)
			if g.oneIn(3) {
				file = g.file(g.schema())
			}
			name := g.name(folder)
			switch g.IntN(20) {
			case 0:
				file = cutOff(file)
			case 1:
				file = laketest.Raw("id,name\n1,north\n2,south\n")
			case 2:
				name = g.name(folder + pick(g, "_", ".", "_temporary/"))
				g.skipped = append(g.skipped, name)
			case 3:
				file = parquet(usual)
				g.skipped = append(g.skipped, name)
			}
			lake[name] = file
		}
	}
	return lake
}

func (g *generator) name(prefix string) string {
	g.serial++
	return fmt.Sprintf("%spart-%d.parquet", prefix, g.serial)
}

// variant is one way in which writers declare a column, and how to make a value of it.
type variant struct {
	kind  string
	value func(n int) any
}

func asNumber(n int) any { return n }
func asText(n int) any   { return fmt.Sprint("v", n) }
func asHalf(n int) any   { return float64(n) / 2 }
func asPrice(n int) any  { return fmt.Sprintf("%d.25", n) }

// Every column has variants that fold together, and a last one that clashes with them.
var randomColumns = []struct {
	name     string
	variants []variant
}{
	{"id", []variant{{"long", asNumber}, {"int", asNumber}, {"string", asText}}},
	{"name", []variant{{"string", asText}, {"long", asNumber}}},
	{"score", []variant{{"float", asHalf}, {"double", asHalf}, {"long", asNumber}}},
	{"price", []variant{{"decimal(10,2)", asPrice}, {"decimal(14,2)", asPrice}, {"double", asHalf}}},
	{"at", []variant{
		{"struct<zip int>", func(n int) any { return record{"zip": n} }},
		{"struct<zip long, city string>", func(n int) any { return record{"zip": n, "city": asText(n)} }},
		{"string", asText},
	}},
	{"tags", []variant{
		{"list<int>", func(n int) any { return []any{n, n + 1} }},
		{"list<long>", func(n int) any { return []any{n} }},
		{"list<string>", func(n int) any { return []any{asText(n)} }},
	}},
}

// schema returns a random schema, and a function that makes its rows.
func (g *generator) schema() (string, func() row) {
	var (
		fields []string
		makers []func() any
	)
	for i, c := range randomColumns {
		if i > 0 && g.oneIn(2) {
			continue
		}
		v, required := pick(g, c.variants[:len(c.variants)-1]...), pick(g, "", "", "!")
		if g.oneIn(15) {
			v = c.variants[len(c.variants)-1]
		}
		fields = append(fields, c.name+" "+v.kind+required)
		makers = append(makers, func() any {
			if required == "" && g.oneIn(8) {
				return nil
			}
			return v.value(g.IntN(2000) - 1000)
		})
	}
	return strings.Join(fields, ", "), func() row {
		values := make(row, len(makers))
		for i, value := range makers {
			values[i] = value()
		}
		return values
	}
}

func (g *generator) file(schema string, values func() row) laketest.File {
	rows := make([]row, 1+g.IntN(3))
	for i := range rows {
		rows[i] = values()
	}
	return parquet(schema, rows...)
}
