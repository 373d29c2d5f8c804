package provider

import (
	"encoding/json"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog/memcatalog"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func attributeIn(state *tfprotov6.DynamicValue, name string) tftypes.Value {
	var attributes map[string]tftypes.Value
	must(0, must(state.Unmarshal(stateType())).As(&attributes))
	return attributes[name]
}

func (c *core) expectStanding(when string, want standing) {
	c.t.Helper()
	var entries, outOfSync map[string]tftypes.Value
	must(0, attributeIn(c.state, tablesAttribute).As(&entries))
	must(0, attributeIn(c.state, "out_of_sync_tables").As(&outOfSync))
	_, listed := outOfSync["db.a"]
	if got := must(loadEntry(entries["db.a"])).standing; got != want || listed != (got.isJudged && !got.inSync) {
		c.t.Errorf("%s: got %+v and %v", when, got, outOfSync)
	}
}

func (c *core) expectNoDiff(when string, planned *tfprotov6.PlanResourceChangeResponse) {
	c.t.Helper()
	if diffs := must(must(c.state.Unmarshal(stateType())).Diff(must(planned.PlannedState.Unmarshal(stateType())))); len(diffs) > 0 {
		c.t.Errorf("%s: the plan has %v", when, diffs)
	}
}

func TestAReleasedStateGainsItsFiguresWithoutADiff(t *testing.T) {
	c := registered(t)
	var entries map[string]tftypes.Value
	must(0, attributeIn(c.state, tablesAttribute).As(&entries))
	released := must(json.Marshal(map[string]any{
		"path_pattern": c.arguments["path_pattern"], "table": c.arguments["table"], "refused_tables": map[string]any{}, "file_errors": 0, "skipped_files": 0,
		"tables": map[string]any{"db.a": map[string]any{
			"status": "registered", "files": 1, "rows": 1, "file_errors": 0, "report": "text", "snapshot_id": must(loadEntry(entries["db.a"])).snapshotID,
		}},
	}))
	upgraded := must(c.process().UpgradeResourceState(t.Context(), &tfprotov6.UpgradeResourceStateRequest{
		TypeName: registrationType, Version: stateVersion, RawState: &tfprotov6.RawState{JSON: released},
	}))
	c.state, c.private = upgraded.UpgradedState, nil
	c.expectNoDiff("without a refresh", c.plan(c.process()))
	c.expectStanding("without a refresh", standing{})
	c.expectNoDiff("with a refresh", c.refresh())
	c.expectStanding("with a refresh", known(1, true))
}

func TestOnlyATimeoutChangesWithoutARefresh(t *testing.T) {
	c := registered(t)
	c.arguments["timeouts"] = map[string]any{"update": "1h"}
	check.Equal(t, "whether the plan knows out_of_sync_tables", attributeIn(c.apply().PlannedState, "out_of_sync_tables").IsKnown(), false)
	c.expectStanding("after the apply", known(1, true))
	check.Equal(t, "the diagnostics", c.heard(), "")
}

func TestATableIsOutOfSyncUntilItsCommitLands(t *testing.T) {
	c := registered(t)
	c.put("a/2", laketest.IDs(2, 3))
	c.refresh()
	c.expectStanding("after the refresh", known(1, false))
	c.catalog.FailNextCommits("db.a", memcatalog.Rejection)
	c.apply()
	c.expectStanding("after a failure", known(1, false))
	c.refresh()
	c.apply()
	c.expectStanding("after the commit", known(3, true))
	c.expectNoDiff("after the commit", c.refresh())
}

func TestAMirrorConvergesOnceItsTableIsEmpty(t *testing.T) {
	c := registered(t)
	c.arguments["mode"], c.arguments["max_shrink_percent"] = "mirror", 100
	c.lake.Remove("s3://lake/a/1")
	c.refresh()
	c.apply()
	c.expectStanding("after the commit", known(0, true))
	check.Equal(t, "the state", tablesIn(c.state), "db.a registered 0/0")
	c.expectNoDiff("after the commit", c.refresh())
}
