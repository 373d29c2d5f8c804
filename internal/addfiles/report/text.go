package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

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
	if r.Type == RowSummary {
		details = append(details, work(p)...)
	}
	if r.Reason != "" && (r.Type == RowSummary || len(r.gist) > 0) {
		details = append(details, r.Reason)
	}
	return details
}

// work says what the apply does to the table's files. The first line names the whole set.
func work(p *plan.Plan) (lines []string) {
	c := p.Changes
	volume := func(v plan.Volume) string {
		return finding.Plural(int(v.Files), "file") + ", " + finding.Plural(int(v.Rows), "row")
	}
	if added := (plan.Volume{Files: p.Added.Files - c.Replacing.Files, Rows: p.Added.Rows - c.Replacing.Rows}); added.Files > 0 {
		lines = append(lines, "add "+volume(added))
	}
	if c.Replaced.Files > 0 {
		lines = append(lines, fmt.Sprintf("replace %s -> %s", volume(c.Replaced), finding.Plural(int(c.Replacing.Rows), "row")))
	}
	if c.Removed.Files > 0 {
		lines = append(lines, "remove "+volume(c.Removed))
	}
	if c.Compacted > 0 {
		lines = append(lines, fmt.Sprintf("  of those, compacted: %s, in place of which the source's files are added", finding.Plural(c.Compacted, "file")))
	}
	if c.OthersRows > 0 {
		lines = append(lines, "  of those, from other writers: "+finding.Plural(int(c.OthersRows), "row"))
	}
	if c.DeleteFiles > 0 {
		lines = append(lines, fmt.Sprintf("remove %s, which undoes their deletes", finding.Plural(c.DeleteFiles, "delete file")))
	}
	if len(lines) > 0 {
		lines[0] += fmt.Sprintf(" (file set %s)", p.Digest[:12])
	}
	if p.Expires && p.HasWork() {
		lines = append(lines, "expire snapshots older than "+shortDuration(p.Evidence.Options.ExpireAfter))
	}
	return lines
}

// shortDuration writes 168h for 168h0m0s.
func shortDuration(d time.Duration) string {
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}
