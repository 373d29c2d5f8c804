package metastore

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// namedTables is how many of them a warning names.
const namedTables = 10

// strays are the error rows of one table's paths that go to no table.
type strays struct {
	asOf   source.Cutoff
	rows   *spill.Sorter[finding.Row]
	newest int64
	late   int
}

func (s *strays) add(path string, modTime int64, why *finding.Finding) error {
	if s.asOf.Excludes(modTime) {
		s.late++
		return nil
	}
	s.newest = max(s.newest, modTime)
	return s.rows.Add(finding.Row{File: path, Finding: why})
}

func notAPartition(table route.TableName, why fate) *finding.Finding {
	if why == inSubfolder {
		return finding.New(finding.NotAPartition, "it lies in a subfolder that is no partition of %s, where Spark and Trino do not read it, though Athena does", table)
	}
	return finding.New(finding.NotAPartition, "its folder is no partition of %s", table)
}

// leftovers collects what belongs to no table. It is safe for concurrent use, and its result does not depend on the order of the calls.
type leftovers struct {
	mu    sync.Mutex
	found source.Leftovers
	// rows are by source table, or by database.
	rows map[string]spill.Run[finding.Row]
	// skipped has the names of each kind of entry that is no table of files.
	skipped map[string][]string
	misses  *route.Misses
}

func newLeftovers(router *route.Router) *leftovers {
	return &leftovers{
		found: source.Leftovers{Misnamed: map[string]int{}, Elsewhere: map[string]string{}},
		rows:  map[string]spill.Run[finding.Row]{}, skipped: map[string][]string{}, misses: router.WatchExclusions(),
	}
}

func (l *leftovers) warn(w finding.Warning) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.found.Warnings = l.found.Warnings.With(w)
}

func (l *leftovers) skip(kind string, name route.TableName) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.skipped[kind] = append(l.skipped[kind], name.String())
}

// leave notes an entry that is another shard's.
func (l *leftovers) leave(name route.TableName, to route.Destination) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.misses.IsPartial = true
	if to.Table != "" && !to.Skip {
		l.found.Elsewhere[to.Table] = max(l.found.Elsewhere[to.Table], name.String())
	}
}

// reject makes an error row of a name, for a table or a database that has no destination to be refused.
func (l *leftovers) reject(space *spill.Space, name string, why *finding.Finding) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if why.Code == finding.BadTableName {
		l.found.Misnamed[name] = 1
	}
	l.rows[name], err = spill.Write(space, func(add func(finding.Row) error) error { return add(finding.Row{File: name, Finding: why}) })
	return err
}

func (l *leftovers) addStrays(table route.TableName, s strays) error {
	rows, err := s.rows.Finish()
	l.mu.Lock()
	defer l.mu.Unlock()
	if rows.Len() > 0 {
		l.rows[table.String()] = rows
	}
	l.found.Newest, l.found.Late = max(l.found.Newest, s.newest), l.found.Late+s.late
	return err
}

// watch shows the entries of exclude a path, or a table's name.
func (s *search) watch(path, below string, isSkipped bool) {
	if s.Router.HasExclusions() {
		s.leftovers.mu.Lock()
		defer s.leftovers.mu.Unlock()
		s.leftovers.misses.SeeBelow(path, below, isSkipped)
	}
}

func (l *leftovers) finish(space *spill.Space) (_ source.Leftovers, err error) {
	var runs []spill.Run[finding.Row]
	for _, name := range slices.Sorted(maps.Keys(l.rows)) {
		runs = append(runs, l.rows[name])
	}
	// Two tables may share a folder.
	l.found.Unrouted, err = spill.Write(space, func(add func(finding.Row) error) error {
		return spill.EachDistinct(runs, func(row *finding.Row) error { return add(*row) })
	})
	slices.SortFunc(l.found.Warnings, func(a, b finding.Warning) int { return strings.Compare(a.Text, b.Text) })
	var counts []string
	for _, kind := range []string{view, iceberg, link, excluded} {
		if names := l.skipped[kind]; len(names) > 0 {
			counts = append(counts, fmt.Sprintf("%s (%s)", finding.Plural(len(names), kind), abridged(names)))
		}
	}
	if len(counts) > 0 {
		l.found.Warnings = l.found.Warnings.With(finding.Warn(finding.TablesSkipped, "Skipped in the metastore: %s.", strings.Join(counts, "; ")))
	}
	l.found.Warnings = l.found.Warnings.With(l.misses.Warnings()...)
	return l.found, err
}

func abridged(names []string) string {
	return strings.Join(finding.Abridge(slices.Sorted(slices.Values(names)), namedTables), ", ")
}
