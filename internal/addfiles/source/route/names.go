package route

import "strings"

// MayName reports whether some path could be routed to a table of this name, going by the template's fixed text.
func (r *Router) MayName(table string) bool { return fits(r.template.parts, table) }

// fits takes parts that begin with literal text.
func fits(parts []string, name string) bool {
	rest, starts := strings.CutPrefix(name, parts[0])
	if !starts || len(parts) == 1 {
		return starts && rest == ""
	}
	for end := 1; end <= len(rest) && rest[end-1] != '.'; end++ {
		if fits(parts[2:], rest[end:]) {
			return true
		}
	}
	return false
}
