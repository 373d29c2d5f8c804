package route

import (
	"slices"
	"strings"
)

// Homes are the folders whose paths alone name a table: each file in one goes to that table, or to none.
type Homes struct {
	// Depth is the number of folders from the prefix down to each. It is 0 if the prefix is the only one, or there is none.
	Depth int

	template *Template
	// pattern matches all that lies in one. It is nil if Depth is 0.
	pattern *Pattern
	fixed   string
}

// Homes has none if the name of a file is part of its table's.
func (r *Router) Homes() Homes {
	homes := Homes{template: r.template, fixed: r.FixedTable()}
	if r.pattern == nil || homes.fixed != "" {
		return homes
	}
	segments, depth := strings.Split(r.pattern.rest, "/"), 0
	for i, segment := range segments {
		if slices.ContainsFunc(r.template.placeholders(), func(name string) bool { return strings.Contains(segment, "{"+name+"}") }) {
			depth = i + 1
		}
	}
	above := strings.Join(segments[:depth], "/")
	pattern := &Pattern{Prefix: r.pattern.Prefix, rest: above + "/**"}
	if depth < len(segments) && !strings.Contains(above, "**") && pattern.compile(pattern.rest) == nil {
		homes.Depth, homes.pattern = depth, pattern
	}
	return homes
}

// Of returns the table in whose home a path lies, whether or not the path goes to it, or "".
func (h Homes) Of(path string) string {
	if h.pattern == nil {
		return h.fixed
	}
	captures, _, matches := h.pattern.match(h.pattern.whole.Regexp, path)
	if !matches {
		return ""
	}
	table, _ := h.template.render(h.pattern.names, captures) // A name that no table can have gives "".
	return table
}

// Settle reports whether Of gives all paths in a folder what it gives the folder, and none of them goes to another table.
func (h Homes) Settle(folder string) bool {
	if h.pattern == nil {
		return h.fixed != ""
	}
	below, listed := strings.CutPrefix(folder, h.pattern.Prefix)
	return listed && strings.Count(below, "/") >= h.Depth
}
