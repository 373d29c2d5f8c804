package provider

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestTheCommandLineTellsAPlanFromAnApply(t *testing.T) {
	t.Chdir(t.TempDir())
	check.NoError(t, laketest.Raw("PK\x03\x04 and so on").Save("plan"))
	check.NoError(t, laketest.Raw(`{"meta":{},"encrypted_data":"AAAA"}`).Save("sealed"))
	check.NoError(t, laketest.Raw("a = 1").Save("a.tfvars"))
	for line, want := range map[string][2]bool{
		"terraform plan -out plan":           {false, false},
		"terraform plan -var apply":          {false, false},
		"terraform apply":                    {true, false},
		"terraform apply -var-file a.tfvars": {true, false},
		"terraform -chdir=x apply plan":      {true, true},
		"tofu apply -json sealed":            {true, true},
		"":                                   {false, false},
	} {
		c := commandOf("1", strings.Fields(line))
		check.Equal(t, line, [2]bool{c.applies, c.hasPlanFile}, want)
	}
	check.Equal(t, "a plan file in the environment", commandOf("1", []string{"terraform", "apply"}, "-json", "'plan'").hasPlanFile, true)
	if parent := parentCommand(); parent.id == "" || parent != parentCommand() || parent.applies {
		t.Errorf("the tests' own parent is %+v", parent)
	}
}

func TestOnlyTheApplyOfAPlanGetsItsScan(t *testing.T) {
	const kept, fresh = "db.a registered 2/0?", "db.a registered 1/0?"
	for name, c := range map[string]struct {
		planner, next command
		asOf, want    string
	}{
		"the apply of its plan file":        {command{id: "1"}, command{"2", true, true}, "2020-01-01T00:00:00Z", kept},
		"the second half of the same apply": {command{"1", true, false}, command{"1", true, false}, "2020-01-01T00:00:00Z", kept},
		"a later plan":                      {command{id: "1"}, command{id: "2"}, "2020-01-01T00:00:00Z", fresh},
		"a later apply that plans itself":   {command{id: "1"}, command{"2", true, false}, "2020-01-01T00:00:00Z", fresh},
		"the apply of another plan":         {command{id: "1"}, command{"2", true, true}, "2020-01-01T00:00:01Z", fresh},
	} {
		t.Setenv("TF_DATA_DIR", t.TempDir())
		run := newCore(t)
		run.put("a/1", laketest.IDs(1))
		run.put("a/2", laketest.IDs(2))
		run.command, run.arguments["as_of"] = c.planner, "2020-01-01T00:00:00Z"
		run.plan(run.process())
		run.lake.Remove("s3://lake/a/2")
		run.command, run.arguments["as_of"] = c.next, c.asOf
		check.Equal(t, name, tablesIn(run.plan(run.process()).PlannedState), c.want)
	}
}

func TestAFailedCreateCommitsTheRestAndLeavesNeitherStateNorScan(t *testing.T) {
	data := t.TempDir()
	t.Setenv("TF_DATA_DIR", data)
	c := newCore(t)
	c.put("a/1", laketest.IDs(1))
	c.put("b/1", laketest.IDs(2))
	c.command, c.arguments["as_of"] = command{id: "1", applies: true}, "2020-01-01T00:00:00Z"
	c.plan(c.process())
	c.lake.Remove("s3://lake/a/1")
	c.apply()
	check.Contains(t, c.heard(), "ERROR: 1 table failed to commit", "vanished")
	check.Equal(t, "the files", must(c.catalog.Engine().LiveFiles(t.Context(), "db.b")), []string{"s3://lake/b/1"})
	check.Equal(t, "whether the state is null", must(c.state.Unmarshal(stateType())).IsNull(), true)
	check.Equal(t, "the kept scans", len(must(os.ReadDir(filepath.Join(data, keptScansFolder)))), 0)
}
