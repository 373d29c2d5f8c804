package route

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Fate is equal for two folders only if every path below them is routed alike. However deep
// they lie, the folders of one table have only a few fates, which is what bounds a walk through links.
//
// It is all that routing remembers of a folder's path: whether that is hidden or invalid, the captures
// that name the table, and how far the pattern and each glob have matched.
func (r *Router) Fate(folder string) string {
	below, listed := strings.CutPrefix(folder, r.Prefix())
	if r.pattern == nil || !listed {
		return folder
	}
	fate := fmt.Appendf(nil, "%t %t", isLitter(below+"file"), utf8.ValidString(folder))
	for _, c := range r.pattern.whole.after(below) {
		fate = fmt.Appendf(fate, " %d%q", c.at, r.namingCaptures(below, c))
	}
	for _, g := range slices.Concat(r.exclude.all, r.remove.all) {
		fate = fmt.Appendf(fate, "|%s", g.progress(folder, below))
	}
	return string(fate)
}

// namingCaptures returns the values that a candidate has for the placeholders in the table's name.
func (r *Router) namingCaptures(below string, c candidate) []string {
	var values []string
	for i, name := range r.pattern.names[:len(c.bounds)/2] {
		if r.template.uses(name) {
			values = append(values, below[c.bounds[2*i]:c.bounds[2*i+1]])
		}
	}
	return values
}

// progress describes what a path in folder still needs in order to match.
func (g *Glob) progress(folder, below string) string {
	var asLocation, asRelative []candidate
	if rest, inside := strings.CutPrefix(folder, g.prefix); inside && g.rest != nil {
		asLocation = g.rest.after(rest)
	}
	if g.relative != nil {
		asRelative = g.relative.after(below)
	}
	wayToPrefix, isAbove := strings.CutPrefix(g.prefix, folder)
	if !isAbove || g.rest == nil {
		wayToPrefix = ""
	}
	return fmt.Sprintf("%q%v%v", wayToPrefix, asLocation, asRelative)
}
