package report

import (
	"fmt"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

// A report has to stay readable for a table of a thousand columns. The data source has it all.
const (
	shownSchemas = 20
	shownColumns = 12
	shownChanges = 40
	shownGist    = 400
)

// Text writes the report as aligned text, for the diff.
func Text(p *plan.Plan) string {
	type line struct {
		row          Row
		label, files string
	}
	var (
		rows                  = Rows(p)
		lines                 []line
		labelWidth, fileWidth int
		schemas               int
	)
	for _, row := range rows {
		if row.Type == RowSchema {
			schemas++
			// What changes a table, or is refused, is never left out.
			if schemas > shownSchemas && row.Allowed && len(row.Changes) == 0 {
				continue
			}
		}
		l := line{row: row, label: strings.TrimSpace(string(row.Type) + " " + row.SchemaKey), files: finding.Plural(row.Files, "file")}
		if row.Files == 1 {
			l.files += " "
		}
		lines = append(lines, l)
		labelWidth, fileWidth = max(labelWidth, len(l.label)), max(fileWidth, len(l.files))
	}

	var b strings.Builder
	for _, l := range lines {
		fmt.Fprintf(&b, "%-*s  %*s  %s\n", labelWidth, l.label, fileWidth, l.files, l.row.headline())
		for _, detail := range details(p, l.row) {
			b.WriteString("  " + detail + "\n")
		}
	}
	if hidden := len(rows) - len(lines); hidden > 0 {
		fmt.Fprintf(&b, "  %s not shown: allowed\n", finding.Plural(hidden, "more schema"))
	}
	return b.String()
}

func (r Row) headline() string {
	text := "allowed"
	if !r.Allowed {
		text = "not allowed"
	}
	switch {
	case r.Type == RowSummary && r.WouldCreateTable:
		return text + ", would create table"
	case r.Type == RowSummary:
		return text
	case len(r.gist) > 0:
		gist := strings.Join(finding.Abridge(r.gist, shownColumns), ", ")
		if len(gist) > shownGist {
			gist = strings.ToValidUTF8(gist[:shownGist], "") + "..."
		}
		return text + "  " + finding.Plain(gist)
	case r.Reason != "":
		return text + ": " + r.Reason
	}
	return text
}

func details(p *plan.Plan, r Row) []string {
	details := slices.Clip(r.Changes)
	if r.shown != nil {
		details = slices.Clip(r.shown)
	}
	if r.Type == RowCreate {
		details = finding.Abridge(details, shownChanges)
	}
	if r.Type == RowSummary && p.Additions.Len() > 0 {
		details = append(details, fmt.Sprintf("add %s, %s (file set %s)",
			finding.Plural(p.Additions.Len(), "file"), finding.Plural(int(p.Added.Rows), "row"), p.Digest[:12]))
	}
	if r.Reason != "" && (r.Type == RowSummary || len(r.gist) > 0) {
		details = append(details, r.Reason)
	}
	return details
}
