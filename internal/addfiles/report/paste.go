package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

const normalizing = "normalize_table_names"

var (
	// ofResource are the arguments that overrides does not take.
	ofResource = []string{normalizing, "create_namespaces", "exclude"}
	// harmless are those that change nothing for a table that does not need them, and so are set for all.
	harmless = []string{"convert_files", "formats", "read_data"}
)

// cures are those of a resource, or of one entry of overrides.
type cures struct {
	// sure are always right, and choices are for the user to judge.
	sure, choices finding.Cure
}

func (c *cures) add(h help, argument string, value any) {
	if h.If == "" {
		c.sure = c.sure.And(finding.Set(argument, value))
	} else {
		c.choices = c.choices.And(finding.Set(argument, value))
	}
}

// paste is the arguments that would cure all that a summary lists.
type paste struct {
	written, overrides map[string]any
	resource           cures
	tables             map[string]*cures
}

func (s *Summary) paste() *paste {
	p := &paste{written: s.Written.Arguments(), tables: map[string]*cures{}}
	p.overrides, _ = p.written["overrides"].(map[string]any)
	for _, point := range s.generalPoints() {
		p.add("", point.help)
	}
	for _, t := range s.Tables {
		for _, point := range t.points() {
			p.add(t.Name, point.help)
		}
	}
	if p.resource.sure.Arguments()[normalizing] != nil {
		for _, t := range s.Tables {
			if c := p.tables[t.Name]; t.Normalized != "" && (c != nil || p.overrides[t.Name] != nil) {
				p.rename(t.Name, t.Normalized)
			}
		}
	}
	return p
}

func (p *paste) rename(from, to string) {
	p.tables[to] = cmp.Or(p.tables[from], &cures{})
	delete(p.tables, from)
	if entry := p.overrides[from]; entry != nil {
		p.overrides[to] = entry
		delete(p.overrides, from)
	}
}

func (p *paste) entry(table string) map[string]any {
	entry, _ := p.overrides[table].(map[string]any)
	return entry
}

func (p *paste) add(table string, h help) {
	for argument, value := range h.Cure.Arguments() {
		isForAll := h.If == "" && slices.Contains(harmless, argument) && p.entry(table)[argument] == nil
		if table == "" || isForAll || slices.Contains(ofResource, argument) {
			p.resource.add(h, argument, value)
			continue
		}
		if p.tables[table] == nil {
			p.tables[table] = &cures{}
		}
		p.tables[table].add(h, argument, value)
	}
}

// over returns own with a cure. An argument that own lacks starts from what it would inherit, since an entry of overrides replaces that.
func (p *paste) over(own map[string]any, cure finding.Cure) finding.Cure {
	base := map[string]any{}
	for argument := range cure.Arguments() {
		if value := p.written[argument]; value != nil {
			base[argument] = value
		}
	}
	maps.Copy(base, own)
	return finding.CureOf(base).And(cure)
}

// lines writes the arguments, with at most so many entries of overrides. A choice is a comment.
func (p *paste) lines(mostEntries int) []string {
	sure := p.over(nil, p.resource.sure)
	lines := sure.Lines()
	for _, line := range p.over(nil, p.resource.sure.And(p.resource.choices)).Lines() {
		if !slices.Contains(lines, line) {
			lines = append(lines, "# "+line)
		}
	}
	if len(p.tables) == 0 {
		return lines
	}
	lines = append(lines, "overrides = {")
	names := slices.Sorted(maps.Keys(p.tables))
	for _, name := range names[:min(len(names), mostEntries)] {
		lines = append(lines, p.entryLines(name, p.tables[name])...)
	}
	if more := len(names) - mostEntries; more > 0 {
		lines = append(lines, fmt.Sprintf("  # and %s; report_file has them all", finding.Plural(more, "more table")))
	}
	var kept []string
	for _, name := range slices.Sorted(maps.Keys(p.overrides)) {
		if at, isCured := slices.BinarySearch(names, name); !isCured || at >= mostEntries {
			kept = append(kept, p.entryLines(name, &cures{})...)
		}
	}
	if len(kept) > max(mostEntries-len(names), 1) {
		kept = []string{fmt.Sprintf("  # keep your %d other entries", len(kept))}
	}
	return append(append(lines, kept...), "}")
}

// entryLines has the entry with its choices too as a second line, which takes the place of the first once it is no comment.
func (p *paste) entryLines(table string, c *cures) (lines []string) {
	write := func(cure finding.Cure) string {
		return finding.Quote(table) + " = { " + strings.Join(cure.Lines(), ", ") + " }"
	}
	if sure := p.over(p.entry(table), c.sure); sure != "" {
		lines = append(lines, "  "+write(sure))
	}
	if c.choices != "" {
		lines = append(lines, "  # "+write(p.over(p.entry(table), c.sure.And(c.choices))))
	}
	return lines
}

// advice introduces the lines.
func (p *paste) advice() string {
	text := "Put this in the resource, in place of any argument of the same name, and plan again."
	hasChoice := p.resource.choices != "" || slices.ContainsFunc(slices.Collect(maps.Values(p.tables)), func(c *cures) bool { return c.choices != "" })
	if hasChoice {
		text += ` Remove a # only where its "if" above is true.`
	}
	return text
}
