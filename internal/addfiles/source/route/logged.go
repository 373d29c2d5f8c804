package route

import (
	"regexp"
	"slices"
	"strings"
)

// variable is what a pattern has in place of a name, or of a part of one.
var variable = regexp.MustCompile(`\{[^}]*\}|\*+|\?`)

// RouteRoot decides about a folder whose files a log names, and which may have none. The sample is a path
// in it that goes to its table. The destination is zero unless the folder's path alone names that table.
func (r *Router) RouteRoot(root string) (sample string, to Destination) {
	below, listed := strings.CutPrefix(root, r.Prefix())
	if r.pattern == nil || !listed {
		return "", Destination{}
	}
	segments := strings.Split(r.pattern.rest, "/")
	// A ** may stand for any number of the root's folders, so each end of the pattern is tried, the longest first.
	for from := range segments {
		if from < strings.Count(below, "/") && !strings.Contains(strings.Join(segments[:from+1], "/"), "**") {
			continue
		}
		end := strings.Join(segments[from:], "/")
		sample = root + variable.ReplaceAllString(end, "x")
		if table := r.match(sample).Table; table != "" && table == r.match(root+variable.ReplaceAllString(end, "y")).Table {
			return sample, r.Route(sample)
		}
	}
	return "", Destination{}
}

// RootDepth is the number of folders from the prefix down to the one in which the pattern expects a table's log:
// the last that names the table, or one that the pattern spells out right below it.
func (r *Router) RootDepth() (depth int) {
	if r.pattern == nil {
		return 0
	}
	segments := strings.Split(r.pattern.rest, "/")
	for i, folder := range segments[:len(segments)-1] {
		namesTable := slices.ContainsFunc(r.template.placeholders(), func(name string) bool { return strings.Contains(folder, "{"+name+"}") })
		if namesTable || depth == i && !variable.MatchString(folder) {
			depth = i + 1
		}
	}
	return depth
}

// RouteLogged decides about a file that a log names. That is data even if its name is a hidden one.
func (s *Sequence) RouteLogged(path string) Destination {
	r := s.router
	below := strings.TrimPrefix(path, r.Prefix())
	if r.exclude.matches(path, below) {
		return Destination{Skip: true}
	}
	return s.match(path)
}
