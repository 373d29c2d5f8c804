package faulttest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

// In stored-v1, orders/1 and users/1 are registered and the table clash is refused. Then orders/2 arrived,
// and a refresh saved it in its scan.
var storedV1 = newSample("stored-v1", "stored")

func TestWhatVersion1StoredStillOpens(t *testing.T) {
	w, s := storedV1.open(t)
	users := s.Describe("users")
	before := w.State(laketest.Address)
	check.Equal(t, "the snapshot in the state", before.Tables["stored.users"].SnapshotID.String(), fmt.Sprint(users.SnapshotID))
	check.Contains(t, before.RefusedTables["stored.clash"], `column "id" is string`)

	// Without a refresh, the saved scan alone knows of orders/2.
	check.Contains(t, w.Apply("-refresh=false").OK().Warnings(), "stored.clash refused", "s3://lake/stored-v1/stray")
	check.Equal(t, "the rows", laketest.Canonical(s.Read("orders").Rows), []string{`{"id":1}`, `{"id":2,"note":"new"}`})
	w.Converged()

	// Without the state, the table's properties alone know our last snapshot.
	w.LoseState()
	w.Apply().OK()
	after := w.State(laketest.Address).Tables["stored.users"]
	check.Equal(t, "the entry that the catalog gives", []any{after.SnapshotID.String(), after.Files, after.Rows}, []any{fmt.Sprint(users.SnapshotID), 1, 1})
	check.Equal(t, "the commits", s.Describe("users").Commits, users.Commits)
}

func TestANewerStateIsAClearError(t *testing.T) {
	w, _ := storedV1.open(t)
	w.Write(terraform.StateFile, strings.Replace(w.Read(terraform.StateFile), `"schema_version": 1`, `"schema_version": 99`, 1))
	check.Contains(t, w.Plan().Failed().Errors(), "newer provider version")
}

func TestANewerPinIsAClearErrorUntilARefresh(t *testing.T) {
	w, _ := storedV1.open(t)
	private := func(scan string) string {
		encoded, err := json.Marshal(map[string][]byte{"pin": []byte(scan)})
		check.NoError(t, err)
		return base64.StdEncoding.EncodeToString(encoded)
	}
	state := w.Read(terraform.StateFile)
	w.Write(terraform.StateFile, strings.Replace(state, private(laketest.SavedScans(t, state)["lake"]), private(`{"version":99,"review":[]}`), 1))
	check.Contains(t, w.Plan("-refresh=false").Failed().Errors(), "newer release", "version 99", "upgrade the provider")
	w.Plan().OK()
}

func TestANewerTableIsRefusedAlone(t *testing.T) {
	t.Parallel()
	c := open(t, laketest.SQLiteAndDisk)
	c.PutRows("fine/1", "properties/1", "summary/1")
	c.register()
	c.Python("properties", "table.transaction().set_properties({'addfiles.version': '99'}).commit_transaction()")
	c.Python("summary", "table.append(pa.table({'id': [100]}), {'addfiles.version': '99'})")
	c.PutRows("fine/2", "properties/2", "summary/2")
	d := c.plan()
	for _, table := range []string{"properties", "summary"} {
		check.Contains(t, d.tables[c.Table(table)].refusal, "newer release", `"99"`, "upgrade the provider")
	}
	check.Equal(t, "the failures", c.apply(d), nil)
	c.Holds("properties", "properties/1")
	c.HoldsAll("fine")
}
