package acceptance

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

const reportAddress = "data.iceberg_registration_report.lake"

// noCache keeps a provider that runs in this process out of the developer's cache folder.
var noCache = []string{`cache_dir = ""`}

// outcome is all that was seen during one step.
type outcome struct {
	before, after         map[string]*laketest.Table // by PyIceberg
	prior, planned, state laketest.Registration
	report                report // the data source, read in the same plan

	planErrors, applyErrors []laketest.ErrorRow // errors_file after each
	planWarnings            string
	applyWarnings           string
	secondPlanWarnings      string
}

type report struct {
	Rows         []reportRow         `json:"rows"`
	Errors       []laketest.ErrorRow `json:"errors"`
	ErrorCount   int                 `json:"error_count"`
	SkippedCount int                 `json:"skipped_count"`

	ErrorsByCode  map[string]int                           `json:"errors_by_code"`
	BlockedTables []string                                 `json:"blocked_tables"`
	SchemaChanges []struct{ Table, Action, Column string } `json:"schema_changes"`
}

type reportRow struct {
	Table            string   `json:"table"`
	RowType          string   `json:"row_type"`
	SchemaKey        string   `json:"schema_key"`
	Schema           string   `json:"schema"`
	NumFiles         int      `json:"num_files"`
	Changes          []string `json:"changes"`
	Allowed          bool     `json:"allowed"`
	Reason           string   `json:"reason"`
	WouldCreateTable bool     `json:"would_create_table"`
}

// runAll runs each scenario on each of its backends, in parallel.
func runAll(t *testing.T, scenarios []scenario) {
	laketest.Acceptance(t)
	t.Parallel()
	for _, sc := range scenarios {
		for _, b := range sc.on {
			t.Run(sc.name+"/"+b.Name, func(t *testing.T) {
				t.Parallel()
				run(t, sc, b.Open(t))
			})
		}
	}
}

// run plans and applies each step. terraform-plugin-testing then fails the step unless a second plan
// is empty, with and without a refresh, and at the end destroys the resource.
func run(t *testing.T, sc scenario, s *laketest.Site) {
	check.NoError(t, pointAtCLI(t))
	s.Settings = noCache
	h := &harness{t: t, site: s, scenario: sc, dir: laketest.SharedDir(t, "terraform")}
	for name, schema := range sc.existing {
		s.Catalog.CreateTable(t, s.Table(name), schema, nil)
	}
	if sc.prepare != nil {
		sc.prepare(t, s)
	}
	test := resource.TestCase{
		WorkingDir:               h.dir,
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){"iceberg": h.warnings.newServer},
	}
	for i, st := range sc.steps {
		test.Steps = append(test.Steps, h.testStep(i+1, st))
	}
	resource.Test(t, test)
	check.Equal(t, "what is stored, after destroy", s.Footprint(), h.stored)
}

type harness struct {
	t        *testing.T
	site     *laketest.Site
	scenario scenario
	dir      string
	warnings recorder
	stored   laketest.Footprint // as of the last write that was allowed
}

func (h *harness) errorsFile() string { return filepath.Join(h.dir, "errors.jsonl") }

// takeErrors removes the file, so that the next command has to write it anew.
func (h *harness) takeErrors() []laketest.ErrorRow {
	rows := laketest.ReadErrors(h.t, h.errorsFile())
	check.NoError(h.t, os.Remove(h.errorsFile()))
	return rows
}

func (h *harness) config(st step) string {
	source := fmt.Sprintf("path_pattern = %q", "$LAKE/"+cmp.Or(h.scenario.pattern, "{table}/**"))
	shared := fmt.Sprintf("%s\ntable = %q\n%s\n%s", cmp.Or(h.scenario.source, source), cmp.Or(h.scenario.table, "$NS.{table}"), h.scenario.arguments, st.arguments)
	return terraform.RequiredProviders + h.site.Blocks(fmt.Sprintf(`
resource "iceberg_file_registration" "lake" {
%[1]s
errors_file = %[2]q
}
data "iceberg_registration_report" "lake" {
%[1]s
}`, shared, h.errorsFile()))
}

func (h *harness) testStep(number int, st step) resource.TestStep {
	t, s := h.t, h.site
	var (
		o       outcome
		applies bool
	)
	beforePlan := func() {
		s.Remove(st.remove...)
		s.Put(st.put)
		if st.meanwhile != nil {
			st.meanwhile(t, s)
		}
		if st.loseState {
			h.deleteState()
		}
		o.before, h.stored = s.Tables(), s.Footprint()
		h.warnings.take()
	}
	afterPlan := func(plan *tfjson.Plan) {
		check.Equal(t, "what is stored, after plan", s.Footprint(), h.stored)
		o.planWarnings, o.planErrors = h.warnings.take(), h.takeErrors()
		change := plan.ResourceChanges[0].Change
		applies = !change.Actions.NoOp()
		convert(t, change.Before, &o.prior)
		convert(t, change.After, &o.planned)
		convert(t, values(t, plan.PriorState, reportAddress), &o.report)
		s.Lake.Put(t, st.late)
		h.stored.Lake = s.Lake.Inventory(t)
	}
	afterApply := func(state *tfjson.State) {
		convert(t, values(t, state, laketest.Address), &o.state)
		// With an empty plan, Terraform has nothing to ask the provider at apply.
		o.applyWarnings, o.applyErrors = o.planWarnings, o.planErrors
		if applies {
			o.applyWarnings, o.applyErrors = h.warnings.take(), h.takeErrors()
		}
		check.Equal(t, "the lake, after apply", s.Lake.Inventory(t), h.stored.Lake)
		o.after, h.stored = s.Tables(), s.Footprint()
	}
	afterSecondPlan := func(*tfjson.Plan) {
		o.secondPlanWarnings = h.warnings.take()
		check.Equal(t, "what is stored, after the second plan", s.Footprint(), h.stored)
		checkInvariants(t, s, st, o)
		st.judge(t, s, o)
		if t.Failed() {
			t.Fatalf("in step %d: %s", number, st.name)
		}
		s.Put(st.late)
	}
	return resource.TestStep{
		PreConfig:          beforePlan,
		Config:             h.config(st),
		ConfigStateChecks:  []statecheck.StateCheck{onState(afterApply)},
		ExpectNonEmptyPlan: len(st.late) > 0,
		ConfigPlanChecks: resource.ConfigPlanChecks{
			PreApply:             []plancheck.PlanCheck{onPlan(afterPlan)},
			PostApplyPreRefresh:  []plancheck.PlanCheck{onPlan(func(*tfjson.Plan) { h.warnings.take() })},
			PostApplyPostRefresh: []plancheck.PlanCheck{onPlan(afterSecondPlan)},
		},
	}
}

func (h *harness) deleteState() {
	states, err := filepath.Glob(filepath.Join(h.dir, "*", terraform.StateFile))
	if err != nil || len(states) != 1 {
		h.t.Fatalf("state files: %v, %v", states, err)
	}
	check.NoError(h.t, os.Remove(states[0]))
}

type onPlan func(*tfjson.Plan)

func (f onPlan) CheckPlan(_ context.Context, request plancheck.CheckPlanRequest, _ *plancheck.CheckPlanResponse) {
	f(request.Plan)
}

type onState func(*tfjson.State)

func (f onState) CheckState(_ context.Context, request statecheck.CheckStateRequest, _ *statecheck.CheckStateResponse) {
	f(request.State)
}

func values(t *testing.T, state *tfjson.State, address string) map[string]any {
	t.Helper()
	for _, r := range state.Values.RootModule.Resources {
		if r.Address == address {
			return r.AttributeValues
		}
	}
	t.Fatalf("%s is not in the state", address)
	return nil
}

func convert(t *testing.T, from, to any) {
	t.Helper()
	text, err := json.Marshal(from)
	check.NoError(t, err)
	check.NoError(t, json.Unmarshal(text, to))
}
