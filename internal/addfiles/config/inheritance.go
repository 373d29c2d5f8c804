package config

import (
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Inheritance is the source arguments that a resource had when it got its identity. Its field names are a stored format.
type Inheritance struct {
	// WorkDir is where the relative paths among the others started.
	WorkDir     string   `json:"work_dir"`
	PathPattern *string  `json:"path_pattern,omitempty"`
	Table       string   `json:"table"`
	Exclude     []string `json:"exclude,omitempty"`
	Normalizes  bool     `json:"normalizes,omitempty"`
	// NamesFiles is set if the argument files was, even to an empty list, or files_from. Files has nothing of the latter, which may be of any size.
	NamesFiles bool          `json:"names_files,omitempty"`
	Files      spill.FileSet `json:"files,omitempty"`
}

// Inheritance takes down the source arguments. An entry of files that is not valid names nothing.
func (a *Arguments) Inheritance() Inheritance {
	var files spill.FileSetBuilder
	start := workDir()
	for _, typed := range a.Files {
		if path, err := location.OfFile(typed, start); err == nil {
			files.Add(path, 0)
		}
	}
	return Inheritance{
		WorkDir: start, PathPattern: a.PathPattern, Table: a.Table, Exclude: a.Exclude, Normalizes: valueOr(a.NormalizeTableNames, false),
		NamesFiles: a.namesFiles(), Files: files.Finish(),
	}
}

// Gave returns the test of source.Identity.Inherited, which takes a path in any spelling.
// It is nil for arguments that do not pass, since those gave no file to any table,
// and for a metastore, whose tables have always recorded their source.
func (h Inheritance) Gave() func(table, path string) bool {
	var p parser
	pattern := one(&p, "path_pattern", h.PathPattern, func(text string) (*route.Pattern, error) { return route.ParsePattern(text, h.WorkDir) })
	exclude := each(&p, "exclude", h.Exclude, func(text string) (*route.Glob, error) { return route.ParseGlob(text, h.WorkDir) })
	template := one(&p, "table", &h.Table, ParseTemplate)
	if p.err != nil || pattern == nil && !h.NamesFiles {
		return nil
	}
	router, err := route.NewRouter(pattern, normalized(template, h.Normalizes), exclude)
	if err != nil {
		return nil
	}
	return func(table, path string) bool {
		if location.IsRelative(path) {
			return false
		}
		path = location.Respell(path, router.Prefix())
		return (!h.NamesFiles || h.Files.Has(path)) && router.Route(path).Table == table
	}
}
