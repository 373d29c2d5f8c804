package config

import (
	"errors"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// ErrTwoLists is the cause for files_from beside files.
var ErrTwoLists = errors.New("the argument files is set too; move its paths into the file, or use a second resource")

// NamesFiles reports whether a list of paths takes the place of a listing.
func (s *Spec) NamesFiles() bool { return s.Files != nil || s.FilesFrom != "" }

func (a *Arguments) namesFiles() bool { return a.Files != nil || a.FilesFrom != nil }

// namedFiles checks files and files_from.
func (a *Arguments) namedFiles(p *parser) (files []string, filesFrom string) {
	argument := "files"
	if a.FilesFrom != nil {
		argument = "files_from"
		if a.Files != nil {
			p.note(argument, *a.FilesFrom, ErrTwoLists)
		}
	}
	if a.namesFiles() && len(a.TableLogs) > 0 {
		p.note("table_logs", a.TableLogs[0], errors.New(argument+" names each file itself, so no log would be read; use path_pattern alone, or leave table_logs out"))
	}
	start := workDir()
	files = each(p, "files", a.Files, func(text string) (string, error) { return location.OfFile(text, start) })
	return files, one(p, "files_from", a.FilesFrom, ParseLocalFile)
}
