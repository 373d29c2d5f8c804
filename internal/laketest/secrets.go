package laketest

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

const logFile = "provider.log"

// Logged has the provider log all that it can, for KeepsSecrets to search. It returns the folder.
func (w *Workdir) Logged() *Workdir {
	return w.With("TF_LOG_PROVIDER=TRACE", "TF_LOG_PATH="+w.Path(logFile))
}

// KeepsSecrets checks that no secret stands in the log, a run's messages or the state. The folder must be
// Logged, a run that failed must have messages, and an apply must have left a state.
func (w *Workdir) KeepsSecrets(result Result, secrets ...string) {
	w.t.Helper()
	places := map[string]string{"the log": w.Read(logFile)}
	// Not all of the output: Terraform itself quotes the lines of configuration that a message is about.
	if result.Code != 0 || len(result.Diagnostics) > 0 {
		places["the messages"] = result.Errors() + result.Warnings()
	}
	if slices.Contains(result.Args, "apply") || w.Has(terraform.StateFile) {
		state := w.Read(terraform.StateFile)
		places["the state"] = state + strings.Join(slices.Collect(maps.Values(SavedScans(w.t, state))), "\n")
	}
	check.NoSecret(w.t, places, secrets...)
}

// SavedScans returns the scans that a refresh has left in a state, by the name of their resource.
// Private state is JSON in base64 within JSON in base64, where no search of the state's text would find it.
func SavedScans(t testing.TB, state string) map[string]string {
	t.Helper()
	var stored struct {
		Resources []struct {
			Name      string
			Instances []struct{ Private []byte }
		}
	}
	check.NoError(t, json.Unmarshal([]byte(state), &stored))
	scans := map[string]string{}
	for _, resource := range stored.Resources {
		for _, instance := range resource.Instances {
			if len(instance.Private) == 0 {
				continue
			}
			var private struct{ Pin []byte }
			check.NoError(t, json.Unmarshal(instance.Private, &private))
			scans[resource.Name] += string(private.Pin)
		}
	}
	return scans
}
