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

// limits say how much of each list is written.
type limits struct{ names, fixes, topics, entries int }

// Text is the summary for a terminal. It leaves out more and more until it fits.
func (s *Summary) Text() string {
	chapters, paste, totals := s.chapters(), s.paste(), s.totals()
	var lines []string
	for _, l := range []limits{{40, 8, 20, 12}, {20, 6, 20, 8}, {12, 5, 15, 8}, {8, 4, 12, 6}, {4, 3, 12, 6}, {3, 2, 8, 4}, {2, 1, 6, 3}, {1, 1, 3, 2}, {1, 1, 1, 1}} {
		lines = totals.lines(l)
		for _, c := range chapters {
			lines = slices.Concat(lines, []string{""}, c.lines(l))
		}
		if ready := s.Names(Ready); len(ready) > 0 && len(ready) < len(s.Tables) {
			lines = slices.Concat(lines, []string{""}, wrap("", "  ", "Ready: "+some(ready, l.names)))
		}
		if block := paste.lines(l.entries); len(block) > 0 {
			lines = slices.Concat(lines, []string{""}, wrap("", "", paste.advice()), indented("  ", block))
		}
		if len(lines) <= summaryLines {
			break
		}
	}
	return strings.Join(finding.Abridge(lines, summaryLines-1), "\n")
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
		if i == l.topics && len(c.Topics) > i+1 {
			return append(lines, fmt.Sprintf("  and %d more causes; report_file has them all", len(c.Topics)-i))
		}
		lines = append(lines, wrap("  ", "  ", t.Heading())...)
		for j, f := range t.Fixes {
			if j == l.fixes && len(t.Fixes) > j+1 {
				lines = append(lines, fmt.Sprintf("    and more: %s in all", finding.Plural(len(t.Tables), "table")))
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
