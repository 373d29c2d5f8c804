package audit

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

var originalGone = finding.New(FileNotInSource, "the table has a copy of this file, but the source does not have the file")

// compareCopied enters the copies of a live file, which are compared with their own entries, and reports whether the original has to be held against them.
func (t *tableAudit) compareCopied(f *inspect.File, e *diff.Entry, live *spill.Sorter[liveFile]) (isSame bool, err error) {
	switch problem := cmp.Or(f.Problem, f.Facts.Problem); {
	case problem != nil && problem.Code == finding.FileNotFound:
		t.add(f.Path, originalGone)
	case f.IsKnown() && f.Vector.ID() != e.Vector.ID:
		t.add(f.Path, otherDeletes)
	case f.IsKnown() && !e.Describes(&f.File.File):
		t.find(f.Path, FileChanged, "it was written again after it was copied, so the table has its earlier rows")
	case problem != nil:
		t.find(f.Path, FileUnreadable, "%s", problem.Cause)
	default:
		for i := 0; i < len(e.Copies) && err == nil; i++ {
			c := &e.Copies[i]
			err = live.Add(liveFile{manifest: c.Manifest.FilePath(), stored: c.Path, isCopy: true, file: *f})
		}
		return true, err
	}
	return false, nil
}

// checkCopy compares a copy with its entry, and with the folders of its original.
func (t *tableAudit) checkCopy(ctx context.Context, c *claim, original *inspect.File) error {
	path := location.FromStored(c.Path)
	var (
		e       *evidence
		problem *finding.Finding
	)
	content, err := t.OpenCopy(ctx, c.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		problem = finding.New(CopyMismatch, "the table has this copy of %s, but storage does not, so queries that reach it fail", original.Path)
	case err != nil:
		problem = store.Problem(err, t.Redactor)
	default:
		defer func() { _ = content.Close() }()
		e, problem = t.evidenceIn(content, c)
	}
	s := t.shape.shareOfEntry(c)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case problem == nil:
		e.folders = t.foldersOf(original)
		if t.ReadData == inspect.Always && len(e.columns) > 0 {
			if err := t.readValues(ctx, content, e, t.leavesToRead(e, verdict{}), c); err != nil {
				return err
			}
		}
		for _, f := range t.shape.weigh(c, e).findings {
			t.add(path, f)
		}
		for _, f := range e.layout.faults {
			t.addShared(path, f)
		}
		s = t.shape.shareOfFile(e)
	case problem.Code == CopyMismatch, problem.Code == FileChanged:
		t.add(path, problem)
	case problem.Code == finding.AccessDenied:
		t.count(copiesUnread, 1)
	default:
		t.find(path, FileUnreadable, "%s", problem.Cause)
	}
	s.side, s.partition = inCompacted, original.Path
	return t.copyShares.add(s)
}

// balanceCopies holds each original against the totals of its live copies.
func (t *tableAudit) balanceCopies(ctx context.Context, originals spill.Run[inspect.File]) error {
	var stats inspect.StatsReader
	reads := tasks{turns: t.fileTurns}
	err := originals.Each(func(next *inspect.File) error {
		f := *next
		e, err := t.evidenceOfCopy(&f, &stats)
		if err != nil {
			return err
		}
		return reads.start(ctx, func() error {
			if err := t.readAsCopied(ctx, &f, e); err != nil {
				return err
			}
			for _, fault := range e.layout.faults {
				t.addShared(f.Path, fault)
			}
			s := t.shape.shareOfFile(e)
			s.side, s.partition = inKnownFile, f.Path
			return t.copyShares.add(s)
		})
	})
	if err = reads.wait(err); err != nil {
		return err
	}
	all, err := t.copyShares.sorter.Finish()
	if err != nil {
		return err
	}
	return spill.Join(originals, all, func(f *inspect.File, shares []share) error {
		var b balance
		for i := range shares {
			into := &b.source
			if shares[i].side == inCompacted {
				into = &b.compacted
			}
			into.add(&shares[i], t.shape.leaves)
		}
		t.settleCopies(f.Path, &b)
		return nil
	})
}

func (t *tableAudit) settleCopies(path string, b *balance) {
	if b.compacted.rows != b.source.rows {
		t.find(path, CopyMismatch, "it has %s, and its copies have %d", rows(b.source.rows), b.compacted.rows)
		return
	}
	differences, _, bySums := t.differences(b)
	t.countIf(copiesByFooters, !bySums)
	t.countIf(copiesByValues, bySums)
	t.countIf(unreadValues, t.ReadData != inspect.Always)
	if len(differences) > 0 {
		t.find(path, CopyMismatch, "in its copies, %s", strings.Join(finding.Abridge(differences, 3), "; "))
	}
}
