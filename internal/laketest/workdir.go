package laketest

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/seaweed"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

// Names that configurations and tests agree on.
const (
	Address    = terraform.Address
	AsOf       = "as_of = plantimestamp()"
	ErrorsFile = `errors_file = "errors.jsonl"` // the argument whose file Workdir.Errors reads
	PlanFile   = "saved.tfplan"
)

// Workdir is a working folder in which a failure to run the program ends the test.
type Workdir struct {
	terraform.Workdir
	t testing.TB
}

// NewWorkdir writes a configuration into a new folder and runs `init` there.
func NewWorkdir(t testing.TB, config string) *Workdir {
	t.Helper()
	w := EmptyWorkdir(t)
	w.Configure(config)
	w.Init()
	return w
}

// EmptyWorkdir returns a new folder, for the caller to fill.
func EmptyWorkdir(t testing.TB) *Workdir {
	t.Helper()
	env := slices.Concat(terraform.Environment(SharedDir(t, "home")), seaweed.Credentials(), trap(t))
	return &Workdir{terraform.Workdir{Dir: SharedDir(t, "work"), CLI: Tool(t, CLI()), Env: env}, t}
}

// trap returns variables with which the provider cannot leave the machine. A cloud client that overlooks
// its test endpoint reaches the trap instead of the cloud, and fails the test.
func trap(t testing.TB) []string {
	trap := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a request was meant for another machine: %s %s%s", r.Method, r.Host, r.URL.Path)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(trap.Close)
	return []string{
		"HTTP_PROXY=" + trap.URL, "HTTPS_PROXY=" + trap.URL, "NO_PROXY=", "no_proxy=",
		// The clients of the clouds' metadata services ignore proxies.
		"GCE_METADATA_HOST=" + trap.Listener.Addr().String(), "AZURE_TOKEN_CREDENTIALS=EnvironmentCredential",
	}
}

// With adds to the environment, and returns the folder.
func (w *Workdir) With(env ...string) *Workdir {
	w.Env = append(w.Env, env...)
	return w
}

// Configure replaces main.tf with the block that finds the provider, and config.
func (w *Workdir) Configure(config string) {
	w.t.Helper()
	check.NoError(w.t, w.Workdir.Configure(config))
}

// Read returns the text of a file in the folder, which must exist.
func (w *Workdir) Read(name string) string {
	w.t.Helper()
	return ReadFile(w.t, w.Dir, name)
}

// Write writes a file in the folder.
func (w *Workdir) Write(name, text string) {
	w.t.Helper()
	check.NoError(w.t, Raw(text).Save(w.Path(name)))
}

// Has tells whether a file is in the folder.
func (w *Workdir) Has(name string) bool {
	w.t.Helper()
	_, err := os.Stat(w.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	check.NoError(w.t, err)
	return true
}

// LoseState deletes the state, which must exist.
func (w *Workdir) LoseState() {
	w.t.Helper()
	check.NoError(w.t, os.Remove(w.Path(terraform.StateFile)))
}

// Init runs `init` with the provider of PluginDir.
func (w *Workdir) Init() {
	w.t.Helper()
	check.NoError(w.t, w.Workdir.Init(w.t.Context(), PluginDir(w.t)))
}

// Run runs any subcommand. A failing exit status is a result, and does not fail the test.
func (w *Workdir) Run(args ...string) Result {
	w.t.Helper()
	return w.Exec(w.Command(w.t.Context(), args...))
}

// Exec is Run for a command from Command or Program.
func (w *Workdir) Exec(cmd *exec.Cmd) Result {
	w.t.Helper()
	result, err := terraform.Run(cmd, (*exec.Cmd).Run)
	check.NoError(w.t, err)
	return Result{result, w.t}
}

// Validate runs `validate`.
func (w *Workdir) Validate() Result {
	w.t.Helper()
	return w.Run("validate", "-json")
}

// Plan makes a plan and saves it for ApplyPlan, PlanText and Planned.
func (w *Workdir) Plan(args ...string) Result {
	w.t.Helper()
	return w.Run(append([]string{"plan", "-json", "-out=" + PlanFile}, args...)...)
}

// ApplyPlan applies the saved plan.
func (w *Workdir) ApplyPlan() Result {
	w.t.Helper()
	return w.Run("apply", "-json", PlanFile)
}

// Apply plans and applies in one run.
func (w *Workdir) Apply(args ...string) Result {
	w.t.Helper()
	return w.Run(append([]string{"apply", "-json", "-auto-approve"}, args...)...)
}

// Converged plans, and fails the test unless the plan is empty.
func (w *Workdir) Converged(args ...string) Result {
	w.t.Helper()
	result := w.Plan(args...).OK()
	switch {
	case result.Changes == nil:
		w.t.Fatalf("the plan does not count its changes:\n%s", result.Stdout)
	case *result.Changes != 0:
		w.t.Fatalf("the plan is not empty:\n%s", w.PlanText())
	}
	return result
}

// PlanText returns the saved plan as a reviewer sees it.
func (w *Workdir) PlanText() string {
	w.t.Helper()
	return w.Run("show", "-no-color", PlanFile).OK().Stdout
}

// Planned returns the resource with this address as the saved plan has it. Unknown values are zero.
func (w *Workdir) Planned(address string) Registration {
	w.t.Helper()
	return w.Run("show", "-json", PlanFile).OK().registration(address)
}

// State returns the resource with this address as the state has it.
func (w *Workdir) State(address string) Registration {
	w.t.Helper()
	return w.Run("show", "-json").OK().registration(address)
}

// Errors returns the rows of ErrorsFile, which must have been written.
func (w *Workdir) Errors() []ErrorRow {
	w.t.Helper()
	return ReadErrors(w.t, w.Path("errors.jsonl"))
}
