package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

const (
	// With Terraform's frame around a warning, and its closing note, this many lines make at most 80.
	summaryLines = 64
	// Terraform wraps a longer line, unless that starts with a space.
	summaryWidth = 74
)

const seeReport = "a report_file shows more"

// limits say how much of each list is written.
type limits struct {
	blocked, others, notes extent
	// entries are those of overrides that are sure, and choices the others.
	names, entries, choices int
}

// extent is how many topics a chapter shows, and how many fixes of each.
type extent struct{ topics, fixes int }

func evenLimits(names, fixes, topics, entries int) limits {
	e := extent{topics, fixes}
	return limits{blocked: e, others: e, notes: e, names: names, entries: entries, choices: entries}
}

func (l limits) of(c *chapter) extent {
	switch c.Heading {
	case blockedHeading:
		return l.blocked
	case notesHeading:
		return l.notes
	}
	return l.others
}

// Text is the summary for a terminal. It starts with little of each list, and adds what matters most while that fits.
func (s *Summary) Text() string {
	chapters, paste, totals, ready := s.chapters(), s.paste(), s.totals(), s.readyLists()
	l := evenLimits(1, 1, 1, 0)
	write := func() []string {
		lines := totals.lines(l)
		for _, c := range chapters {
			lines = slices.Concat(lines, []string{""}, c.lines(l))
		}
		for _, list := range ready {
			lines = slices.Concat(lines, []string{""}, wrap("", "  ", list.lead+some(list.names, l.names)))
		}
		if block := paste.lines(l); len(block) > 0 {
			advice := paste.advice(func(items []string) string { return some(items, min(l.names, shownCauses)) })
			lines = slices.Concat(lines, []string{""}, wrap("", "", advice), indented("  ", block))
		}
		return lines
	}
	for _, step := range []struct {
		limit *int
		most  int
	}{
		{&l.entries, 1}, {&l.blocked.topics, 12}, {&l.names, 4}, {&l.entries, 6}, {&l.blocked.fixes, 4}, {&l.others.topics, 6}, {&l.names, 16},
		{&l.others.fixes, 3}, {&l.entries, 20}, {&l.blocked.topics, 30}, {&l.others.topics, 30}, {&l.choices, 6}, {&l.notes.topics, 5}, {&l.names, 40},
		{&l.entries, 60}, {&l.blocked.fixes, 60}, {&l.others.fixes, 60}, {&l.choices, 60}, {&l.notes.fixes, 10}, {&l.names, 200},
	} {
		// The whole of a list can be shorter than most of it, so the search goes downward.
		least := *step.limit
		for *step.limit = step.most; *step.limit > least && len(write()) > summaryLines; {
			*step.limit--
		}
	}
	return strings.Join(finding.Abridge(write(), summaryLines), "\n")
}

type nameList struct {
	lead  string
	names []string
}

// readyLists keeps the tables without work apart, since a plan does not judge the files that an earlier one has registered.
func (s *Summary) readyLists() []nameList {
	lists := []nameList{{lead: "Ready: "}, {lead: "Ready, with nothing to do (warnings of earlier plans still hold): "}}
	for _, t := range s.Tables {
		switch {
		case t.Verdict() != Ready:
		case t.HasWork:
			lists[0].names = append(lists[0].names, t.Name)
		default:
			lists[1].names = append(lists[1].names, t.Name)
		}
	}
	return slices.DeleteFunc(lists, func(l nameList) bool { return len(l.names) == 0 || len(l.names) == len(s.Tables) })
}

func some(names []string, most int) string { return strings.Join(finding.Abridge(names, most), ", ") }

func (t totals) lines(l limits) []string {
	lines := []string{t.sentence()}
	if t.created+t.changed == 0 {
		return lines
	}
	var widths [3]int
	cells := make([][3]string, len(t.Amounts))
	for i, a := range t.Amounts {
		cells[i] = [3]string{counted(a.Files, "file"), counted(a.Rows, "row"), finding.Bytes(a.Bytes)}
		for j, cell := range cells[i] {
			widths[j] = max(widths[j], len(cell))
		}
	}
	for i, a := range t.Amounts {
		lines = append(lines, fmt.Sprintf("  %-6s  %*s  %*s  %*s", a.Verb, widths[0], cells[i][0], widths[1], cells[i][1], widths[2], cells[i][2]))
	}
	remarks := t.remarks()
	if len(t.evolved) > 0 {
		remarks = append(remarks, "It changes the schema of "+some(t.evolved, l.names)+".")
	}
	return append(lines, wrap("", "", strings.Join(remarks, " "))...)
}

// counted pads the singular, so that the numbers stand in a column.
func counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun + " "
	}
	return grouped(n) + " " + noun + "s"
}

func (c *chapter) lines(l limits) []string {
	lines := []string{strings.TrimSpace(c.Heading + ". " + c.Meaning)}
	for i, t := range c.Topics {
		if i == l.of(c).topics && len(c.Topics) > i+1 {
			return append(lines, fmt.Sprintf("  and %d more causes; %s", len(c.Topics)-i, seeReport))
		}
		lines = append(lines, wrap("  ", "  ", t.Heading())...)
		for j, f := range t.Fixes {
			if j == l.of(c).fixes && len(t.Fixes) > j+1 {
				lines = append(lines, "    "+t.rest(j))
				break
			}
			lines = append(lines, f.lines(l)...)
		}
	}
	return lines
}

// lead is what stands before the cure or the words.
func (f *fix) lead(mostNames int) string {
	lead := cmp.Or(f.all, some(f.Tables, mostNames))
	switch {
	case f.If != "" && lead != "":
		lead += ", if " + f.If
	case f.If != "":
		lead = "If " + f.If
	}
	if lead != "" && f.help != (help{}) {
		lead += ":"
	}
	return lead
}

// lines never breaks a cure, so that it can be copied.
func (f *fix) lines(l limits) []string {
	lines := wrap("    ", "    ", f.lead(l.names)+" "+f.Words)
	if f.Cure == "" {
		return lines
	}
	cure := strings.Join(f.Cure.Lines(), ", ")
	if last := len(lines) - 1; last >= 0 && len(lines[last])+len(cure) < summaryWidth {
		lines[last] += " " + cure
		return lines
	}
	return append(lines, "      "+cure)
}

// wrap starts the first line with first, and the others with rest.
func wrap(first, rest, text string) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		switch last := len(lines) - 1; {
		case last < 0:
			lines = append(lines, first+word)
		case len(lines[last])+len(word) < summaryWidth:
			lines[last] += " " + word
		default:
			lines = append(lines, rest+word)
		}
	}
	return lines
}

func indented(prefix string, lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = prefix + line
	}
	return out
}
