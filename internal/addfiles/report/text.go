package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

// A report stays short whatever the table is like. The data source and report_file have the rest.
const (
	shownSchemas = 3
	shownReasons = 3
	shownCauses  = 4
	shownNames   = 8
	shownChanges = 20
	// These two are in bytes.
	shownType  = 200
	shownCause = 400
)

// section is one or more rows of a type as the text has them.
type section struct {
	label    string
	files    int
	headline string
	details  []string
}

// Text writes the report as aligned text, for the diff. It has each column, change and reason once.
func Text(p *plan.Plan) string {
	e := &p.Evidence
	allowed := slices.DeleteFunc(slices.Clone(e.Schemas), isIncompatible)
	var sections []section
	if len(allowed) > 0 {
		sections = append(sections, allowedSection(p, allowed))
	}
	sections = append(sections, incompatibleSections(e.Schemas)...)
	if createsColumns(p, len(allowed)) {
		sections = append(sections, createSection(p, allowed))
	}
	if n := e.Counts.Unreadable; n > 0 {
		sections = append(sections, section{string(RowUnreadable), n, verdict(false), causeLines(p.Causes.Unreadable, "")})
	}
	if n := e.Counts.Unchecked; n > 0 {
		sections = append(sections, section{string(RowUnchecked), n, verdict(admitsUnchecked(p)), causeLines(p.Causes.Unchecked, "")})
	}
	return align(append(sections, summarySection(p)))
}

func align(sections []section) string {
	files := func(s section) string {
		return finding.Plural(s.files, "file") + map[bool]string{true: " "}[s.files == 1]
	}
	var labelWidth, filesWidth int
	for _, s := range sections {
		labelWidth, filesWidth = max(labelWidth, len(s.label)), max(filesWidth, len(files(s)))
	}
	var b strings.Builder
	written := map[string]bool{}
	for _, s := range sections {
		fmt.Fprintf(&b, "%-*s  %*s  %s\n", labelWidth, s.label, filesWidth, files(s), s.headline)
		for _, detail := range s.details {
			if !written[detail] {
				b.WriteString("  " + detail + "\n")
			}
			written[detail] = true
		}
	}
	return b.String()
}

func verdict(isAllowed bool) string {
	if isAllowed {
		return "allowed"
	}
	return "not allowed"
}

// clip cuts a text to about so many bytes.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "..."
}

func schemaSection(schemas []plan.SchemaVerdict, isAllowed bool) section {
	s := section{label: string(RowSchema), headline: verdict(isAllowed)}
	var labels []string
	for _, g := range schemas {
		s.files += g.Files
		labels = append(labels, fmt.Sprintf("%s (%s)", g.Schema.Label(), finding.Plural(g.Files, "file")))
	}
	if len(schemas) == 1 {
		s.label += " " + schemas[0].Schema.Label()
	} else {
		s.headline += fmt.Sprintf("  %d schemas: %s", len(schemas), strings.Join(finding.Abridge(labels, shownSchemas), ", "))
	}
	return s
}

// allowedSection has what all those schemas together change in an existing table. New columns, which are harmless, come last.
func allowedSection(p *plan.Plan, allowed []plan.SchemaVerdict) section {
	s := schemaSection(allowed, true)
	if p.Base == nil || p.Evidence.Proposed == nil {
		return s
	}
	changes := slices.Clone(p.Evidence.Proposed.Changes)
	if p.Commits() {
		// The summary has those.
		changes = changes[len(p.Evidence.Declared):]
	}
	slices.SortStableFunc(changes, func(a, b evolve.Change) int { return cmp.Compare(b.Action, a.Action) })
	hidden := map[evolve.Action]int{}
	for i, c := range changes {
		if i < shownChanges || len(changes) == shownChanges+1 {
			s.details = append(s.details, clip(finding.Plain(c.String()), 2*shownType))
		} else {
			hidden[c.Action]++
		}
	}
	for action := evolve.Actions; action > 0; action-- {
		if n := hidden[action-1]; n > 0 {
			s.details = append(s.details, fmt.Sprintf("%s %s", action-1, finding.Plural(n, "more column")))
		}
	}
	return s
}

// incompatibleSections has one for each of the first schemas that bring a reason of their own, and one for all the others.
func incompatibleSections(schemas []plan.SchemaVerdict) (sections []section) {
	var rest []plan.SchemaVerdict
	given := map[string]bool{}
	isNew := func(reason string) bool { return !given[reason] }
	for _, g := range schemas {
		if g.Verdict.Allowed() {
			continue
		}
		reasons := slices.DeleteFunc(slices.Clone(g.Verdict.Reasons), func(reason string) bool { return given[reason] })
		if len(reasons) == 0 || len(sections) == shownSchemas {
			rest = append(rest, g)
			continue
		}
		s := schemaSection([]plan.SchemaVerdict{g}, false)
		for _, reason := range finding.Abridge(reasons, shownReasons) {
			given[reason], s.details = true, append(s.details, clip(reason, shownCause))
		}
		sections = append(sections, s)
	}
	if len(rest) > 0 {
		s := schemaSection(rest, false)
		if !slices.ContainsFunc(rest, func(g plan.SchemaVerdict) bool { return slices.ContainsFunc(g.Verdict.Reasons, isNew) }) {
			s.details = []string{"for the same reasons"}
		}
		sections = append(sections, s)
	}
	return sections
}

func createSection(p *plan.Plan, allowed []plan.SchemaVerdict) section {
	s, having := section{label: string(RowCreate), headline: verdict(p.Creates())}, map[string]int{}
	for _, g := range allowed {
		s.files += g.Files
		for _, c := range g.Schema.Root.Children {
			having[c.Name] += g.Files
		}
	}
	if layout := layoutOf(p); layout != "" {
		s.headline += "  " + layout
	}
	columns := p.Evidence.Folded.Children
	for i, c := range columns {
		if i == shownChanges && len(columns) > i+1 {
			s.details = append(s.details, "create "+finding.Plural(len(columns)-i, "more column"))
			break
		}
		line := finding.Plain(fmt.Sprintf("create %s %s %s", optionality(c), clip(c.Name, shownType), clip(c.ShortType(false), shownType)))
		if n := having[c.Name]; n == 0 && !p.Evidence.Options.IsDeclared() {
			line += " (from folders)"
		} else if n > 0 && n < s.files {
			line += fmt.Sprintf(" (in %d of %d files)", n, s.files)
		}
		s.details = append(s.details, line)
	}
	return s
}

// layoutOf is "" if no table can be made of the schemas.
func layoutOf(p *plan.Plan) string {
	e := &p.Evidence
	if e.Proposed == nil {
		return ""
	}
	parts := []string{"unpartitioned"}
	if terms := e.Proposed.Spec.Terms(); len(terms) > 0 {
		parts[0] = "partitioned by " + strings.Join(finding.Abridge(terms, shownNames), ", ")
	}
	if len(e.Options.SortFields) > 0 {
		parts = append(parts, "sorted by "+strings.Join(finding.Texts(e.Options.SortFields), ", "))
	}
	return finding.Plain(fmt.Sprintf("%s, format version %d", strings.Join(parts, ", "), e.Proposed.FormatVersion))
}

func summarySection(p *plan.Plan) section {
	e := &p.Evidence
	s := section{label: string(RowSummary), files: e.Counts.Files, headline: verdict(isAllowed(p)), details: finding.Abridge(tableChanges(p), shownChanges)}
	if p.Origin != "" && (p.HasWork() || p.Status != plan.StatusRegistered) {
		s.details = slices.Insert(s.details, 0, sourceLine(p))
	}
	if p.Creates() {
		s.headline += ", would create table"
		s.details = append(s.details, finding.Plain("location: "+cmp.Or(e.Site.Shown, "chosen by the catalog")))
	}
	if n := p.AlreadyRegistered.Files; n > 0 {
		s.headline += fmt.Sprintf("; %d already registered", n)
	}
	if n := e.Counts.Skipped; n > 0 {
		s.headline += fmt.Sprintf("; %d skipped", n)
	}
	if e.MayCreateNamespace {
		// The diff must read the same when another resource creates the namespace between plan and apply, or Terraform aborts.
		s.details = append(s.details, createNamespace(p)+" if it is missing")
	}
	s.details = slices.Concat(s.details, work(p), causeLines(p.Causes.Failed, " rejected"), outcome(p))
	return s
}

// outcome is consequence without what the text has said already.
func outcome(p *plan.Plan) (lines []string) {
	switch p.Status {
	case plan.StatusNotCreated:
		if len(p.Causes.All()) == 0 {
			return []string{"the table is not created, since none of its files has any rows"}
		}
		return []string{"the table is not created, since none of its files can go in"}
	case plan.StatusRefused:
		for _, c := range p.Causes.Table {
			lines = append(lines, "the table is refused: "+clip(c.Cause, shownCause))
		}
		if len(lines) == 0 {
			return []string{"the table is refused, since not all its files fit one schema"}
		}
	case plan.StatusRegistered:
		for _, problem := range p.Evidence.Problems {
			lines = append(lines, "configuration problem: "+problem)
		}
	}
	return finding.Abridge(lines, shownCauses)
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
	if v := p.Vectors; v.Files > 0 {
		lines = append(lines, fmt.Sprintf("write %s, for %s that the source has deleted and that are not counted above", finding.Plural(int(v.Files), "deletion vector"), finding.Plural(int(v.Rows), "row")))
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
