package report

import (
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

// paste is what to add to a resource to cure all that a summary lists. It never stands for the whole of an
// argument, since the user's own values may be expressions, or secret.
type paste struct {
	written, overrides map[string]any
	resource           cures
	tables             map[string]*cures
	// sure and optional are the keys of tables that have such cures, in order.
	sure, optional []string
	// renamed says what normalize_table_names does to the tables that do not need it.
	renamed []string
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
		if at := slices.IndexFunc(t.Notes, func(w finding.Warning) bool { return w.Code == finding.MaintenanceHazard }); at >= 0 {
			p.add("", help{Cure: t.Notes[at].Cure, If: t.Notes[at].If})
		}
	}
	if p.resource.sure.Arguments()[normalizing] != nil {
		for _, t := range s.Tables {
			if t.Normalized != "" {
				p.rename(t.Name, t.Normalized)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.tables)) {
		if p.tables[name].sure != "" {
			p.sure = append(p.sure, name)
		}
		if p.tables[name].choices != "" {
			p.optional = append(p.optional, name)
		}
	}
	return p
}

func (p *paste) rename(from, to string) {
	p.renamed = append(p.renamed, from+" to "+to)
	if c := p.tables[from]; c != nil {
		p.tables[to] = c
		delete(p.tables, from)
	}
	if entry := p.overrides[from]; entry != nil {
		p.overrides[to] = entry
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

// lines writes the arguments. A choice is a comment.
func (p *paste) lines(l limits) []string {
	lines := p.resource.sure.Lines()
	for _, line := range p.resource.sure.And(p.resource.choices).Lines() {
		if !slices.Contains(lines, line) {
			lines = append(lines, "# "+line)
		}
	}
	if len(p.tables) == 0 {
		return lines
	}
	lines = append(lines, "overrides = {")
	sure, optional := p.sure[:min(len(p.sure), l.entries)], p.optional[:min(len(p.optional), l.choices)]
	for _, name := range sure {
		lines = append(lines, "  "+p.entryLine(name, p.tables[name].sure))
	}
	// Once it is no comment, such a line takes the place of the one above.
	for _, name := range optional {
		lines = append(lines, "  # "+p.entryLine(name, p.tables[name].sure.And(p.tables[name].choices)))
	}
	if more := len(p.sure) + len(p.optional) - len(sure) - len(optional); more > 0 {
		lines = append(lines, fmt.Sprintf("  # and %d more; %s", more, seeReport))
	}
	return append(lines, "}")
}

// entryLine repeats what the table inherits of an argument that its entry lacks so far, since an entry replaces that.
func (p *paste) entryLine(table string, cure finding.Cure) string {
	inherited := map[string]any{}
	for argument := range cure.Arguments() {
		if value := p.written[argument]; value != nil && p.entry(table)[argument] == nil {
			inherited[argument] = value
		}
	}
	return finding.Quote(table) + " = { " + strings.Join(finding.CureOf(inherited).And(cure).Lines(), ", ") + " }"
}

// overlaps reports whether the resource has one of the arguments already.
func (p *paste) overlaps() bool {
	for argument := range p.resource.sure.And(p.resource.choices).Arguments() {
		if p.written[argument] != nil {
			return true
		}
	}
	return len(p.tables) > 0 && len(p.overrides) > 0
}

// advice introduces the lines. list writes the tables that they rename without need.
func (p *paste) advice(list func(items []string) string) string {
	text := "Add this to the resource, and plan again."
	if p.overlaps() {
		text += " Where it has a list or a map already, keep the entries that it has."
	}
	if p.resource.choices != "" || len(p.optional) > 0 {
		text += ` Remove a # only where its "if" above is true.`
	}
	switch {
	case len(p.renamed) == 0:
		return text
	case len(p.overrides) > 0:
		return text + " It also renames " + list(p.renamed) + "; do so in overrides too."
	}
	return text + " It also renames " + list(p.renamed) + "."
}
