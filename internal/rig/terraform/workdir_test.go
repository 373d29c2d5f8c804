package terraform

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestTheDevelopersSettingsStayOut(t *testing.T) {
	for _, name := range []string{"ICEBERG_CATALOG_URI", "AWS_PROFILE", "GOOGLE_APPLICATION_CREDENTIALS", "TF_CLI_ARGS_plan", "XDG_CACHE_HOME", "HOME", "LANG"} {
		t.Setenv(name, "theirs")
	}
	w := Workdir{Dir: t.TempDir(), CLI: "env", Env: Environment("/ours")}
	result, err := Run(w.Command(t.Context()), (*exec.Cmd).Run)
	check.NoError(t, errors.Join(err, result.Err()))
	kept := slices.DeleteFunc(strings.Split(result.Stdout, "\n"), func(entry string) bool { return !strings.HasSuffix(entry, "=theirs") })
	check.Equal(t, "what is kept", kept, []string{"LANG=theirs"})
	check.Contains(t, result.Stdout, "HOME=/ours\n", "AWS_EC2_METADATA_DISABLED=true\n", "CHECKPOINT_DISABLE=1\n")
}

func TestARunGivesItsStatusAndWhatItPrinted(t *testing.T) {
	w := Workdir{Dir: t.TempDir(), CLI: "sh"}
	run := func(printed string) Result {
		result, err := Run(w.Command(t.Context(), "-c", `echo "$0"; exit 3`, printed), (*exec.Cmd).Run)
		check.NoError(t, err)
		return result
	}
	result := run(`{"diagnostic": {"severity": "error", "summary": "Broken", "detail": "badly"}} {"changes": {"add": 1, "change": 2}}`)
	check.Contains(t, fmt.Sprint(result.Err()), "exit status 3\nerror: Broken\nbadly")
	check.Equal(t, "the warnings", result.Warnings(), "")
	check.Equal(t, "the changes", result.Changes, new(3))
	check.Equal(t, "the changes of a run that counts none", run("No JSON.").Changes, nil)
}
