package laketest

import (
	"encoding/json"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

// Result is one run of Terraform or OpenTofu in a test.
type Result struct {
	terraform.Result
	t testing.TB
}

// OK fails the test unless the run succeeded.
func (r Result) OK() Result {
	r.t.Helper()
	check.NoError(r.t, r.Err())
	return r
}

// Failed fails the test if the run succeeded.
func (r Result) Failed() Result {
	r.t.Helper()
	if r.Code == 0 {
		r.t.Fatalf("%s: succeeded, want a failure\n%s", strings.Join(r.Args, " "), r)
	}
	return r
}

// Registration holds the computed attributes of an iceberg_file_registration.
type Registration struct {
	Tables          map[string]TableEntry `json:"tables"`
	RefusedTables   map[string]string     `json:"refused_tables"`
	OutOfSyncTables map[string]string     `json:"out_of_sync_tables"`
	FileErrors      int                   `json:"file_errors"`
	ErrorsByCode    map[string]int        `json:"errors_by_code"`
	SkippedFiles    int                   `json:"skipped_files"`
}

// TableEntry is one element of `tables`.
type TableEntry struct {
	Status     string      `json:"status"`
	Files      int         `json:"files"`
	Rows       int         `json:"rows"`
	TableRows  int         `json:"table_rows"`
	InSync     bool        `json:"in_sync"`
	FileErrors int         `json:"file_errors"`
	SnapshotID json.Number `json:"snapshot_id"`
	Report     string      `json:"report"`
}

func (r Result) registration(address string) (found Registration) {
	r.t.Helper()
	type values struct {
		Root struct {
			Resources []struct {
				Address string
				Values  json.RawMessage
			}
		} `json:"root_module"`
	}
	var shown struct {
		State values `json:"values"`
		Plan  values `json:"planned_values"`
	}
	check.NoError(r.t, json.Unmarshal([]byte(r.Stdout), &shown))
	for _, resource := range append(shown.State.Root.Resources, shown.Plan.Root.Resources...) {
		if resource.Address == address {
			check.NoError(r.t, json.Unmarshal(resource.Values, &found))
			return found
		}
	}
	r.t.Fatalf("%s: there is no %s", strings.Join(r.Args, " "), address)
	return found
}

// ErrorRow is one line of an errors_file.
type ErrorRow struct {
	File  string `json:"file"`
	Table string `json:"table"`
	Code  string `json:"code"`
	Error string `json:"error"`
}

// ReadErrors reads an errors_file, which must exist.
func ReadErrors(t testing.TB, path string) []ErrorRow {
	t.Helper()
	var rows []ErrorRow
	for line := range strings.Lines(ReadFile(t, path)) {
		var row ErrorRow
		check.NoError(t, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return rows
}
