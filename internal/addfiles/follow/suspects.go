package follow

import (
	"cmp"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// suspects returns the entries to compare with their files' footers, and the files to read.
func (s *survey) suspects(space *spill.Space) (entries spill.Run[diff.Entry], files spill.Run[diff.File], err error) {
	recorded := s.owner.Versions
	// While no file has another version than at the last commit, none has to be read.
	compare := s.versions.Files > 0 && !s.versions.SameFiles(recorded)
	// A file without rows was never registered, and would pass for one too many.
	missing := s.unaccounted().Minus(s.present)
	sift := missing.Files > 0 && s.old.Files > 0 && !s.old.SameFiles(missing)
	if !compare && !sift {
		return entries, files, nil
	}
	isNewer := func(f *diff.File, e *diff.Entry) bool { return compare && f.ModTime > s.checkedUntil(e) }
	entries, files, err = s.collect(space, isNewer, sift)
	if err == nil && compare && entries.Len() == 0 && s.owner.isKnown && s.versions.Files == recorded.Files && s.recent.IsEmpty() {
		// The same number of files, none newer, and yet another version: one was replaced by an older one, as mv does.
		return s.collect(space, func(*diff.File, *diff.Entry) bool { return true }, sift)
	}
	return entries, files, err
}

func (s *survey) collect(space *spill.Space, isSuspect func(*diff.File, *diff.Entry) bool, sift bool) (spill.Run[diff.Entry], spill.Run[diff.File], error) {
	entries, files := spill.NewWriter[diff.Entry](space), spill.NewWriter[diff.File](space)
	err := s.eachFile(func(f *diff.File, live, retired []diff.Entry, _ Note) error {
		e, toRead := entryOf(f, live, retired), diff.File{File: f.File}
		isUnwanted := s.in.isUnwanted(f.Path)
		switch {
		// It leaves whatever it holds. A compacted one cannot, and its change may mean that new files repeat its rows.
		case isUnwanted && len(live) > 0:
		case e != nil && !e.IsCopied() && isSuspect(f, e):
			return cmp.Or(entries.Add(*e), files.Add(toRead))
		case sift && !isUnwanted && isUnregistered(f) && s.isOld(f, retired):
			return files.Add(toRead)
		}
		return nil
	})
	suspects, entriesErr := entries.Finish()
	footers, filesErr := files.Finish()
	return suspects, footers, cmp.Or(err, entriesErr, filesErr)
}

// entryOf returns the entry by which a file counts as registered, or nil.
func entryOf(f *diff.File, live, retired []diff.Entry) *diff.Entry {
	if !agreesInSize(f) {
		return nil
	}
	for _, entries := range [][]diff.Entry{live, retired} {
		for i := range entries {
			if e := &entries[i]; e.Size == f.Size && e.Rows == f.RegisteredRows && e.Fate != history.Withdrawn && !e.IsDeleteFile {
				return e
			}
		}
	}
	return nil
}
