package faulttest

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

// The provider of commit c0b3d4a made this sample, with every argument set. PyIceberg had created the table
// legacy. One apply registered the files named 1, and the next the others. Then PyIceberg deleted the row
// of pruned/1, a third apply took note, and a refresh saved its scan.
// schema.txt has what that provider accepted.
var released = newSample("released-0.1.0", "released")

// event is a file of the table events, whose day and shard stand only in its folders.
func event(id int, kind, day string, shard int) laketest.File {
	file := laketest.Parquet("id long, kind string", laketest.Row{id, kind})
	file.Records[0]["day"], file.Records[0]["shard"] = day, shard
	return file
}

// releasedLake has the rows of the sample's registered files, by table and path.
func releasedLake() map[string]files {
	return map[string]files{
		"v1": {"export/v1/1": laketest.IDs(1), "export/v1/2": laketest.IDs(2)},
		"v3": {"export/v3/1": laketest.IDs(3), "export/v3/2": laketest.IDs(4)},
		"orders": {
			"export/orders/1": laketest.Parquet("id int", laketest.Row{5}),
			"export/orders/2": laketest.Parquet("id long, note string", laketest.Row{2006, "new"}),
		},
		"events": {
			"export/events/day=2024-01-15/shard=7/1": event(7, "view", "2024-01-15", 7),
			"export/events/day=2024-01-16/shard=8/2": event(8, "click", "2024-01-16", 8),
		},
		"legacy": {"export/legacy/1": laketest.IDs(9)},
		"pruned": {"export/pruned/2": laketest.IDs(11)},
		"named":  {"loose/a": laketest.IDs(12), "loose/b": laketest.IDs(13)},
	}
}

// withoutNewAttributes drops from nested objects the attributes that they did not have then.
func withoutNewAttributes(now, then any) any {
	object, _ := now.(map[string]any)
	old, _ := then.(map[string]any)
	for name, value := range object {
		if was, had := old[name]; had {
			object[name] = withoutNewAttributes(value, was)
		} else {
			delete(object, name)
		}
	}
	return now
}

func TestWhatTheReleaseStoredIsTakenOverWithNoCommit(t *testing.T) {
	w, s := released.open(t)
	tables := releasedLake()
	holdsEachFileOnce := func() map[string]*laketest.Table {
		t.Helper()
		found := map[string]*laketest.Table{}
		for name, content := range tables {
			maps.Copy(s.Files, content)
			found[name] = s.Holds(name, slices.Collect(maps.Keys(content))...)
		}
		s.Lacks("clash")
		return found
	}
	before, stored, entries := holdsEachFileOnce(), s.Footprint(), w.State(laketest.Address)
	outputs := w.Run("output", "-json").OK().Stdout
	check.Contains(t, outputs, `"released.orders"`, "schema_incompatible")

	// Without a refresh the saved scan alone gives the warnings, and with one they are found anew.
	warnings := []string{
		"released.clash refused", "unmatched_path", s.Lake.Location("export/stray"),
		"released.legacy: format_version is 2, but applies only at creation, and the table has 1", "released.misspelt",
	}
	for _, refresh := range []string{"-refresh=false", "-refresh=true"} {
		planned := w.Converged(refresh)
		// The data source's warnings must not stand in for the resource's.
		planned.Diagnostics = slices.DeleteFunc(planned.Diagnostics, func(d terraform.Diagnostic) bool { return d.Address != laketest.Address })
		check.Mentions(t, "the warnings with "+refresh, planned.Warnings(), warnings...)
	}

	w.Apply().OK()
	// The refresh has added the figures that the release lacked.
	refreshed := w.State(laketest.Address)
	check.Equal(t, "the tables out of sync", slices.Sorted(maps.Keys(refreshed.OutOfSyncTables)), []string{"released.clash"})
	entries.OutOfSyncTables = refreshed.OutOfSyncTables
	entries.ErrorsByCode = map[string]int{"schema_incompatible": 1, "table_refused": 1, "unmatched_path": 1}
	for name, table := range before {
		if entry, listed := entries.Tables[s.Table(name)]; listed {
			entry.TableRows, entry.InSync = len(table.Rows), true
			entries.Tables[s.Table(name)] = entry
		}
	}
	check.Equal(t, "the state after an apply", refreshed, entries)
	var then, now map[string]struct{ Value any }
	check.NoError(t, json.Unmarshal([]byte(outputs), &then))
	// An error's text has gained a remedy, and another a plainer word.
	reworded := strings.NewReplacer(`; to fix that, set column_types = { id = \"string\" } with convert_files = true`, "", "Fix the cause", "Mend the cause")
	check.NoError(t, json.Unmarshal([]byte(reworded.Replace(w.Run("output", "-json").OK().Stdout)), &now))
	for name, output := range then {
		check.Equal(t, "the output "+name, withoutNewAttributes(now[name].Value, output.Value), output.Value)
	}
	check.Equal(t, "the error rows", s.Codes(w.Errors()), map[string]string{
		"export/clash/1": "table_refused", "export/clash/2": "schema_incompatible", "export/stray": "unmatched_path",
	})
	check.Equal(t, "what is stored after an apply", s.Footprint(), stored)

	// Without the state, the tables alone must tell what is registered.
	state := w.Read(terraform.StateFile)
	w.LoseState()
	w.Apply().OK()
	check.Equal(t, "what is stored after an apply without state", s.Footprint(), stored)
	check.Equal(t, "the tables", holdsEachFileOnce(), before)
	w.Write(terraform.StateFile, state)

	for name, arrival := range map[string]files{
		"v1": {"export/v1/3": laketest.IDs(21)}, "v3": {"export/v3/3": laketest.IDs(22)}, "orders": {"export/orders/3": laketest.IDs(23)},
		"legacy": {"export/legacy/3": laketest.IDs(24)}, "pruned": {"export/pruned/3": laketest.IDs(25)}, "named": {"loose/c": laketest.IDs(26)},
		"events": {"export/events/day=2024-01-17/shard=7/3": event(27, "view", "2024-01-17", 7)},
	} {
		s.Put(arrival)
		maps.Copy(tables[name], arrival)
		defer s.Remove(slices.Collect(maps.Keys(arrival))...) // The lake is the whole process's.
	}
	w.Write("terraform.tfvars", `named = ["a", "b", "c"]`)
	w.Apply().OK()
	w.Converged()
	for name, table := range holdsEachFileOnce() {
		check.Equal(t, "the commits to "+name, table.Commits, before[name].Commits+1)
		check.Equal(t, "the format version of "+name, table.FormatVersion, before[name].FormatVersion)
	}
}
