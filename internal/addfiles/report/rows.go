package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

// RowType is the kind of a report row.
type RowType string

// The row types, in the order in which they appear.
const (
	RowSchema     RowType = "schema"
	RowCreate     RowType = "create"
	RowUnreadable RowType = "unreadable"
	RowUnchecked  RowType = "unchecked"
	RowSummary    RowType = "summary"
)

// Row is one row of a table's report.
type Row struct {
	Type      RowType
	SchemaKey string
	// Schema is Iceberg schema JSON.
	Schema           string
	Files            int
	Changes          []string
	Allowed          bool
	Reason           string
	WouldCreateTable bool
}

// Rows returns the report of one table.
func Rows(p *plan.Plan) []Row {
	var (
		e                     = &p.Evidence
		rows                  []Row
		allowed, incompatible share
	)
	for _, g := range e.Schemas {
		if g.Verdict.Allowed() {
			allowed.add(g)
		} else {
			incompatible.add(g)
		}
		rows = append(rows, Row{
			Type: RowSchema, SchemaKey: g.Schema.Label(), Schema: g.Schema.Canonical, Files: g.Files,
			Changes: finding.Texts(g.Verdict.Changes), Allowed: g.Verdict.Allowed(), Reason: strings.Join(g.Verdict.Reasons, "; "),
		})
	}
	if createsColumns(p, allowed.schemas) {
		rows = append(rows, createRow(p, allowed.files))
	}
	if n := e.Counts.Unreadable; n > 0 {
		rows = append(rows, Row{Type: RowUnreadable, Files: n, Reason: strings.Join(causeLines(p.Causes.Unreadable, ""), "; ")})
	}
	if n := e.Counts.Unchecked; n > 0 {
		row := Row{Type: RowUnchecked, Files: n, Allowed: admitsUnchecked(p)}
		if !row.Allowed {
			row.Reason = "ORC and Avro files are checked only if formats names them; these files become errors"
		}
		rows = append(rows, row)
	}
	summary := Row{
		Type: RowSummary, Files: e.Counts.Files, Changes: append([]string{fileCounts(p, allowed, incompatible)}, tableChanges(p)...),
		Allowed: isAllowed(p), Reason: consequence(p),
	}
	if p.Origin != "" {
		summary.Changes = append(summary.Changes, sourceLine(p))
	}
	if e.MayCreateNamespace && p.Shape.CreatesNamespace {
		summary.Changes = append(summary.Changes, createNamespace(p))
	}
	rows = append(rows, summary)
	for i := range rows {
		rows[i].WouldCreateTable = p.Creates()
	}
	return rows
}

// createsColumns reports whether there is a missing table's schema to show, given the number of its files' schemas that are allowed.
func createsColumns(p *plan.Plan, allowed int) bool {
	return p.Base == nil && (allowed > 0 || p.Creates())
}

func sourceLine(p *plan.Plan) string {
	return finding.Plain(strings.TrimSuffix("source: "+p.Origin+", "+p.Edition.Label, ", "))
}

func admitsUnchecked(p *plan.Plan) bool {
	return p.Evidence.Options.AcceptUnchecked && p.Status == plan.StatusRegistered
}

func isIncompatible(g plan.SchemaVerdict) bool { return !g.Verdict.Allowed() }

func isAllowed(p *plan.Plan) bool {
	return !slices.ContainsFunc(p.Evidence.Schemas, isIncompatible) && len(p.Evidence.Problems) == 0 && p.Status == plan.StatusRegistered
}

func createNamespace(p *plan.Plan) string {
	return "create namespace " + p.Table[:strings.LastIndexByte(p.Table, '.')]
}

// tableChanges are what the commit does that no file's schema calls for.
func tableChanges(p *plan.Plan) (changes []string) {
	if p.Evidence.RepairsMapping {
		changes = append(changes, "repair the name mapping")
	}
	if p.Commits() {
		changes = slices.Concat(changes, finding.Texts(p.Shape.Settings), finding.Abridge(finding.Texts(p.Shape.GroupNames), shownNames))
		changes = slices.Concat(changes, finding.Abridge(p.Shape.Mapped, shownNames), finding.Texts(p.Shape.FolderChanges), copies(p))
	}
	if n := p.Repairs.Entries(); n > 0 {
		changes = append(changes, "repair the metrics of "+finding.Plural(n, "file"))
	}
	if n := p.Repairs.Summaries; n > 0 {
		changes = append(changes, "repair the partition summary of "+finding.Plural(n, "manifest"))
	}
	if p.Commits() && p.Shape.Repartitions {
		changes = append(changes, finding.Plain(fmt.Sprintf("change the partition fields to [%s]", strings.Join(p.Shape.Spec.Terms(), ", "))))
	}
	return changes
}

// causeLines has a line for each of the first causes, with a verb such as " rejected" after the number of its files.
func causeLines(causes finding.Causes, verb string) (lines []string) {
	for _, c := range causes {
		text := clip(c.Cause, shownCause)
		if c.Code == finding.ReadFailed {
			// What the store answered may read otherwise when Terraform plans again, and the diff must not.
			text = "storage failed to deliver it"
		}
		if c.Files > 1 {
			text = "in the first, " + text
		}
		lines = append(lines, fmt.Sprintf("%s%s (%s): %s", finding.Plural(c.Files, "file"), verb, c.Code, text))
	}
	return finding.Abridge(lines, shownCauses)
}

// copies has a line for each of the commonest reasons for a copy, and one for all.
func copies(p *plan.Plan) (lines []string) {
	amount := func(c plan.Copied) string {
		return finding.Plural(int(c.Files), "file") + ", " + finding.Bytes(c.Bytes)
	}
	for _, why := range slices.SortedFunc(maps.Keys(p.CopiedFor), func(a, b string) int {
		return cmp.Or(cmp.Compare(p.CopiedFor[b].Files, p.CopiedFor[a].Files), cmp.Compare(a, b))
	}) {
		lines = append(lines, finding.Plain(fmt.Sprintf("copy %s: %s", amount(p.CopiedFor[why]), why)))
	}
	if len(lines) > 1 {
		lines = append(finding.Abridge(lines, shownCauses+1), "copy in all "+amount(p.Copied))
	}
	return lines
}

// share counts some of a table's schemas, and their files.
type share struct{ schemas, files int }

func (s *share) add(g plan.SchemaVerdict) { s.schemas, s.files = s.schemas+1, s.files+g.Files }

func createRow(p *plan.Plan, files int) Row {
	e := &p.Evidence
	row := Row{Type: RowCreate, Files: files, Allowed: p.Creates(), Schema: e.Folded.JSON()}
	if !row.Allowed {
		row.Reason = "the table is refused"
	}
	for _, c := range e.Folded.Children {
		row.Changes = append(row.Changes, finding.Plain(fmt.Sprintf("create %s %s %s", optionality(c), c.Name, c.Type)))
	}
	return row
}

func optionality(f *column.Field) string {
	if f.Required {
		return "required"
	}
	return "optional"
}

func fileCounts(p *plan.Plan, allowed, incompatible share) string {
	e := &p.Evidence
	var shares []string
	for i, s := range []share{allowed, incompatible} {
		if s.schemas > 0 {
			shares = append(shares, fmt.Sprintf("%d %s (%s)", s.schemas, [...]string{"allowed", "incompatible"}[i], finding.Plural(s.files, "file")))
		}
	}
	line := finding.Plural(len(e.Schemas), "schema")
	if len(shares) > 0 {
		line += ": " + strings.Join(shares, ", ")
	}
	for _, part := range []struct {
		files int
		what  string
	}{
		{e.Counts.Unreadable, "unreadable"},
		{e.Counts.Unchecked, "unchecked"},
		{e.Counts.Failed, "failed file checks"},
		{int(p.AlreadyRegistered.Files), "already registered"},
		{e.Counts.Skipped, "skipped"},
	} {
		if part.files > 0 {
			line += fmt.Sprintf("; %d %s", part.files, part.what)
		}
	}
	return line
}

func consequence(p *plan.Plan) string {
	e := &p.Evidence
	var parts []string
	if p.Status == plan.StatusRefused {
		parts = append(parts, "the table is refused: "+p.Cause)
	}
	if n := p.Errors.Len(); n == 1 {
		parts = append(parts, "1 file goes to errors")
	} else if n > 1 {
		parts = append(parts, fmt.Sprintf("%d files go to errors", n))
	}
	parts = append(parts, causeLines(p.Causes.Failed, " rejected")...)
	for _, problem := range e.Problems {
		parts = append(parts, "configuration problem: "+problem)
	}
	if p.Status == plan.StatusNotCreated {
		parts = append(parts, "the table is missing and no file can create it")
	}
	return strings.Join(parts, "; ")
}
