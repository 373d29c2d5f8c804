package follow

import (
	"cmp"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
)

// isPlainlyOrdinary is true of nearly every file of a table that is in sync, and needs no entry.
func (s *survey) isPlainlyOrdinary(f *diff.File) bool {
	return s.owner.isKnown && f.Tag == s.owner.Tag && f.IsKnown() && s.hasOwn && s.notes.Len() == 0 && !s.in.addsAgain() && !s.in.isUnwanted(f.Path)
}

type fileVisitor func(f *diff.File, live, retired []diff.Entry, note Note) error

func (s *survey) eachFile(visit fileVisitor) error {
	return s.eachFileIf(func(*diff.File) bool { return true }, visit)
}

func (s *survey) eachFileIf(wanted func(*diff.File) bool, visit fileVisitor) error {
	d := s.in.Diff
	liveFiles, retiredFiles, notes := d.Live.Lookup(), d.Retired.Lookup(), s.notes.Lookup()
	return d.Files.Each(func(f *diff.File) error {
		if !wanted(f) {
			return nil
		}
		live, liveErr := liveFiles.Find(f.Path)
		retired, retiredErr := retiredFiles.Find(f.Path)
		noted, notesErr := notes.Find(f.Path)
		if err := cmp.Or(liveErr, retiredErr, notesErr); err != nil {
			return err
		}
		var note Note
		if len(noted) > 0 {
			note = noted[0]
		}
		return visit(f, live, retired, note)
	})
}

func agreesInSize(f *diff.File) bool {
	return (f.State == diff.Unchanged || f.State == diff.Retired) && f.IsKnown()
}

func isUnregistered(f *diff.File) bool {
	return f.State == diff.New || f.State == diff.Late || f.State == diff.Unadmitted
}

// isOld reports whether only expired commits could say that the table has a file's rows.
func (s *survey) isOld(f *diff.File, retired []diff.Entry) bool {
	if f.State == diff.Retired {
		return f.IsKnown() && !slices.ContainsFunc(retired, func(e diff.Entry) bool { return e.Fate != history.Forgotten && !e.IsWithdrawn() })
	}
	return isUnregistered(f) && f.IsKnown() && !f.Cleared && !f.PathReused && s.lineage.Expired.Contains(f.ModTime)
}

// isRewritten is for an old file that cannot be one of this source's as it gave it: it differs from its entry, or is newer than all that we took in.
func (s *survey) isRewritten(f *diff.File, note Note) bool {
	return note.Difference != "" || isUnregistered(f) && s.owner.isKnown && !s.lineage.Watermark.Times.Contains(f.ModTime)
}

// onceDiffered is for an old file that has the path and size of one that the source gave, but other rows.
func (s *survey) onceDiffered(f *diff.File) bool {
	return s.owner.Differs != 0 && f.ModTime == s.owner.Differs
}

func standingOf(f *diff.File, it *item, note Note) standing {
	switch {
	case f.Problem != nil && f.Problem.Code == finding.FileNotFound:
		return gone
	case f.Problem != nil, note.Problem != nil:
		return unexamined
	case !f.IsKnown():
		return unseen
	case !it.Describes(&f.File), f.IsMoved, note.Difference != "", !it.live && f.Size == f.RegisteredSize && it.Rows != f.RegisteredRows:
		return changed
	}
	return named
}
