package addfiles

import (
	"context"
	"maps"
	"slices"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// planAll plans each table as the source yields it, and returns them in the order of their names.
func (r *run) planAll(ctx context.Context, selection source.Selection, admission diff.Admission) (tables []table, leftovers source.Leftovers, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pool := &tablePool{run: r, admission: admission, turns: make(chan struct{}, tablesAtOnce), latest: map[string]*planning{}}
	leftovers, err = r.list(ctx, selection, func(listed source.Table) { pool.start(ctx, listed) })
	if err != nil {
		cancel()
	}
	return pool.finish(ctx), leftovers, err
}

// list hands on each table as the source yields it, which may be more than once.
func (r *run) list(ctx context.Context, selection source.Selection, take func(source.Table)) (leftovers source.Leftovers, _ error) {
	meter := report.StartMeter(r.Progress, "listing", len(r.Files))
	defer meter.Stop()
	r.lake.Listed, selection.Shard = meter.Add, r.Shard
	for listed, err := range r.source().Tables(ctx, selection) {
		switch {
		case err != nil:
			return leftovers, err
		case listed.Name == "":
			leftovers = listed.Leftovers
		default:
			take(listed)
		}
	}
	return leftovers, nil
}

// tablePool plans tables side by side. Its methods are for one goroutine.
type tablePool struct {
	run       *run
	admission diff.Admission
	turns     chan struct{}
	all       sync.WaitGroup
	latest    map[string]*planning
	// meter starts with the first table.
	meter *report.Meter
}

// planning is the work on one value that the source has yielded.
type planning struct {
	listed source.Table
	cancel context.CancelFunc
	result table
}

// start drops any earlier work on the table. It waits for its turn on a goroutine of its own, so that the source never has to.
func (p *tablePool) start(ctx context.Context, listed source.Table) {
	if p.meter == nil {
		p.meter = report.StartMeter(p.run.Progress, "planning", 0)
	}
	work, done := &planning{listed: listed}, p.meter.Add
	if earlier := p.latest[listed.Name]; earlier != nil {
		earlier.cancel()
		done = uncounted
	}
	ctx, work.cancel = context.WithCancel(ctx)
	p.latest[listed.Name] = work
	p.all.Go(func() {
		p.turns <- struct{}{}
		defer func() { <-p.turns }()
		if ctx.Err() == nil {
			work.result = p.run.planTable(ctx, listed, p.admission, done)
		}
	})
}

func (p *tablePool) finish(ctx context.Context) (tables []table) {
	if p.meter == nil {
		return nil
	}
	defer p.meter.Stop()
	names, files := slices.Sorted(maps.Keys(p.latest)), 0
	for _, work := range p.latest {
		files += work.listed.Files.Len()
	}
	p.meter.SetTotal(files)
	p.all.Wait()
	// Which tables got the last of the disk is a matter of timing. Planned again, all that need it fail alike.
	for _, name := range names {
		if work := p.latest[name]; ctx.Err() == nil && work.result.space.Overflowed() {
			p.start(ctx, work.listed)
		}
	}
	p.all.Wait()
	for _, name := range names {
		tables = append(tables, p.latest[name].result)
	}
	return tables
}
