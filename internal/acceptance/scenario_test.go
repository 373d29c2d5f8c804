package acceptance

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// scenario is one resource's life. In its strings, $LAKE is the lake and $NS the test's namespace.
// Table names and paths are given without them.
type scenario struct {
	name      string
	on        []laketest.Backend
	pattern   string            // below the lake; "{table}/**" by default
	source    string            // stands in place of the path_pattern argument
	table     string            // "$NS.{table}" by default
	arguments string            // more arguments, for all steps
	existing  map[string]string // empty tables that PyIceberg creates first, with their columns
	prepare   func(*testing.T, *laketest.Site)
	steps     []step
}

// step changes the world, plans, applies, and plans again.
type step struct {
	name      string
	remove    []string
	put       files
	meanwhile func(*testing.T, *laketest.Site)
	loseState bool
	arguments string
	late      files // arrive between plan and apply

	tables   map[string]want   // all of `tables`
	errors   map[string]string // all error rows: the code, by path
	skipped  []string          // all paths that are neither registered nor errors
	changed  []string          // the tables that the plan shows, if not all
	warnings []string          // phrases in the plan's warnings
	// verify stands in place of tables, errors, changed and warnings.
	verify func(*testing.T, *laketest.Site, outcome)
}

// none says that a list is empty, where nil says that it is not checked.
var none = []string{}

// want describes one table. Status and files are always checked, the rest where set.
type want struct {
	status     string // "registered" by default
	files      []string
	columns    string
	report     []string // phrases in `report`
	refusal    []string // phrases in `refused_tables`
	partitions []string
	sortOrder  []string
	properties map[string]string
	version    int
	filters    map[string]int // rows that PyIceberg finds with a filter
}

func refused(reason string, more ...string) want {
	return want{status: "refused", refusal: append([]string{reason}, more...)}
}

func (st step) judge(t *testing.T, s *laketest.Site, o outcome) {
	if st.verify != nil {
		st.verify(t, s, o)
		return
	}
	var names, changed []string
	for name, entry := range o.planned.Tables {
		short := strings.TrimPrefix(name, s.Namespace+".")
		names = append(names, short)
		// New arguments leave these two unknown for every table.
		was := o.prior.Tables[name]
		entry.TableRows, entry.InSync = was.TableRows, was.InSync
		if entry != was {
			changed = append(changed, short)
		}
	}
	check.Equal(t, "the keys of tables", sorted(names), slices.Sorted(maps.Keys(st.tables)))
	if st.changed != nil {
		check.Equal(t, "the tables that the plan shows", sorted(changed), st.changed)
	}
	check.Equal(t, "error rows", s.Codes(o.applyErrors), st.errors)
	check.Mentions(t, "the plan's warnings", o.planWarnings, s.Expand(st.warnings...)...)
	for short, w := range st.tables {
		w.judge(t, s, s.Table(short), o)
	}
}

func (w want) judge(t *testing.T, s *laketest.Site, name string, o outcome) {
	check.Equal(t, name+": status", o.state.Tables[name].Status, cmp.Or(w.status, "registered"))
	check.Mentions(t, name+": report", o.state.Tables[name].Report, s.Expand(w.report...)...)
	check.Mentions(t, name+": refusal", o.state.RefusedTables[name], s.Expand(w.refusal...)...)

	table := cmp.Or(o.after[name], &laketest.Table{})
	check.Equal(t, name+": files", s.Paths(table), sorted(w.files))
	equalIfSet(t, name+": columns", w.columns, table.Columns)
	equalIfSet(t, name+": format version", w.version, table.FormatVersion)
	if w.partitions != nil {
		check.Equal(t, name+": partition fields", table.Partitions, w.partitions)
	}
	if w.sortOrder != nil {
		check.Equal(t, name+": sort order", table.SortOrder, w.sortOrder)
	}
	for key, value := range w.properties {
		check.Equal(t, name+": property "+key, table.Properties[key], value)
	}
	for filter, rows := range w.filters {
		check.Equal(t, name+": rows where "+filter, len(s.Catalog.Scan(t, name, filter)), rows)
	}
}

func equalIfSet[T comparable](t *testing.T, what string, want, got T) {
	t.Helper()
	var unset T
	if want != unset {
		check.Equal(t, what, got, want)
	}
}

func sorted(texts []string) []string { return slices.Sorted(slices.Values(texts)) }
