package route

import (
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// NewTableRouter routes the tables of a metastore by their names. It routes no path to any table, since only the metastore knows whose a file is.
func NewTableRouter(pattern *TablePattern, template *Template, exclude []*Glob) (*Router, error) {
	return &Router{tables: pattern, template: template, exclude: newGlobSet(exclude)}, template.CheckTableCaptures(pattern)
}

// TablePattern is nil unless the router is a metastore's.
func (r *Router) TablePattern() *TablePattern { return r.tables }

// RouteTable decides about one table of a metastore. The destination is zero if the pattern does not match it.
// One that is skipped still names the table that it would go to.
func (r *Router) RouteTable(name TableName) Destination {
	captures, matches := r.tables.match(name)
	if !matches {
		return Destination{}
	}
	table, err := r.template.render(r.tables.names, captures)
	to := Destination{Table: table, Skip: r.ExcludesTable(name)}
	if err != nil && !to.Skip {
		to.Problem = finding.New(finding.BadTableName, "%v", err)
	}
	return to
}

// ExcludesTable reports whether an entry of exclude that has no slash matches the dotted name.
func (r *Router) ExcludesTable(name TableName) bool {
	dotted := name.String()
	return r.exclude.anyCandidate(dotted, dotted, func(i int32) bool {
		g := r.exclude.all[i]
		return g.isBare() && g.relative.MatchString(dotted)
	})
}

// Excludes reports whether exclude matches a file of a metastore's table. below is where relative entries apply.
func (r *Router) Excludes(path, below string) bool {
	return r.exclude.matches(path, below)
}

// HasExclusions reports whether exclude has an entry.
func (r *Router) HasExclusions() bool { return len(r.exclude.all) > 0 }

// IsHidden reports whether Hadoop's readers pass over a path, which is given from the folder that they read.
func IsHidden(below string) bool { return isLitter(below) || strings.HasSuffix(below, "._COPYING_") }

// isBare reports whether the glob is a name alone.
func (g *Glob) isBare() bool { return g.relative != nil && !strings.Contains(g.text, "/") }

// NeedsAStart reports whether the glob means something only below some folder.
func (g *Glob) NeedsAStart() bool { return !g.isBare() && !location.IsAbsolute(g.text) }
