package acceptance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// checkInvariants checks what holds after any step, whatever the lake and the arguments.
func checkInvariants(t *testing.T, s *laketest.Site, st step, o outcome) {
	everyPathHasOneFate(t, s, st, o)
	errorsAreReportedEverywhere(t, s, o)
	check.Equal(t, "refused_tables, planned and applied", o.state.RefusedTables, o.planned.RefusedTables)
	check.Equal(t, "tables, planned and applied", slices.Sorted(maps.Keys(o.state.Tables)), slices.Sorted(maps.Keys(o.planned.Tables)))
	for name, entry := range o.state.Tables {
		planned := o.planned.Tables[name]
		planned.SnapshotID, planned.TableRows, planned.InSync = entry.SnapshotID, entry.TableRows, entry.InSync // unknown until apply
		check.Equal(t, name+", planned and applied", entry, planned)
		stateIsWhatPyIcebergSees(t, s, name, o)
		onlyReadyTablesChange(t, name, o)
		applyDidWhatTheReportSaid(t, name, o)
	}
	for name, table := range o.after {
		if _, routed := o.state.Tables[name]; !routed {
			check.Equal(t, name+", which no file is routed to", table, o.before[name])
		}
	}
}

func everyPathHasOneFate(t *testing.T, s *laketest.Site, st step, o outcome) {
	fates := map[string][]string{}
	for name, table := range o.after {
		for _, file := range s.Paths(table) {
			fates[file] = append(fates[file], "in "+name)
		}
	}
	for _, e := range o.applyErrors {
		fates[s.Path(e.File)] = append(fates[s.Path(e.File)], e.Code)
	}
	for _, file := range st.skipped {
		fates[file] = append(fates[file], "skipped")
	}
	for file := range s.Files {
		if len(fates[file]) != 1 {
			t.Errorf("%s has the fates %q, want exactly one", file, fates[file])
		}
	}
	check.Equal(t, "skipped_files", o.state.SkippedFiles, len(st.skipped))
	check.Equal(t, "skipped_count", o.report.SkippedCount, len(st.skipped))
	for file := range st.late {
		check.Equal(t, file+", which no plan has shown", fates[file], nil)
	}
}

func errorsAreReportedEverywhere(t *testing.T, s *laketest.Site, o outcome) {
	check.Equal(t, "errors_file after plan and after apply", o.applyErrors, o.planErrors)
	check.Equal(t, "the data source's errors and errors_file", o.report.Errors, o.planErrors)
	check.Equal(t, "error_count", o.report.ErrorCount, len(o.planErrors))
	check.Equal(t, "planned file_errors", o.planned.FileErrors, len(o.planErrors))
	check.Equal(t, "file_errors", o.state.FileErrors, len(o.applyErrors))

	var phrases []string
	perTable, perCode := map[string]int{}, map[string]int{}
	for _, e := range o.applyErrors {
		tableless := e.Code == "unmatched_path" || e.Code == "bad_table_name"
		if e.File != s.Lake.Location(s.Path(e.File)) || e.Error == "" || tableless != (e.Table == "") {
			t.Errorf("incomplete error row: %+v", e)
		}
		perTable[e.Table]++
		perCode[e.Code]++
		phrases = append(phrases, e.Code)
	}
	if !slices.IsSortedFunc(o.applyErrors, func(a, b laketest.ErrorRow) int {
		return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.File, b.File))
	}) {
		t.Errorf("error rows are not ordered by table and path: %+v", o.applyErrors)
	}
	for _, byCode := range []map[string]int{o.planned.ErrorsByCode, o.state.ErrorsByCode, o.report.ErrorsByCode} {
		check.Equal(t, "errors_by_code", byCode, perCode)
	}
	for name, entry := range o.state.Tables {
		check.Equal(t, name+": file_errors", entry.FileErrors, perTable[name])
		check.Equal(t, name+" is in blocked_tables", slices.Contains(o.report.BlockedTables, name), entry.Status != "registered")
	}
	for name, reason := range o.state.RefusedTables {
		phrases = append(phrases, name, reason)
	}
	phrases = slices.Compact(sorted(phrases))
	check.Mentions(t, "the plan's warnings", o.planWarnings, phrases...)
	check.Mentions(t, "the apply's warnings", o.applyWarnings, phrases...)
	check.Mentions(t, "the second plan's warnings", o.secondPlanWarnings, phrases...)
}

func stateIsWhatPyIcebergSees(t *testing.T, s *laketest.Site, name string, o outcome) {
	entry, table := o.state.Tables[name], cmp.Or(o.after[name], &laketest.Table{})
	var written []record
	for _, file := range s.Paths(table) {
		for _, r := range s.Files[file].Records {
			written = append(written, withFolders(r, file, table))
		}
	}
	check.Equal(t, name+": rows written and rows read", laketest.Canonical(table.Rows), laketest.Canonical(written))
	check.Equal(t, name+": files", entry.Files, len(table.Files))
	check.Equal(t, name+": rows", entry.Rows, len(table.Rows))
	check.Equal(t, name+": table_rows", entry.TableRows, len(table.Rows))
	_, listed := o.state.OutOfSyncTables[name]
	inSync := entry.Status == "registered" && entry.FileErrors == 0
	check.Equal(t, name+": in_sync, and its place in out_of_sync_tables", []bool{entry.InSync, listed}, []bool{inSync, !inSync})
	if len(added(o.before[name], table)) > 0 {
		check.Equal(t, name+": snapshot_id", entry.SnapshotID.String(), fmt.Sprint(table.SnapshotID))
	}
}

// withFolders adds the values of a file's key=value folders that the table has a column for.
func withFolders(r record, file string, table *laketest.Table) record {
	r = maps.Clone(r)
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		key, value, _ := strings.Cut(folder, "=")
		switch table.Fields[key] {
		case "long":
			r[key] = json.Number(value)
		case "string", "date":
			r[key] = value
		}
	}
	return r
}

func onlyReadyTablesChange(t *testing.T, name string, o outcome) {
	status, before, after := o.state.Tables[name].Status, o.before[name], o.after[name]
	_, isRefused := o.state.RefusedTables[name]
	check.Equal(t, name+" stands in refused_tables", isRefused, status == "refused")
	switch {
	case status == "refused":
		check.Equal(t, name+", which is refused", after, before)
	case status == "not_created":
		check.Equal(t, name+", which is not created", after, nil)
	case after == nil:
		t.Errorf("%s is %s, but PyIceberg finds no such table", name, status)
	case before == nil:
		check.Equal(t, name+": snapshots of a new table", after.Snapshots, 1)
	default:
		snapshots := min(1, len(added(before, after)))
		check.Equal(t, name+": new snapshots", after.Snapshots-before.Snapshots, snapshots)
		// New nested columns, or ids with gaps, are committed ahead of the files.
		most := 1
		if gainedUncertainIDs(before, after) {
			most = 2
		}
		if commits := after.Commits - before.Commits; commits > most || after.Schemas-before.Schemas > commits {
			t.Errorf("%s: %d commits and %d new schemas, want one atomic commit", name, commits, after.Schemas-before.Schemas)
		}
	}
}

// gainedUncertainIDs reports whether a table's new fields are other than top-level columns with the next ids.
func gainedUncertainIDs(before, after *laketest.Table) bool {
	last := slices.Max(slices.Collect(maps.Values(before.FieldIDs)))
	for name, id := range after.FieldIDs {
		if id > last && (strings.Contains(name, ".") || id > last+len(after.FieldIDs)-len(before.FieldIDs)) {
			return true
		}
	}
	return false
}

// applyDidWhatTheReportSaid holds the data source's typed rows against what became of the table.
func applyDidWhatTheReportSaid(t *testing.T, name string, o outcome) {
	before, after := o.before[name], o.after[name]
	created := before == nil && after != nil
	var announced []string
	allowedFiles, summaries := 0, 0
	for _, r := range o.report.Rows {
		if r.Table != name {
			continue
		}
		check.Equal(t, name+": would_create_table on the "+r.RowType+" row", r.WouldCreateTable, created)
		switch {
		case r.RowType == "summary":
			summaries++
			entry := o.state.Tables[name]
			check.Equal(t, name+": files in the summary", r.NumFiles, entry.Files+entry.FileErrors+withoutRows(r.Changes[0]))
		case r.RowType == "schema" && r.Allowed:
			allowedFiles += r.NumFiles
			announced = append(announced, r.Changes...)
		case r.RowType == "create":
			announced = append(announced, r.Changes...)
		}
	}
	check.Equal(t, name+": summary rows", summaries, 1)
	if o.state.Tables[name].Status != "registered" || after == nil {
		return
	}
	check.Equal(t, name+": files announced and added", len(added(before, after)), allowedFiles)

	// Each schema is judged against the table alone, so it may announce a narrower type than the table ends with.
	made := schemaChanges(before, after)
	targets := func(changes []string) []string {
		var kept []string
		for _, change := range changes {
			words := strings.Fields(change)
			if words[0] == "add" || words[0] == "create" {
				words = slices.Delete(words, 1, 2)
			}
			kept = append(kept, words[0]+" "+words[1])
		}
		return slices.Compact(sorted(kept))
	}
	check.Equal(t, name+": columns announced and changed", targets(made), targets(announced))
	if !created {
		var typed []string
		for _, c := range o.report.SchemaChanges {
			if c.Table == name {
				typed = append(typed, c.Action+" "+c.Column)
			}
		}
		check.Equal(t, name+": schema_changes", sorted(typed), sorted(targets(made)))
	}
	for _, change := range made {
		check.Mentions(t, name+": the announced changes", strings.Join(announced, "\n"), change)
		check.Mentions(t, name+": the planned report", o.planned.Tables[name].Report, change)
	}
}

var withoutRowsTotal = regexp.MustCompile(`(\d+) skipped`)

// withoutRows reads from a totals line how many files were routed to the table and then skipped.
func withoutRows(totals string) (files int) {
	if match := withoutRowsTotal.FindStringSubmatch(totals); match != nil {
		files, _ = strconv.Atoi(match[1])
	}
	return files
}

// schemaChanges words the difference between two schemas as the report does.
func schemaChanges(before, after *laketest.Table) []string {
	var changes []string
	for field, kind := range after.Fields {
		kind, required := strings.CutSuffix(kind, "!")
		optionality := map[bool]string{true: "required", false: "optional"}[required]
		parent := field[:max(0, strings.LastIndex(field, "."))]
		if before == nil {
			if parent == "" {
				changes = append(changes, fmt.Sprintf("create %s %s %s", optionality, field, kind))
			}
			continue
		}
		old, wasRequired := strings.CutSuffix(before.Fields[field], "!")
		if old == "" && (parent == "" || before.Fields[parent] != "") {
			changes = append(changes, fmt.Sprintf("add %s %s %s", optionality, field, kind))
		}
		if old != "" && old != kind {
			changes = append(changes, fmt.Sprintf("promote %s %s to %s", field, old, kind))
		}
		if old != "" && wasRequired != required {
			changes = append(changes, fmt.Sprintf("relax %s to %s", field, optionality))
		}
	}
	return changes
}

// added returns the files that a table gained. Either table may be nil.
func added(before, after *laketest.Table) []string {
	old := cmp.Or(before, &laketest.Table{}).Files
	return slices.DeleteFunc(slices.Clone(cmp.Or(after, &laketest.Table{}).Files), func(file string) bool {
		return slices.Contains(old, file)
	})
}
