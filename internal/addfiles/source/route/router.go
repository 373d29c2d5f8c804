package route

import (
	"strings"
	"unicode/utf8"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// Router sends paths to tables. It is safe for concurrent use.
type Router struct {
	pattern *Pattern
	// tables takes the place of pattern for a metastore.
	tables   *TablePattern
	template *Template
	exclude  globSet
	remove   globSet
	// ownFolders is set if each table has one folder, which no other shares.
	ownFolders bool
}

// NewRouter joins a pattern, which is nil for a list of files going to one table, with a template.
func NewRouter(pattern *Pattern, template *Template, exclude []*Glob) (*Router, error) {
	r := &Router{pattern: pattern, template: template, exclude: newGlobSet(exclude)}
	r.ownFolders = pattern != nil && pattern.capturesSpellFolder && template.determines(pattern.names)
	return r, template.CheckCaptures(pattern)
}

// Prefix is the folder to list, or "" without a pattern.
func (r *Router) Prefix() string {
	if r.pattern == nil {
		return ""
	}
	return r.pattern.Prefix
}

// FixedTable is the one table that all files go to, or "" if their paths decide.
func (r *Router) FixedTable() string {
	if len(r.template.parts) > 1 {
		return ""
	}
	return r.template.parts[0]
}

// Destination is where one path goes: nowhere, to a table, or to the error rows.
type Destination struct {
	Skip  bool
	Table string
	// Spelling tells apart the folders whose names are normalized to one, and those whose names no table can have.
	Spelling string
	// HiveFrom is the offset in the path from which key=value folders count.
	HiveFrom int
	Problem  *finding.Finding
}

var (
	unmatched = finding.New(finding.UnmatchedPath, "the path does not match path_pattern")
	ownCopy   = finding.New(finding.BadPath, "it is a copy that convert_files made, and only its original can be a file of a source")
	notUTF8   = finding.New(finding.BadPath, "the path is not valid UTF-8, so no manifest can hold it")
)

// Route decides about one absolute location.
func (r *Router) Route(path string) Destination { return r.Sequence().Route(path) }

// TableFolder returns the folder that holds all files of the table to which path was routed,
// or "" unless the pattern gives each table a folder of its own.
func (r *Router) TableFolder(path string, to Destination) string {
	if !r.ownFolders || to.Table == "" {
		return ""
	}
	return path[:to.HiveFrom]
}

// Sequence routes the paths of a listing, in which those of one folder come together. It is for one goroutine.
type Sequence struct {
	router *Router
	// last is the destination of all files in folder, where the pattern lets a folder decide.
	folder string
	last   Destination
}

// Sequence starts one.
func (r *Router) Sequence() *Sequence { return &Sequence{router: r} }

// Route decides about one absolute location.
func (s *Sequence) Route(path string) Destination {
	r := s.router
	if r.skips(path) {
		return Destination{Skip: true}
	}
	if problem := Unfit(path); problem != nil {
		return r.unlessRemoved(path, Destination{Problem: problem})
	}
	if r.tables != nil {
		return Destination{}
	}
	if r.pattern == nil {
		return Destination{Table: r.FixedTable()}
	}
	return s.match(path)
}

func (s *Sequence) match(path string) Destination {
	r, folder := s.router, location.Folder(path)
	if !r.pattern.byFolder || folder != s.folder || folder == "" {
		s.folder = folder
		s.last = r.match(path)
	}
	return r.unlessRemoved(path, s.last)
}

// Unfit says why no table can take a path from a source, or is nil.
func Unfit(path string) *finding.Finding {
	if !utf8.ValidString(path) {
		return notUTF8
	}
	if _, isCopy := location.ParseCopy(path); isCopy {
		return ownCopy
	}
	return nil
}

func (r *Router) match(path string) Destination {
	captures, hiveFrom, ok := r.pattern.match(r.pattern.whole.Regexp, path)
	if !ok {
		return Destination{Problem: unmatched}
	}
	return r.destination(captures, hiveFrom)
}

// RouteFolder decides about everything in a folder whose content is unknown.
// The destination is zero if the folder's path does not settle it.
func (r *Router) RouteFolder(folder string) Destination {
	switch {
	case r.skips(folder + "file"):
		return Destination{Skip: true}
	case r.tables != nil:
		return Destination{}
	case r.FixedTable() != "":
		return Destination{Table: r.FixedTable()}
	case r.pattern.head == nil:
		return Destination{}
	}
	captures, hiveFrom, ok := r.pattern.match(r.pattern.head, folder)
	if !ok {
		return Destination{}
	}
	return r.unlessRemoved(folder+"file", r.destination(captures, hiveFrom))
}

func (r *Router) destination(captures []string, hiveFrom int) Destination {
	table, err := r.template.render(r.pattern.names, captures)
	if err != nil {
		return Destination{Problem: finding.New(finding.BadTableName, "%v", err), Spelling: r.template.folders(r.pattern.names, captures)}
	}
	return Destination{Table: table, Spelling: r.template.spelling(r.pattern.names, captures), HiveFrom: hiveFrom}
}

func (r *Router) skips(path string) bool {
	below, listed := strings.CutPrefix(path, r.Prefix())
	if r.exclude.matches(path, below) {
		return true
	}
	if r.pattern == nil || !listed {
		below = path[len(location.Folder(path)):]
	}
	return isLitter(below)
}
