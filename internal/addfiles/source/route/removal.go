package route

import (
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// WithRemovals returns a router that also knows the globs of remove_files.
// A path that one of them matches still goes to its table, which has to know of it in order to keep it out.
func (r *Router) WithRemovals(globs []*Glob) *Router {
	with := *r
	with.remove = newGlobSet(globs)
	return &with
}

// HasRemovals reports whether remove_files has an entry.
func (r *Router) HasRemovals() bool { return len(r.remove.all) > 0 }

// Removes reports whether remove_files matches a path, which may be spelled as any table has stored it.
func (r *Router) Removes(path string) bool {
	if !r.HasRemovals() {
		return false
	}
	path = respell(path, r.Prefix())
	below := strings.TrimPrefix(path, r.Prefix())
	return r.remove.anyCandidate(path, below, func(i int32) bool {
		g := r.remove.all[i]
		return g.matches(respell(path, g.prefix), below)
	})
}

// Covers reports whether the pattern would give a path, in any spelling, to a table if nothing were excluded.
func (r *Router) Covers(table, path string) bool {
	if r.pattern == nil {
		return false
	}
	path = respell(path, r.Prefix())
	below, listed := strings.CutPrefix(path, r.Prefix())
	return listed && table != "" && !isLitter(below) && r.match(path).Table == table
}

// unlessRemoved spares the user an error row for a path that was asked to stay out.
func (r *Router) unlessRemoved(path string, to Destination) Destination {
	if to.Problem != nil && r.Removes(path) {
		return Destination{Skip: true}
	}
	return to
}

// respell leaves a relative path alone, since nothing says where it starts.
func respell(stored, like string) string {
	if location.IsRelative(stored) {
		return stored
	}
	return location.Respell(stored, like)
}
