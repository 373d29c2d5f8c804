package listing

import (
	"cmp"
	"maps"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// mostUnsorted bounds the records that wait in memory, over all tables.
const mostUnsorted = 128 << 10

// mostMisnamed is reached only by a pattern that takes the names of files for those of tables.
const mostMisnamed = 100_000

// tables sorts routed files into their tables. It is for one goroutine at a time.
type tables struct {
	lake      Lake
	selection source.Selection
	homes     route.Homes
	byName    map[string]*table
	// unsorted counts the records since all sorters were last flushed.
	unsorted int
	// matched is set once a file has gone to a table, or would have but for its name.
	matched bool
	misses  *route.Misses
	// doubted are the tables that may have files which were not listed. "" stands for all.
	doubted map[string]bool

	unrouted  *spill.Sorter[finding.Row]
	leftovers source.Leftovers
	// skipped are the first few such paths, to show if none matches.
	skipped []string
	err     error
}

// table is one table's files so far.
type table struct {
	name  string
	files *spill.Sorter[source.File]
	// overflow is set if they could not be kept.
	overflow error
	// unlisted is the first of its folders that could not be listed, and gap says why.
	unlisted string
	gap      error
	// spellings are the first two ways in which the lake spells a normalized name.
	spellings []string
	// logged is what the logs say that are routed to it.
	logged []source.Table
	// current is set while the last value that was made of the table has all its files.
	current bool
}

func newTables(lake Lake, selection source.Selection) *tables {
	all := &tables{
		lake: lake, selection: selection, homes: lake.Router.Homes(), byName: map[string]*table{}, doubted: map[string]bool{},
		unrouted: spill.NewDistinctSorter[finding.Row](lake.Space.Child()), misses: lake.Router.WatchExclusions(),
		leftovers: source.Leftovers{Misnamed: map[string]int{}, Elsewhere: map[string]string{}},
	}
	for name := range selection.Only {
		all.named(name)
	}
	for _, name := range append([]string{lake.Router.FixedTable()}, selection.Remembered...) {
		if name != "" && selection.Wants(name) {
			all.named(name)
		}
	}
	return all
}

func (all *tables) named(name string) *table {
	t := all.byName[name]
	if t == nil {
		t = &table{name: name, files: spill.NewDistinctSorter[source.File](all.lake.Space.Child())}
		all.byName[name] = t
	}
	return t
}

func (all *tables) inOrder() []*table {
	return slices.SortedFunc(maps.Values(all.byName), func(a, b *table) int { return cmp.Compare(a.name, b.name) })
}

func (all *tables) add(f routed) {
	if all.leaves(f) {
		return
	}
	if all.selection.Only == nil {
		all.misses.See(f.Path, f.to.Skip)
	}
	all.matched = all.matched || f.to.Spelling != ""
	switch {
	case f.to.Skip:
		all.skip(f.Path)
	case f.to.Problem != nil:
		all.reject(f)
	case all.byName[f.to.Table] != nil, all.selection.Wants(f.to.Table):
		t := all.named(f.to.Table)
		t.current, all.matched = false, true
		t.noteSpelling(f.to.Spelling)
		if t.overflow == nil {
			t.overflow = t.files.Add(f.File)
		}
		all.boundMemory()
	}
}

func (all *tables) boundMemory() {
	all.unsorted++
	if all.unsorted < mostUnsorted {
		return
	}
	all.unsorted = 0
	for _, t := range all.byName {
		t.overflow = cmp.Or(t.overflow, t.files.Flush())
	}
}

func (all *tables) skip(path string) {
	const shown = 3
	all.leftovers.Skipped++
	if len(all.skipped) < shown || path < all.skipped[shown-1] {
		all.skipped = append(all.skipped, path)
		slices.Sort(all.skipped)
		all.skipped = all.skipped[:min(len(all.skipped), shown)]
	}
}

func (all *tables) reject(f routed) {
	switch {
	case all.selection.Only != nil, all.err != nil:
	case all.selection.AsOf.Excludes(f.ModTime):
		all.leftovers.Late++
	default:
		all.leftovers.Newest = max(all.leftovers.Newest, f.ModTime)
		if name, misnamed := f.to.Spelling, all.leftovers.Misnamed; name != "" && (misnamed[name] > 0 || len(misnamed) < mostMisnamed) {
			misnamed[name]++
		}
		all.err = all.unrouted.Add(finding.Row{File: f.Path, Finding: f.to.Problem})
	}
}

// noteSpelling goes by the order of the alphabet, so that the reason does not depend on the order of the listing.
func (t *table) noteSpelling(spelling string) {
	if at, known := slices.BinarySearch(t.spellings, spelling); !known {
		t.spellings = slices.Insert(t.spellings, at, spelling)[:min(len(t.spellings)+1, 2)]
	}
}

// noteGap keeps the first folder in the order of paths, so that the reason does not depend on the order of the listing.
func (t *table) noteGap(folder string, cause error) {
	t.current = false
	if t.gap == nil || folder < t.unlisted {
		t.unlisted, t.gap = folder, cause
	}
}

// doubt takes the destination of a folder that may exist. Its table is not refused, but nothing is known to be gone from it.
func (all *tables) doubt(to route.Destination) {
	if to.Skip || to.Problem != nil || all.doubted[to.Table] {
		return
	}
	all.doubted[to.Table] = true
	for _, t := range all.byName {
		t.current = t.current && to.Table != "" && to.Table != t.name
	}
}

// value is the table as far as it is known.
func (all *tables) value(t *table) source.Table {
	out := source.Table{Name: t.name, Folder: all.selection.Only[t.name]}
	out.Complete = t.gap == nil && !all.doubted[t.name] && !all.doubted[""]
	t.current = true
	if t.overflow == nil {
		out.Files, t.overflow = t.files.Finish()
	}
	switch {
	case t.overflow != nil:
		out.Complete, out.Err = false, t.overflow
	case t.gap != nil:
		out.Refusal = finding.New(finding.TableRefused, "%v", t.gap).About("A folder cannot be listed")
	case len(t.spellings) > 1:
		out.Refusal = finding.New(finding.TableRefused, "normalize_table_names gives this one name to both %q and %q, whose files would be mixed; "+
			"exclude one of the folders, and register it through a second resource with a fixed table", t.spellings[0], t.spellings[1])
	}
	return out
}

// finish returns the leftovers, and whether the user has to be told that no path went to a table.
func (all *tables) finish() (leftovers source.Leftovers, nothingMatched bool, err error) {
	if all.err == nil {
		all.leftovers.Unrouted, all.err = all.unrouted.Finish()
	}
	if all.selection.Only == nil {
		all.leftovers.Warnings = all.misses.Warnings()
	}
	return all.leftovers, !all.matched && all.selection.Only == nil, all.err
}
