package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// sets are the files that the lists alone do not settle.
type sets struct {
	live spill.Run[liveFile]
	// moved are the source's files whose rows may be in files that compaction wrote.
	moved spill.Run[movedFile]
	// copied are those whose copies are live.
	copied spill.Run[inspect.File]
}

// liveFile is an entry that is yet to be compared. Those of one manifest sort together.
type liveFile struct {
	manifest, stored string
	// compacted is set, and file is not, for one that compaction wrote.
	compacted bool
	// isCopy is set if file is its original.
	isCopy  bool
	addedBy int64
	file    inspect.File
}

func (f *liveFile) Key() string { return f.manifest }

func (f *liveFile) Transcode(c *spill.Coder) {
	spill.Text(c, &f.manifest)
	spill.Text(c, &f.stored)
	c.Bool(&f.compacted)
	c.Bool(&f.isCopy)
	c.Int(&f.addedBy)
	f.file.Transcode(c)
}

type movedFile struct {
	inspect.File
	// entry has no path if no retained snapshot names the file.
	entry history.File
}

func (f *movedFile) Transcode(c *spill.Coder) {
	f.File.Transcode(c)
	f.entry.Transcode(c)
}

func problemOf(f *inspect.File) *finding.Finding { return cmp.Or(f.Problem, f.Facts.Unsupported()) }

// problemOf has nothing against a type that a copy corrects, if the file was copied or may have been.
func (t *tableAudit) problemOf(f *inspect.File, wasCopied bool) *finding.Finding {
	if wasCopied || t.Converts {
		return cmp.Or(f.Problem, f.Facts.Problem)
	}
	return problemOf(f)
}

func (t *tableAudit) compareSets(ctx context.Context) (s sets, err error) {
	live, retired := spill.NewSorter[liveFile](t.scratch), t.Diff.Retired.Lookup()
	copied := spill.NewWriter[inspect.File](t.scratch)
	t.count(fileSets, t.Files.Len())
	s.moved, err = spill.Write(t.scratch, func(add func(movedFile) error) error {
		return spill.Join(t.Files, t.Diff.Live, func(f *inspect.File, entries []diff.Entry) error {
			t.countSource(f)
			if err := t.compareEntries(f, entries, live, copied); err != nil {
				return err
			}
			earlier, err := retired.Find(f.Path)
			if len(entries) > 0 || err != nil {
				return err
			}
			if moved, may := t.mayHaveMoved(f, earlier); may {
				return add(moved)
			}
			return nil
		})
	})
	if err == nil {
		err = cmp.Or(t.findDuplicates(), t.sortOutOthers(ctx, live))
	}
	if err == nil {
		s.live, err = live.Finish()
	}
	if err == nil {
		s.copied, err = copied.Finish()
	}
	return s, err
}

// compareEntries adds the file to copied if the table has copies of it as it is now.
func (t *tableAudit) compareEntries(f *inspect.File, entries []diff.Entry, live *spill.Sorter[liveFile], copied *spill.Writer[inspect.File]) (err error) {
	hasCopies := false
	for i := 0; i < len(entries) && err == nil; i++ {
		if !entries[i].IsCopied() {
			err = t.compareLive(f, &entries[i], live)
		} else if !hasCopies {
			hasCopies, err = t.compareCopied(f, &entries[i], live)
		}
	}
	if err != nil || !hasCopies {
		return err
	}
	return copied.Add(*f)
}

func (t *tableAudit) compareLive(f *inspect.File, e *diff.Entry, live *spill.Sorter[liveFile]) error {
	switch problem := problemOf(f); {
	case problem != nil && problem.Code == finding.FileNotFound:
		t.add(f.Path, t.missing())
	case f.IsKnown() && f.Size != e.Size:
		t.add(f.Path, resized(f.Size, e.Size))
	case f.IsKnown() && f.Vector.ID() != e.Vector.ID:
		t.add(f.Path, otherDeletes)
	case problem != nil && (problem.Code == finding.UnsupportedType || problem.Code == finding.EncryptedFile):
		t.count(undecoded, 1)
	case problem != nil:
		t.find(f.Path, FileUnreadable, "%s", problem.Cause)
	default:
		return live.Add(liveFile{manifest: e.Manifest.FilePath(), stored: e.Path, addedBy: e.AddedBy, file: *f})
	}
	return nil
}

var (
	isMissing  = finding.New(FileMissing, "the table has this file, but storage does not, so queries that reach it fail")
	notInTable = finding.New(FileNotInTable, "the source has this file, but the table does not")
)

// missing allows for a log or a metastore, which may have let go of a file that is still there.
func (t *tableAudit) missing() *finding.Finding {
	if t.Listed.Origin != nil {
		return finding.New(FileMissing, "the table has this file, but its source no longer does, or storage has lost it")
	}
	return isMissing
}

// mayHaveMoved is for a file of the source that is not live. It makes a finding of one whose rows are surely not in the table.
func (t *tableAudit) mayHaveMoved(f *inspect.File, earlier []diff.Entry) (moved movedFile, may bool) {
	moved.File = *f
	for _, e := range earlier {
		if !e.IsWithdrawn() && (moved.entry.Path == "" || e.Describes(&f.File.File)) {
			moved.entry = e.File
		}
	}
	withdrawn := slices.ContainsFunc(earlier, func(e diff.Entry) bool { return e.Fate == history.Withdrawn })
	switch problem := t.problemOf(f, moved.entry.IsCopied()); {
	case problem != nil:
		t.find(f.Path, FileUnreadable, "%s", problem.Cause)
	case f.Rows() == 0:
	case moved.entry.Path == "" && (withdrawn || t.shape.wholeHistory):
		t.add(f.Path, notInTable)
	case moved.entry.Path != "" && (moved.entry.Fate == history.Deleted || moved.entry.Fate == history.Rewritten):
		t.find(f.Path, RowsDeleted, "a delete, update or overwrite took this file out of the table")
	default:
		return moved, true
	}
	return moved, false
}

// alias ties a path to the file that it leads to.
type alias struct{ target, path string }

func (a *alias) Key() string { return a.target }

func (a *alias) Transcode(c *spill.Coder) {
	spill.Text(c, &a.target)
	spill.Text(c, &a.path)
}

// findDuplicates also sees through other spellings and links.
func (t *tableAudit) findDuplicates() error {
	entries, err := spill.Sort(t.scratch, func(add func(alias) error) error {
		return spill.Join(t.Diff.Live, t.Diff.Files, func(e *diff.Entry, same []diff.File) error {
			a := alias{target: e.Key(), path: e.Key()}
			if len(same) > 0 {
				a.target = cmp.Or(same[0].Target, a.target)
			}
			if e.IsDeleteFile || e.Rows == 0 {
				return nil
			}
			return add(a)
		})
	})
	if err != nil {
		return err
	}
	var last alias
	return entries.Each(func(a *alias) error {
		switch {
		case *a == last:
			t.find(a.path, FileDuplicated, "the table has this file once more, so its rows are read twice")
		case a.target == last.target:
			t.find(a.path, FileDuplicated, "the table also has this file as %s, so its rows are read twice", last.path)
		}
		last = *a
		return nil
	})
}

// sortOutOthers goes through the live files that are not the source's.
func (t *tableAudit) sortOutOthers(ctx context.Context, live *spill.Sorter[liveFile]) error {
	others, err := spill.Sort(t.scratch, func(add func(history.File) error) error {
		return spill.Join(t.Diff.Live, t.Files, func(e *diff.Entry, same []inspect.File) error {
			if len(same) > 0 || e.IsDeleteFile {
				return nil
			}
			return add(e.File)
		})
	})
	if err != nil || others.Len() == 0 {
		return err
	}
	stored := spill.NewDistinctSorter[source.Stored](t.scratch)
	err = others.Each(func(e *history.File) error { return stored.Add(source.Stored{Path: e.Key(), Size: e.Size, Live: true}) })
	paths, more := stored.Finish()
	if err = cmp.Or(err, more); err != nil {
		return err
	}
	absent, err := t.Source.Probe(ctx, t.scratch, paths)
	if err != nil {
		return err
	}
	return spill.Join(others, absent, func(e *history.File, absence []source.Absence) error {
		gone, compacted := len(absence) > 0 && absence[0].Problem.Code == finding.FileNotFound, t.isCompacted(e)
		switch {
		case gone && e.IsCopied():
			t.add(e.Key(), originalGone)
		case gone:
			t.add(e.Key(), t.missing())
		case compacted:
			t.countIf(unprobed, len(absence) > 0)
		case e.Rows != 0:
			t.find(e.Key(), FileNotInSource, "the table has this file, with %s, but the source does not name it", rows(e.Rows))
		}
		if !compacted {
			return nil
		}
		return live.Add(liveFile{manifest: e.Manifest.FilePath(), stored: e.Path, compacted: true})
	})
}

// isCompacted reports whether compaction wrote a file, or may have in a snapshot that has expired.
func (t *tableAudit) isCompacted(e *history.File) bool {
	if e.IsRemnant || e.IsCopied() {
		return e.IsRemnant
	}
	if s := t.shape.snapshots[e.AddedBy]; s != nil {
		return history.IsCompaction(s)
	}
	metadata := t.Table.Metadata()
	folders := []string{metadata.Location()}
	for _, key := range []string{table.WriteDataPathKey, "write.object-storage.path", "write.folder-storage.path"} {
		if folder := metadata.Properties()[key]; folder != "" {
			folders = append(folders, folder)
		}
	}
	return slices.ContainsFunc(folders, func(folder string) bool { return location.Within(folder, location.Respell(e.Path, folder)) })
}
