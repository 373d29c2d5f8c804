package faulttest

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

var (
	soakRuns   = flag.Int("soak.runs", 24, "the number of soak runs")
	soakSeed   = flag.Uint64("soak.seed", 1, "the seed of the first soak run")
	soakAtOnce = flag.Int("soak.at-once", 12, "the number of soak runs side by side; they mostly wait")
)

// TestSoak runs random schedules of faults, races and table maintenance against a model. A seed fixes the
// schedule, but not how goroutines interleave.
func TestSoak(t *testing.T) {
	laketest.Acceptance(t)
	totals := &counters{n: map[string]int{lost: 0, doubled: 0, unreviewed: 0, untrue: 0}}
	var pool errgroup.Group
	pool.SetLimit(*soakAtOnce)
	for seed := *soakSeed; seed < *soakSeed+uint64(*soakRuns); seed++ {
		pool.Go(func() error {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { soak(t, seed, totals) })
			return nil
		})
	}
	check.NoError(t, pool.Wait())
	fmt.Println("soak:", totals)
}

type counters struct {
	mu sync.Mutex
	n  map[string]int
}

func (c *counters) add(what string, n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.n[what] += n
}

func (c *counters) String() string {
	var parts []string
	for _, what := range slices.Sorted(maps.Keys(c.n)) {
		parts = append(parts, fmt.Sprint(c.n[what], " ", what))
	}
	return strings.Join(parts, ", ")
}

type soakRun struct {
	*laketest.Site
	model
	t       *testing.T
	random  *rand.Rand
	other   *otherEngine
	tables  []string
	version int
	totals  *counters
	story   []string
}

func soak(t *testing.T, seed uint64, totals *counters) {
	random := rand.New(rand.NewPCG(seed, 0))
	r := &soakRun{
		t:      t,
		Site:   pick(random, []laketest.Backend{laketest.RESTAndS3, laketest.RESTAndDisk, laketest.RESTAndDisk, laketest.SQLiteAndS3, laketest.SQLiteAndDisk}).Open(t),
		model:  model{files: map[string]map[string]*fileModel{}, columns: map[string][]string{}, expired: map[string]bool{}},
		random: random, tables: pick(random, [][]string{{"a"}, {"a"}, {"a", "b"}}), version: 1 + random.IntN(2), totals: totals,
	}
	defer func() {
		totals.add("runs", 1)
		if t.Failed() {
			totals.add("failed runs", 1)
			t.Logf("repeat with `make soak SOAK_SEED=%d SOAK_RUNS=1`. The schedule was:\n%s", seed, strings.Join(r.story, "\n"))
		}
	}()
	r.other = newOtherEngine(t, r.Site)
	r.logf("catalog %s, lake %s, format version %d", r.Catalog.URI, r.Lake.URL, r.version)
	for round := range pick(random, []int{2, 2, 2, 3}) {
		r.round(round)
		r.judgeTables()
	}
	r.finish()
	totals.add("files", len(r.Files))
}

func (r *soakRun) logf(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.story = append(r.story, fmt.Sprintf(format, args...))
}

func (r *soakRun) blame(found []violation) {
	for _, v := range found {
		r.totals.add(v.kind, 1)
		r.t.Errorf("%s: %s", v.kind, v.what)
	}
}

func (r *soakRun) judgeTables() {
	for _, name := range r.tables {
		r.blame(r.judge(r.other, r.Table(name)))
	}
	if r.t.Failed() {
		r.t.FailNow()
	}
}

// arrive writes files, some with a column that their table may lack.
func (r *soakRun) arrive(count int) {
	for range count {
		id := r.NextID()
		path := fmt.Sprintf("%s/%02d-%d.parquet", pick(r.random, r.tables), r.random.IntN(100), id)
		r.Put(files{path: laketest.Parquet("id long, "+pick(r.random, []string{"v", "v", "w", "x"})+" long", laketest.Row{id, id})})
		r.logf("%s arrives", path)
	}
}

func (r *soakRun) newClient() *client {
	c := newClient(r.t, r.Site)
	c.formatVersion = r.version
	c.tableProperties = map[string]string{"commit.retry.min-wait-ms": "20", "commit.manifest.min-count-to-merge": "3"}
	return c
}

// round has one to three clients plan, each on a lake that has moved on, and then apply all at once beside the other engine.
func (r *soakRun) round(round int) {
	var racers []func()
	for i := range pick(r.random, []int{1, 1, 1, 2, 2, 3}) {
		r.arrive(1 + r.random.IntN(2))
		r.logf("round %d, client %d", round, i)
		if apply := r.planWithFaults(i); apply != nil {
			racers = append(racers, apply)
		}
	}
	r.arrive(r.random.IntN(2))
	name, deeds := r.Table(pick(r.random, r.tables)), pick(r.random, otherDeeds)
	r.logf("the other engine, on %s: %v", name, deeds)
	racers = append(racers, func() {
		for i, deed := range deeds {
			r.disturb(name, deed, fmt.Sprintf("other_%d_%d", round, i))
		}
	})
	var all sync.WaitGroup
	for _, racer := range racers {
		all.Go(racer)
	}
	all.Wait()
}

// planWithFaults returns the apply, or nil if the plan failed.
func (r *soakRun) planWithFaults(i int) (apply func()) {
	c := r.newClient()
	c.impatient(1)
	if r.random.IntN(2) == 0 {
		c.cacheDir = r.t.TempDir()
	}
	ctx, crash := context.WithCancel(r.t.Context())
	r.sabotage(c, r.random, crash)
	d, err := c.tryPlan(ctx)
	if err != nil {
		r.logf("  its plan fails: %v", err)
		r.totals.add("failed plans", 1)
		return nil
	}
	r.blame(judgePlan(r.Site, d))
	return func() {
		outcomes := c.tryApply(ctx, d)
		c.heal()
		r.totals.add("applies", 1)
		if ctx.Err() != nil {
			outcomes = nil
			r.totals.add("crashes", 1)
		}
		for table, failed := range outcomes {
			r.logf("client %d, %s: %+v", i, table, failed)
			if failed != nil {
				r.totals.add(failed.code, 1)
			}
		}
		r.noteApply(d, outcomes)
	}
}

// finish runs once without faults. Every file must then be in its table, be retired, or be reported as
// possibly retired from a table whose history did expire, in which case the user can still add it.
func (r *soakRun) finish() {
	c := r.newClient()
	d := c.plan()
	r.blame(judgePlan(r.Site, d))
	check.Equal(r.t, "the failures without faults", c.apply(d), nil)
	for _, row := range d.errors {
		if row.Code != "possibly_retired" || !r.expired[row.Table] {
			r.t.Errorf("without faults, %s is %s: %s", row.File, row.Code, row.Error)
		} else if !r.file(row.Table, row.File).retired {
			c.files = append(c.files, row.File)
		}
	}
	c.acceptPossiblyRetired = true
	if len(c.files) > 0 {
		r.totals.add("files held back as possibly_retired", len(c.files))
		c.register()
	}
	for _, name := range r.tables {
		for _, path := range r.PathsOf(name) {
			f := r.file(r.Table(name), r.Lake.Location(path))
			f.reviewed, f.allowed, f.owed = true, true, true
		}
	}
	r.judgeTables()
}
