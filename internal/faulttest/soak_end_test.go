package faulttest

import (
	"path"
	"slices"
	"strings"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

// finish runs each resource without faults, on a lake and tables that stand still, until it has no work left.
func (r *soakRun) finish() {
	r.logf("the quiet end")
	for _, res := range slices.Backward(r.resources) {
		r.refresh(res)
		res.prefix, res.maxShrink = res.root, 100
		last := r.converge(res)
		for _, t := range r.tables {
			if last.review.Tables[t.name] != nil {
				r.judgeEnd(last, t)
			}
		}
		if r.calm && res.mode == appendMode {
			r.acceptHeldBack(last)
		}
		r.judgeAtRest()
	}
}

// acceptHeldBack follows the remedy of possibly_retired for the files that are new, which must then come in.
func (r *soakRun) acceptHeldBack(last *attempt) {
	held := r.filesWhere(func(f *lakeFile) bool { return last.settings.names(f.location) && !f.table.hasTaken(f) })
	if len(held) == 0 {
		return
	}
	a := r.newAttempt(last.resource, nil)
	a.settings.byList, a.settings.list, a.settings.acceptsRetired = true, nil, true
	for _, f := range held {
		a.settings.list = append(a.settings.list, f.location)
	}
	if a.plan() {
		a.apply()
	}
	for _, f := range held {
		if f.table.hasTaken(f) {
			r.totals.add("all", "files held back and added once accepted", 1)
		} else if !slices.ContainsFunc(a.errors, func(row laketest.ErrorRow) bool { return row.File == f.location && row.Code == "possible_replacement" }) {
			r.blame(stalled, f.table, "%s stays out though it was accepted", f.location)
		}
	}
}

// converge returns the first plan without work.
func (r *soakRun) converge(res *resource) *attempt {
	const mostApplies = 2
	_, isOnRealClock := r.ground.(servers)
	for applies := 0; ; applies++ {
		r.pause(2 * time.Second)
		a := r.newAttempt(res, nil)
		if !a.plan() {
			r.t.Fatalf("without faults, the plan of %s fails", a)
		}
		a.apply()
		if len(a.review.Work()) == 0 {
			return a
		}
		for _, t := range r.tables {
			outcome, hadWork := a.outcomes[t.name]
			shown := a.review.Tables[t.name]
			switch {
			case !hadWork:
			case outcome.Failure != nil:
				r.blame(stalled, t, "without faults, %s fails: %s", a, outcome.Failure.Cause)
			case applies == mostApplies && isOnRealClock && res.expires && shown.Added.Files == 0 && shown.Changes == (plan.Changes{}):
				// One snapshot after another may come of age between the plans.
			case applies == mostApplies:
				r.blame(stalled, t, "it still has work after %d applies", applies)
			default:
				r.judgeSync(a, t, "its plan for after the apply", shown.After)
				r.judgeSync(a, t, "its apply", outcome.Sync)
			}
		}
		r.judgeAtRest()
	}
}

// judgeEnd counts how a table ends, and blames the provider if it gave up without cause.
func (r *soakRun) judgeEnd(a *attempt, t *tableModel) {
	shown, end := a.review.Tables[t.name], "out of sync"
	switch {
	case shown.Now.OutOfSync == "":
		end = "in sync"
	case shown.Status == plan.StatusRefused:
		end = "refused"
	case slices.ContainsFunc(r.namedFiles(a, t), func(f *lakeFile) bool { return !t.hasTaken(f) }):
		end = "with files held back"
	}
	group := "tables at the end, " + a.settings.mode
	if a.settings.mode == appendMode {
		r.totals.add(group, end, 1)
		r.judgeHeldBack(a, t)
		return
	}
	if r.mayStall(a, t) {
		r.totals.add(group+" with an obstacle", end, 1)
		return
	}
	missing, surplus := r.compare(a, t)
	alone := len(surplus) == 0
	if a.settings.mode == mirrorMode {
		surplus = slices.DeleteFunc(surplus, func(held heldRow) bool { return held.origin == "" || r.fileAt(held.origin).owner != a.resource })
	}
	if end == "out of sync" && !alone {
		end = "following beside others' rows"
	}
	r.totals.add(group, end, 1)
	if len(missing)+len(surplus) > 0 {
		r.blame(stalled, t, "%s ends %s (%s): %s", a, end, shown.Now.OutOfSync, describe(missing, surplus))
	} else if alone && end != "in sync" && t.loaded != nil && len(t.excused) == 0 {
		r.blame(untrue, t, "it equals its source, and %s says: %s", a, shown.Now.OutOfSync)
	}
}

func (r *soakRun) namedFiles(a *attempt, t *tableModel) []*lakeFile {
	return r.filesWhere(func(f *lakeFile) bool { return f.table == t && f.until == 0 && a.settings.names(f.location) })
}

// mayStall reports whether mirror or overwrite has a reason, which the guarantees give, not to make the table follow.
func (r *soakRun) mayStall(a *attempt, t *tableModel) bool {
	deleted := t.did["delete a file"] || t.did["delete a row"] || t.did["hide a row"]
	rewritten := t.did["compact"] || deleted
	switch {
	case t.collectsGarbage() && slices.ContainsFunc(r.namedFiles(a, t), func(f *lakeFile) bool {
		return slices.ContainsFunc(t.retained, func(s *state) bool { _, has := s.marked[f.location]; return has })
	}):
		return true
	case a.settings.mode == overwriteMode:
		// Any engine's file may be a compaction once its commit has expired, and gc.enabled may have been true for that expiry.
		// Nor can it look for the originals of another source, or tell which expired commits were another tool's add_files.
		return (t.did["expire"] || len(r.resources) > 1 || a.isStranger(t)) && slices.ContainsFunc(t.head.data, func(f heldFile) bool { return f.from == nil }) &&
			t.hasExpired() && (rewritten || t.did["append"] && r.version == 1 || slices.ContainsFunc(t.registered, func(f *lakeFile) bool { return !t.keeps(f.location) }))
	}
	overwritten := a.resource != r.resources[0] && slices.ContainsFunc(r.attempts, func(b *attempt) bool { return b.settings.mode == overwriteMode })
	// Commits that added rows and expired unseen may have added any older file.
	grewUnseen := t.did["append"] && t.did["expire"]
	return deleted || overwritten || grewUnseen || a.isStranger(t) || rewritten && (t.hasExpired() || t.did["append"] || len(r.resources) > 1 || len(a.settings.removed) > 0)
}

// judgeHeldBack checks that append keeps a file out only for a reason that holds.
func (r *soakRun) judgeHeldBack(a *attempt, t *tableModel) {
	codes, waits := map[string]string{}, map[string]bool{}
	for _, row := range a.errors {
		codes[row.File] = row.Code
		// A partition's additions wait with what remove_files takes out of it, while another file is an error.
		waits[row.File] = len(a.settings.removed) > 0 && slices.ContainsFunc(a.errors, func(other laketest.ErrorRow) bool {
			return other.File != row.File && strings.Contains(row.Error, "waits for "+other.File)
		})
	}
	for _, f := range r.namedFiles(a, t) {
		known := slices.ContainsFunc(t.registered, func(g *lakeFile) bool { return g.location == f.location })
		vanished := slices.ContainsFunc(t.registered, func(g *lakeFile) bool {
			together := t.loaded.Spec().IsUnpartitioned() || len(t.loaded.Metadata().PartitionSpecs()) > 1 || g.part == f.part
			return r.fileAt(g.location).until != 0 && together && t.stillNames(g.location)
		})
		// Its lake has moved or been copied, or it is new to a table in which it cannot tell another's files from its own.
		mayRepeat := slices.ContainsFunc(t.registered, func(g *lakeFile) bool {
			isElsewhere := g.owner == a.resource && !strings.HasPrefix(g.location, a.settings.prefix+"/")
			// Once both have expired, a file that was deleted and one that was inserted look like a compaction.
			mayBeCompacted := t.did["compact"] || t.did["delete a file"] && t.did["append"] && t.hasExpired()
			return isElsewhere || (g.owner != a.resource || a.isStranger(t)) && mayBeCompacted || g.owner != a.resource && t.did["delete a row"]
		})
		switch code := codes[f.location]; {
		case known, code == "possibly_retired" && t.hasExpired(), code == "possible_replacement" && (vanished || mayRepeat || waits[f.location]):
		default:
			r.blame(stalled, t, "%s keeps out %s as %q", a, path.Base(f.location), code)
		}
	}
}
