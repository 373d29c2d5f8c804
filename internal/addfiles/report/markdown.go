package report

import (
	"cmp"
	"fmt"
	"html"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

// markdownBytes fits a comment on a GitHub pull request, which takes 65,536 characters.
const markdownBytes = 60_000

// markdown has all that comes from the lake in code, where no markup, mention or link takes effect.
func (d *Document) markdown() string {
	chapters, paste := d.chapters(), d.paste()
	var b strings.Builder
	for _, l := range []limits{evenLimits(100, 50, 50, 200), evenLimits(30, 15, 30, 50), evenLimits(10, 5, 15, 15), evenLimits(3, 1, 5, 3)} {
		b.Reset()
		fmt.Fprintf(&b, "%s\n## %s\n\nThe plan of %s, made %s.\n\n", signature, d.Title(), code(d.Template), d.madeAt())
		d.totals().writeMarkdown(&b, l)
		for _, c := range chapters {
			c.writeMarkdown(&b, l)
		}
		if block := paste.lines(l); len(block) > 0 {
			advice := paste.advice(func(items []string) string { return codeList(items, l.names) })
			fmt.Fprintf(&b, "### What to set\n\n%s\n\n%s\n", advice, fenced("hcl", block))
		}
		if b.Len() < markdownBytes/2 {
			break
		}
	}
	var general []string
	for _, w := range d.Warnings {
		general = append(general, w.Text)
	}
	if general = append(finding.Abridge(general, detailedErrors), d.Details[""].errorLines()...); len(general) > 0 {
		b.WriteString(disclosure(generalHeading, general))
	}
	b.WriteString("### Tables\n\n")
	for i, t := range d.byUrgency() {
		lines := append(strings.Split(strings.TrimSuffix(t.Report, "\n"), "\n"), indented("warning: ", t.cautions())...)
		part := disclosure(fmt.Sprintf("<code>%s</code>: %s", html.EscapeString(t.Name), t.Verdict()), append(lines, d.Details[t.Name].errorLines()...))
		if b.Len()+len(part) > markdownBytes {
			fmt.Fprintf(&b, "Not shown: %s. A `report_file` that ends in `.html` has them all.\n", finding.Plural(len(d.Tables)-i, "more table"))
			break
		}
		b.WriteString(part)
	}
	return b.String()
}

func (d Detail) errorLines() (lines []string) {
	shown := d.Errors[:min(len(d.Errors), shownCauses)]
	for _, row := range shown {
		lines = append(lines, fmt.Sprintf("%s: %s: %s", row.Code, row.File, row.Error))
	}
	if more := len(d.Errors) + d.MoreErrors - len(shown); more > 0 {
		lines = append(lines, "and "+finding.Plural(more, "more error"))
	}
	return lines
}

func (t totals) writeMarkdown(b *strings.Builder, l limits) {
	b.WriteString(t.sentence() + "\n\n| | Files | Rows | Size |\n|---|--:|--:|--:|\n")
	for _, a := range t.Amounts {
		fmt.Fprintf(b, "| %s | %s | %s | %s |\n", a.Verb, grouped(a.Files), grouped(a.Rows), finding.Bytes(a.Bytes))
	}
	remarks := t.remarks()
	if len(t.evolved) > 0 {
		remarks = append(remarks, "It changes the schema of "+codeList(t.evolved, l.names)+".")
	}
	b.WriteString("\n" + strings.Join(remarks, " ") + "\n\n")
}

func (c *chapter) writeMarkdown(b *strings.Builder, l limits) {
	fmt.Fprintf(b, "### %s\n\n%s\n\n", c.Heading, c.Meaning)
	for _, t := range c.Topics[:min(len(c.Topics), l.of(c).topics)] {
		fmt.Fprintf(b, "- **%s**\n", t.Heading())
		for _, f := range t.Fixes[:min(len(t.Fixes), l.of(c).fixes)] {
			if text := f.markdown(l); text != "" {
				b.WriteString("  - " + text + "\n")
			}
		}
		if len(t.Fixes) > l.of(c).fixes {
			fmt.Fprintf(b, "  - %s\n", t.rest(l.of(c).fixes))
		}
	}
	if more := len(c.Topics) - l.of(c).topics; more > 0 {
		fmt.Fprintf(b, "- and %s\n", finding.Plural(more, "more cause"))
	}
	b.WriteByte('\n')
}

func (f *fix) markdown(l limits) string {
	var parts []string
	if len(f.Tables) > 0 {
		parts = append(parts, cmp.Or(f.all, codeList(f.Tables, l.names)))
	}
	if f.If != "" {
		parts = append(parts, "if "+f.If)
	}
	if text := strings.Join(f.Cure.Lines(), ", ") + f.Words; text != "" {
		parts = append(parts, code(text))
	}
	return strings.Join(parts, ": ")
}

func codeList(names []string, most int) string {
	shown := make([]string, min(len(names), most))
	for i := range shown {
		shown[i] = code(names[i])
	}
	if more := len(names) - most; more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shown, ", ")
}

// fence has at least so many backticks, and more than any run of them in a text.
func fence(text string, least int) string {
	ticks := strings.Repeat("`", least)
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks
}

func code(text string) string {
	text = finding.Plain(text)
	ticks := fence(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func fenced(language string, lines []string) string {
	text := strings.Join(lines, "\n")
	return fence(text, 3) + language + "\n" + text + "\n" + fence(text, 3) + "\n"
}

// disclosure takes its heading as HTML.
func disclosure(heading string, lines []string) string {
	return "<details><summary>" + heading + "</summary>\n\n" + fenced("text", lines) + "\n</details>\n\n"
}
