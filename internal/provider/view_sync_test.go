package provider

import (
	"maps"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func known(rows int64, inSync bool) standing {
	return standing{tableRows: rows, inSync: inSync, isCounted: true, isJudged: true}
}

func standings(v view) map[string]standing {
	all := map[string]standing{}
	for name, entry := range v.tables {
		all[name] = entry.standing
	}
	return all
}

func TestSyncFromRefreshToApply(t *testing.T) {
	const registered = plan.StatusRegistered
	state := view{tables: map[string]tableView{}, refused: map[string]string{}}
	for _, name := range []string{"idle", "drifted", "unloaded", "busy", "failing"} {
		state.tables[name] = tableView{status: string(registered), standing: known(5, true)}
	}
	waiting := plan.Sync{TableRows: 5, OutOfSync: "files wait"}
	reviewed := &review.Review{Tables: map[string]*review.Table{
		"idle":     {Status: registered, Exists: true, Now: plan.Sync{TableRows: 7}},
		"drifted":  {Status: registered, Exists: true, Now: plan.Sync{TableRows: 9, OutOfSync: "other rows"}},
		"unloaded": {Status: plan.StatusRefused, LoadFailed: true},
		"busy":     {Status: registered, Exists: true, Promise: &plan.Promise{}, Now: waiting, After: plan.Sync{TableRows: 6}},
		"failing":  {Status: registered, Exists: true, Promise: &plan.Promise{}, Now: waiting, After: plan.Sync{TableRows: 6}},
		"adopted":  {Status: registered, Exists: true, Now: plan.Sync{TableRows: 3}, After: plan.Sync{TableRows: 3}},
		"late":     {Status: registered, Promise: &plan.Promise{}, Now: plan.Sync{OutOfSync: "missing"}},
	}}
	expect := func(when string, v view, want map[string]standing) {
		t.Helper()
		if got := standings(v); !maps.Equal(got, want) {
			t.Errorf("%s: got %+v", when, got)
		}
	}

	state.refresh(reviewed)
	want := map[string]standing{"idle": known(7, true), "drifted": known(9, false), "unloaded": known(5, false), "busy": known(5, false), "failing": known(5, false)}
	expect("after the refresh", state, want)
	check.Equal(t, "out of sync after the refresh", state.outOfSync, map[string]string{
		"drifted": "other rows", "unloaded": notLoaded, "busy": "files wait", "failing": "files wait", "adopted": notApplied, "late": "missing",
	})

	delete(reviewed.Tables, "late")
	planned := planView(state, reviewed)
	planned.leaveSyncToApply(state, false, false)
	for _, name := range []string{"unloaded", "busy", "failing", "adopted"} {
		want[name] = standing{isUnknown: true}
	}
	expect("in the plan", planned, want)
	check.Equal(t, "whether the plan leaves out_of_sync_tables unknown", planned.syncIsUnknown, true)

	planned.settleSync(state, true, reviewed, addfiles.Outcomes{
		"busy": {Sync: plan.Sync{TableRows: 8}}, "failing": {Failure: finding.New(finding.CommitFailed, "it is down")},
	})
	maps.Copy(want, map[string]standing{"unloaded": known(5, false), "busy": known(8, true), "failing": known(5, false), "adopted": known(3, true)})
	expect("after the apply", planned, want)
	check.Equal(t, "out of sync after the apply", planned.outOfSync, map[string]string{
		"drifted": "other rows", "unloaded": notLoaded, "failing": "its commit failed: it is down", "late": "missing",
	})
}

func TestAScanOfAnEarlierReleaseIsNeverTakenForInSync(t *testing.T) {
	saved := must(decodeSavedScan([]byte(`{"version":2,"review":{"tables":{"db.a":{"status":"refused"}}}}`)))
	planned := planView(view{}, saved.Review)
	planned.settleSync(view{}, true, saved.Review, nil)
	check.Equal(t, "whether the table is uncounted and out of sync", standings(planned)["db.a"] == standing{isJudged: true}, true)
	check.Equal(t, "out of sync", planned.outOfSync, map[string]string{"db.a": notRefreshed})
}
