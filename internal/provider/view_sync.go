package provider

import (
	"cmp"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
)

// Other writers move table_rows, in_sync and out_of_sync_tables, so no plan ever states a new value for them.
// The refresh writes them. A plan keeps those values, or leaves them unknown where it changes something anyway.

// standing is table_rows and in_sync. Its zero value has both null, as in a state from before they existed.
type standing struct {
	// tableRows counts only if isCounted is set, and inSync only if isJudged is.
	tableRows           int64
	inSync              bool
	isCounted, isJudged bool
	// isUnknown is set in a plan that leaves both to the apply.
	isUnknown bool
}

// uncounted is the TableRows of a saved scan that has no such figure.
const uncounted = -1

// The reasons for being out of sync that only the resource knows.
const (
	notApplied   = "no apply of this resource has taken it in yet"
	notLoaded    = "it cannot be loaded"
	notRefreshed = "it has not been compared with its source since the provider was upgraded; plan with a refresh"
)

// note writes how a table stands into its entry, which it must have, and into outOfSync. was has the last count.
func (v *view) note(name string, t *review.Table, sync plan.Sync, was standing) {
	if t.LoadFailed {
		sync = plan.Sync{TableRows: uncounted, OutOfSync: cmp.Or(sync.OutOfSync, notLoaded)}
	}
	entry := v.tables[name]
	entry.standing = standing{tableRows: sync.TableRows, isCounted: true, inSync: sync.OutOfSync == "", isJudged: true}
	if sync.TableRows == uncounted {
		entry.tableRows, entry.isCounted = was.tableRows, was.isCounted
	}
	v.tables[name] = entry
	if !entry.inSync {
		v.outOfSync[name] = sync.OutOfSync
	}
}

// keep carries over why an entry that stays as it was is out of sync.
func (v *view) keep(name string, before map[string]string) {
	if !v.tables[name].inSync {
		v.outOfSync[name] = cmp.Or(before[name], notRefreshed)
	}
}

// refreshSync takes in how the tables stand now.
func (v *view) refreshSync(reviewed *review.Review) {
	before := v.outOfSync
	v.outOfSync = map[string]string{}
	for name, entry := range v.tables {
		if t := reviewed.Tables[name]; t != nil {
			v.note(name, t, t.Now, entry.standing)
		} else {
			v.keep(name, before)
		}
	}
	for name, t := range reviewed.Tables {
		if _, known := v.tables[name]; !known {
			v.outOfSync[name] = cmp.Or(t.Now.OutOfSync, notApplied)
		}
	}
}

// leaveSyncToApply makes unknown what an apply of this planned view will set. All tables are judged anew under other arguments,
// and out_of_sync_tables whenever there is an apply at all, so that a postcondition on it waits for that.
func (v *view) leaveSyncToApply(prior view, argumentsChange, timeoutsChange bool) {
	if argumentsChange {
		for name, entry := range v.tables {
			entry.standing = standing{isUnknown: true}
			v.tables[name] = entry
		}
	}
	v.outOfSync = prior.outOfSync
	v.syncIsUnknown = argumentsChange || timeoutsChange || v.differsFrom(prior)
	if !v.syncIsUnknown {
		// A file that has only another code than it had is no reason for an apply.
		v.byCode = prior.byCode
	}
}

// settleSync fills in what the plan left unknown. The review has each table of which it did.
func (v *view) settleSync(prior view, sameArguments bool, reviewed *review.Review, outcomes addfiles.Outcomes) {
	v.outOfSync, v.syncIsUnknown = map[string]string{}, false
	for name, entry := range v.tables {
		if !entry.isUnknown {
			v.keep(name, prior.outOfSync)
			continue
		}
		t := reviewed.Tables[name]
		sync := t.After
		if outcome, hadWork := outcomes[name]; hadWork {
			sync = syncAfter(t, outcome)
		}
		v.note(name, t, sync, prior.tables[name].standing)
	}
	// The refresh has seen a table all of whose files wait for as_of.
	for name, reason := range prior.outOfSync {
		_, was := prior.tables[name]
		if _, is := v.tables[name]; sameArguments && !was && !is {
			v.outOfSync[name] = reason
		}
	}
}

// syncAfter also covers a failure that came before the table was looked at.
func syncAfter(t *review.Table, outcome review.Outcome) plan.Sync {
	if outcome.Failure != nil && outcome.Sync.OutOfSync == "" {
		return plan.Sync{TableRows: t.Now.TableRows, OutOfSync: "its commit failed: " + outcome.Failure.Cause}
	}
	return outcome.Sync
}
