package faulttest

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// attempt is one plan and its apply. It drives the engine as the provider does.
type attempt struct {
	run      *soakRun
	number   int
	resource *resource
	settings settings
	identity source.Identity
	connection
	ctx                 context.Context //nolint:containedctx // It ends when the client crashes, be it in the plan or the apply.
	planVeil, applyVeil veil

	dryRun
	// scan is kept for a resource without state, whose apply does not read the lake again.
	scan *addfiles.Scan
	// planned is when the plan looked at the lake, and looked is the tick from which on the apply did.
	planned window
	looked  int
	// outcomes are nil until the apply has ended, and after a crash.
	outcomes       addfiles.Outcomes
	started, ended bool
}

func (a *attempt) String() string { return fmt.Sprintf("%s#%d", a.resource.name, a.number) }

func (r *soakRun) newAttempt(res *resource, faults *sabotage) *attempt {
	ctx, crash := context.WithCancel(r.t.Context())
	a := &attempt{run: r, number: len(r.attempts), resource: res, settings: res.settings, identity: res.state, ctx: ctx}
	if a.identity.ID == "" {
		a.identity = source.Identity{ID: fmt.Sprint("id-", a.number), IsNew: true}
	}
	if res.byList {
		for _, f := range r.filesWhere(func(f *lakeFile) bool { return f.until == 0 && f.owner == res }) {
			if strings.HasPrefix(f.location, res.prefix+"/") && !slices.Contains(res.excluded, path.Base(f.location)) {
				a.settings.list = append(a.settings.list, f.location)
			}
		}
	}
	a.connection = r.connect(faults, hooks{crash: crash, fault: func() { r.totals.add("all", "faults", 1) }, commit: a.watchCommit})
	r.attempts = append(r.attempts, a)
	return a
}

func (a *attempt) engine(v veil) (*addfiles.Engine, addfiles.Job) {
	ground := a.open()
	ground.Stores = veiledStores{ground.Stores, v}
	return addfiles.NewOn(a.connection.settings, ground), addfiles.Job{Spec: a.run.spec(a.settings), Identity: a.identity}
}

func (r *soakRun) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (a *attempt) plan() (ok bool) {
	r := a.run
	var remembered []string
	r.locked(func() {
		a.planned.start = r.tick
		for _, table := range r.tables {
			if !a.identity.IsNew && a.resource.lastCommit[table] != nil {
				remembered = append(remembered, table.name)
			}
		}
	})
	engine, job := a.engine(a.planVeil)
	scan, err := engine.Plan(a.ctx, job, remembered...)
	if err != nil {
		r.logf("%s: its plan fails: %v", a, err)
		r.totals.add("all", "failed plans", 1)
		return false
	}
	a.dryRun = dryRunOf(r.t, scan)
	// A first apply commits the scan that it has just made, or the review that its plan has kept.
	if a.identity.IsNew && a.number%2 == 0 {
		a.scan = scan
	} else {
		scan.Close()
	}
	for name, t := range a.review.Tables {
		r.logf("%s, %s: %s %s; adds %v, removes %v; now %+v, after %+v", a, name, t.Status, t.Reason, a.additions[name], a.removals[name], t.Now, t.After)
	}
	for _, row := range a.errors {
		r.logf("  %s is %s: %s", row.File, row.Code, row.Error)
	}
	r.locked(func() {
		a.planned.end = r.tick
		r.judgePlan(a)
	})
	return true
}

func (a *attempt) apply() {
	r := a.run
	r.locked(func() { a.started, a.looked = true, r.tick })
	r.logf("%s applies", a)
	known := a.identityAfterPlan()
	var outcomes addfiles.Outcomes
	if a.scan != nil {
		r.locked(func() { a.looked = a.planned.start })
		engine, job := a.engine(a.planVeil)
		outcomes = engine.ApplyScan(a.ctx, job, a.scan)
		a.scan.Close()
	} else {
		engine, job := a.engine(a.applyVeil)
		job.Identity = known
		outcomes = engine.Apply(a.ctx, job, a.review)
	}
	a.heal()
	r.totals.add("all", "applies", 1)

	r.mu.Lock()
	defer r.mu.Unlock()
	for _, table := range r.tables {
		r.observe(table)
	}
	a.ended = true
	if a.ctx.Err() != nil {
		r.logf("%s has crashed", a)
		r.totals.add("all", "crashes", 1)
		return
	}
	a.outcomes = outcomes
	hasFailed := false
	for name, outcome := range outcomes {
		r.logf("%s, %s: failure %v, %+v", a, name, outcome.Failure, outcome.Sync)
		if outcome.Failure != nil {
			r.totals.add("all", string(outcome.Failure.Code), 1)
			hasFailed = true
		}
	}
	// A first apply that fails stores no state.
	if !hasFailed || !a.identity.IsNew {
		a.resource.state, a.resource.applied = known, a.settings
	}
}

func (a *attempt) identityAfterPlan() source.Identity {
	return source.Identity{ID: a.identity.ID, Predecessors: slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.identity.Predecessors, a.review.Predecessors))))}
}

// refresh scans with the arguments in the state, as Terraform does before each plan. That matters only while a table knows the resource by another id.
func (r *soakRun) refresh(res *resource) {
	known := append([]string{res.state.ID}, res.state.Predecessors...)
	if res.state.ID == "" || !slices.ContainsFunc(r.tables, func(t *tableModel) bool {
		return res.lastCommit[t] != nil && !slices.Contains(known, res.lastCommit[t].identity.ID)
	}) {
		return
	}
	a := r.newAttempt(res, nil)
	a.settings, a.settings.asOf = res.applied, time.Time{}
	r.logf("%s is a refresh", a)
	if a.plan() {
		res.state = a.identityAfterPlan()
	}
}

// watchCommit has a commit judged before anything else can happen.
func (a *attempt) watchCommit(name string, commit func()) {
	r := a.run
	r.locked(func() {
		commit()
		r.committer = a
		r.observe(r.tables[slices.IndexFunc(r.tables, func(t *tableModel) bool { return t.name == name })])
		r.committer = nil
	})
}

// mayHaveCommitted reports whether a table's new snapshot may be this attempt's. A request that timed out may land after its apply has ended.
func (a *attempt) mayHaveCommitted(table string) bool {
	if a.run.reportsCommits() {
		return a == a.run.committer
	}
	return a.started && (!a.ended || a.outcomes == nil || a.outcomes[table].Failure != nil)
}

// deniesCommit reports whether the apply said that it certainly left a table as it was.
func (a *attempt) deniesCommit(table string) bool {
	f := a.outcomes[table].Failure
	return f != nil && f.Code != "commit_unknown"
}
