package provider

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog/memcatalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// registered has db.a with one file.
func registered(t *testing.T) *core {
	c := newCore(t)
	c.put("a/1", laketest.IDs(1))
	c.apply()
	c.heard()
	return c
}

func TestACreateCommitsWhatItsPlanShows(t *testing.T) {
	c, errorsFile := newCore(t), filepath.Join(t.TempDir(), "errors.jsonl")
	c.arguments["errors_file"] = errorsFile
	c.put("a/1", laketest.IDs(1))
	c.put("b/1", laketest.IDs(1))
	c.put("b/2", laketest.Parquet("id string", laketest.Row{"x"}))
	check.Equal(t, "the plan", tablesIn(c.apply().PlannedState), "db.a registered 1/0?, db.b refused 0/2")
	check.Equal(t, "the state", tablesIn(c.state), "db.a registered 1/0, db.b refused 0/2")
	check.Contains(t, c.heard(), "WARNING: 1 table refused (db.{t})", "WARNING: 2 files with errors", "WARNING: The first apply needs a lake that holds still")
	check.Equal(t, "the rows in errors_file", len(laketest.ReadErrors(t, errorsFile)), 2)
}

func TestAnUpdateCommitsTheSavedScanAndThenClearsIt(t *testing.T) {
	c := registered(t)
	c.put("a/2", laketest.IDs(2))
	check.Equal(t, "the plan", tablesIn(c.refresh().PlannedState), "db.a registered 2/0?")
	c.put("a/3", laketest.IDs(3))
	check.Equal(t, "the plan at apply", tablesIn(c.apply().PlannedState), "db.a registered 2/0?")
	check.Equal(t, "the files", must(c.catalog.Engine().LiveFiles(t.Context(), "db.a")), []string{"s3://lake/a/1", "s3://lake/a/2"})
	check.Contains(t, string(c.privateKeys()[savedScanKey]), `"review":{"tables":{}},"idle":true`)
}

func TestARefreshThatFindsNothingNewChangesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCore(t)
		c.put("a/1", laketest.IDs(1))
		c.put("a/cut", laketest.Raw("PAR1 and no more of it"))
		c.put("stray", laketest.IDs(1))
		c.apply()
		unchanged := func(when string) {
			state, private := must(c.state.Unmarshal(stateType())), c.private
			time.Sleep(time.Minute)
			c.heard()
			c.refresh()
			check.Equal(t, when, []bool{state.Equal(must(c.state.Unmarshal(stateType()))), bytes.Equal(private, c.private)}, []bool{true, true})
			check.Contains(t, c.heard(), "corrupt_file", "1 table: 0 ready, 1 needs a look")
		}
		unchanged("after a create")
		c.put("a/2", laketest.IDs(2))
		c.refresh()
		unchanged("after a refresh that found a file")
		c.apply()
		unchanged("after an update")
		c.arguments["timeouts"] = map[string]any{"update": "1h"}
		c.refresh()
		c.apply()
		unchanged("after an update of the timeouts")
	})
}

func TestNewArgumentsAfterAnIdleRefreshTakeTheRejectedFilesAndNoLateOne(t *testing.T) {
	c := registered(t)
	c.put("a/2", laketest.Parquet("id long, at timestamp_ns", laketest.Row{2, nil}))
	c.refresh()
	c.apply()
	c.arguments["ignore_columns"] = []string{"at"}
	check.Equal(t, "the plan", tablesIn(c.refresh().PlannedState), "db.a registered 2/0?")
	c.put("a/3", laketest.IDs(3))
	check.Equal(t, "the plan at apply", tablesIn(c.apply().PlannedState), "db.a registered 2/0?")
}

func TestARefreshEmptiesTheReportOfATableWithNewsAlone(t *testing.T) {
	c := newCore(t)
	c.put("a/1", laketest.IDs(1))
	c.put("b/1", laketest.IDs(1))
	c.apply()
	c.put("a/2", laketest.IDs(2))
	c.refresh()
	var entries map[string]tftypes.Value
	must(0, attributeIn(c.state, tablesAttribute).As(&entries))
	check.Equal(t, "the report of a", must(loadEntry(entries["db.a"])).report, "")
	check.Contains(t, must(loadEntry(entries["db.b"])).report, "would create table")
}

func TestAFailedCommitIsAnErrorAndTheStateStaysTrue(t *testing.T) {
	c := registered(t)
	c.put("a/2", laketest.IDs(2))
	c.put("b/1", laketest.IDs(1))
	c.refresh()
	c.catalog.FailNextCommits("db.a", memcatalog.Rejection)
	c.apply()
	check.Equal(t, "the state", tablesIn(c.state), "db.a registered 1/1, db.b registered 1/0")
	check.Contains(t, c.heard(), "ERROR: 1 table failed to commit", "Of the 2 tables with work, 1 committed.")
	check.Contains(t, attributeIn(c.state, "errors_by_code").String(), `"commit_failed":tftypes.Number<"1">`)
}

func TestAFailedRefreshStopsOnlyThePlanOfTheSameArguments(t *testing.T) {
	c := registered(t)
	c.lake.Fail(func(_ memstore.Op, path string) error {
		return map[string]error{"s3://lake/": errors.New("it is down")}[path]
	})
	c.refresh()
	check.Contains(t, c.heard(), "ERROR: Cannot plan the registration (db.{t}): s3://lake/ cannot be listed: it is down.")
	c.arguments["path_pattern"] = "s3://other/{t}/**"
	c.refresh()
	check.Equal(t, "whether the plan fails", strings.Contains(c.heard(), "ERROR"), false)
}

func TestASavedScanOfAnotherVersion(t *testing.T) {
	for saved, says := range map[string]string{
		`{"version":99,"review":[]}`: "ERROR: Unreadable plan: A newer release",
		`{"review":{}}`:              "ERROR: Unreadable plan: The resource's private state is damaged",
		`{"version":1,"config":"HASH","review":{"tables":{},"warnings":["Only text."]}}`: "WARNING: Check this registration (db.{t}): Only text.",
	} {
		c := registered(t)
		hash := (&config.Arguments{PathPattern: new("s3://lake/{t}/**"), Table: "db.{t}"}).Hash()
		c.private = must(json.Marshal(map[string][]byte{savedScanKey: []byte(strings.Replace(saved, "HASH", hash, 1))}))
		c.plan(c.process())
		check.Contains(t, c.heard(), says)
	}
}

func TestValidationNamesTheArgument(t *testing.T) {
	for says, arguments := range map[string]map[string]any{
		"Invalid format_version: 2.5 cannot be used: write a whole number from 1 to 3.":     {"table": "db.t", "files": []string{}, "format_version": 2.5},
		`Invalid report_file: "plan.txt" cannot be used: its name must end in .md or .html`: {"table": "db.t", "files": []string{}, "report_file": "plan.txt"},
		"Missing path_pattern":                                {"table": "db.t"},
		`Invalid table: "db.{u}" cannot be used: it uses {u}`: {"table": "db.{u}", "path_pattern": "l/{t}/**"},
		`Invalid files[1]: "l/" cannot be used`:               {"table": "db.t", "files": []string{"l/1", "l/"}},
		`Invalid overrides["db.t"].on_unchecked_file: "yes" cannot be used: write one of reject, accept.`: {
			"table": "db.t", "files": []string{}, "overrides": map[string]any{"db.t": map[string]any{"on_unchecked_file": "yes"}},
		},
	} {
		c := newCore(t)
		c.arguments = arguments
		c.validate()
		check.Contains(t, c.heard(), "ERROR: "+says)
	}
}
