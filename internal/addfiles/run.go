package addfiles

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/cache"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

// tablesAtOnce is the number of tables being planned or committed side by side.
const tablesAtOnce = 24

// Run is a planned job. It holds connections and temporary space until it is closed.
type Run struct {
	// Unrouted are the error rows that have no table, ordered by path.
	Unrouted []finding.Row
	// Skipped counts the paths that were passed over before routing.
	Skipped int
	// Warnings concern the job as a whole.
	Warnings []string

	engine  *Engine
	job     Job
	began   time.Time
	catalog *catalog.Catalog
	// tables are ordered by name.
	tables  []*tableRun
	spool   spool
	readers *readers
	// unroutedNewest is the latest modification time in Unrouted.
	unroutedNewest int64
	// late counts the files that the cut-off holds back.
	late  atomic.Int64
	meter *meter
}

// Plan is the dry run. An error means that the lake or the catalog cannot be used at all; its text is safe to show.
func (e *Engine) Plan(ctx context.Context, job Job, scope Scope) (*Run, error) {
	opened, err := e.connector.Open(ctx)
	if err != nil {
		return nil, e.catalogError(err)
	}
	// Not on closing: the plan of a create keeps its run for an apply that may never come.
	defer e.cache.Trim(cache.MaxSize)
	r := &Run{engine: e, job: job, catalog: opened, began: time.Now()}
	if err = r.plan(ctx, &scope); ctx.Err() != nil {
		err = fmt.Errorf("the plan was cut short: %w", context.Cause(ctx))
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close releases the run.
func (r *Run) Close() {
	r.spool.close()
	r.catalog.Close()
}

func (r *Run) plan(ctx context.Context, scope *Scope) error {
	byName, err := r.list(ctx, scope)
	if err != nil {
		return err
	}
	others := append(slices.Collect(maps.Keys(scope.Only)), r.job.Router.FixedTable())
	if scope.Only == nil {
		others = append(others, scope.Remembered...)
	}
	for _, name := range others {
		if _, wanted := scope.Only[name]; name != "" && byName[name] == nil && (wanted || scope.Only == nil) {
			byName[name] = &tableRun{name: name}
		}
	}
	files, example := 0, ""
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		t := byName[name]
		t.folder = scope.Only[name]
		if r.tables, files = append(r.tables, t), files+len(t.files); len(t.files) > 0 {
			example = t.files[0].Path
		}
	}

	r.readers = newReaders(r.engine.readsFor(example), &r.engine.schemas)
	r.meter = startMeter(r.job.Progress, "planning", files)
	each(r.tables, func(t *tableRun) {
		if ctx.Err() == nil {
			t.prepare(ctx, r, scope)
		}
	})
	r.meter.stop()
	r.readers = nil
	if err := r.catalogIsDown(); err != nil || ctx.Err() != nil {
		return err
	}
	if scope.Only == nil {
		r.tables = slices.DeleteFunc(r.tables, func(t *tableRun) bool { return len(t.files) == 0 && t.loadErr == nil })
		r.warnOfIdleOverrides()
	}
	r.refuseTwins()
	if late := int(r.late.Load()); late > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("Left for a later plan: %s modified after %s, the time of as_of or of the last refresh.",
			finding.Plural(late, "file"), scope.Cutoff.UTC().Format(time.RFC3339)))
	}
	r.warnOfUnreachableFiles()
	if hazard := cmp.Or(r.catalog.Traits().ForbidsOutsideFiles, r.catalog.Traits().UnsafeCommits); hazard != "" {
		r.Warnings = append(r.Warnings, hazard)
	}
	return nil
}

func (r *Run) holdsBack(scope *Scope, modTime int64) bool {
	if !scope.isLate(modTime) {
		return false
	}
	r.late.Add(1)
	return true
}

// each works on tables side by side.
func each(tables []*tableRun, work func(*tableRun)) {
	var pool errgroup.Group
	pool.SetLimit(tablesAtOnce)
	for _, t := range tables {
		pool.Go(func() error {
			work(t)
			return nil
		})
	}
	_ = pool.Wait() // No task fails.
}

func (r *Run) catalogIsDown() error {
	if len(r.tables) == 0 || slices.ContainsFunc(r.tables, func(t *tableRun) bool { return t.base != nil || !catalog.Unreachable(t.loadErr) }) {
		return nil
	}
	return r.engine.catalogError(r.tables[0].loadErr)
}

func (r *Run) warnOfIdleOverrides() {
	for _, name := range slices.Sorted(maps.Keys(r.job.Overrides)) {
		if _, routed := slices.BinarySearchFunc(r.tables, name, func(t *tableRun, name string) int { return strings.Compare(t.name, name) }); !routed {
			r.Warnings = append(r.Warnings, fmt.Sprintf("overrides has the key %q, but no file goes to a table of that name. A key is a full name, such as \"default.orders\".", name))
		}
	}
}

// warnOfUnreachableFiles is about queries that will fail though the commit succeeds.
func (r *Run) warnOfUnreachableFiles() {
	if !r.catalog.VendsCredentials() {
		return
	}
	var names []string
	for _, t := range r.tables {
		if slices.ContainsFunc(t.plan.Additions, func(a plan.Addition) bool { return t.base == nil || !t.base.Encloses(a.Path) }) {
			names = append(names, t.name)
		}
	}
	if len(names) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("The catalog vends storage credentials, which usually reach only a table's own location, "+
			"and the new files of %s (first: %s) lie outside it. Give query engines their own access to the lake, or create the tables where the files are.",
			finding.Plural(len(names), "table"), names[0]))
	}
}

// refuseTwins keeps the files of two folders out of one table, where a catalog ignores letter case.
func (r *Run) refuseTwins() {
	first := map[string]*tableRun{}
	for _, t := range r.tables {
		twin := first[strings.ToLower(t.name)]
		if twin == nil {
			first[strings.ToLower(t.name)] = t
			continue
		}
		twin.hasTwin, t.hasTwin = true, true
		if r.catalog.Traits().FoldsCase || t.base != nil && twin.base != nil && t.base.Metadata().TableUUID() == twin.base.Metadata().TableUUID() {
			why := finding.New(finding.TableRefused, "this catalog takes %q and %q for one table; rename or exclude one of their folders", twin.name, t.name)
			twin.refuse(r, why)
			t.refuse(r, why)
		}
	}
}

// Plans returns each table's plan, ordered by name.
func (r *Run) Plans() []*plan.Plan {
	plans := make([]*plan.Plan, len(r.tables))
	for i, t := range r.tables {
		plans[i] = t.plan
	}
	return plans
}

// Errors returns every error row, ordered by table and path.
func (r *Run) Errors() []finding.Row {
	rows := slices.Clone(r.Unrouted)
	for _, t := range r.tables {
		rows = append(rows, t.plan.Errors...)
	}
	return rows
}
