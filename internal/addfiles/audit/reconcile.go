package audit

import (
	"context"
	"sync/atomic"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/manifest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/verify"
)

// reconcile compares the files that compaction wrote with the source's files that are not live.
func (t *tableAudit) reconcile(ctx context.Context, s sets) error {
	if len(t.shares.specs) == 0 {
		return s.moved.Each(func(f *movedFile) error {
			t.add(f.Path, notInTable)
			return nil
		})
	}
	// Rows can be followed by partition only if all were compacted under one spec.
	var common *spec
	for id := range t.shares.specs {
		if len(t.shares.specs) == 1 {
			common = t.shape.specs[id]
		}
	}
	if err := t.compareRetired(ctx, s.moved); err != nil {
		return err
	}
	placed, err := t.addMoved(ctx, s.moved, common)
	if err != nil {
		return err
	}
	if !placed {
		common = nil
	}
	if err := t.addRetired(common); err != nil {
		return err
	}
	all, err := t.shares.sorter.Finish()
	if err != nil {
		return err
	}
	return t.balanceAll(all, common)
}

// compareRetired finds the files that have changed since their rows were copied.
func (t *tableAudit) compareRetired(ctx context.Context, moved spill.Run[movedFile]) error {
	suspects, err := spill.Write(t.scratch, func(add func(verify.Suspect) error) error {
		return moved.Each(func(f *movedFile) error {
			if f.entry.Path == "" {
				return nil
			}
			return add(verify.Suspect{Path: f.Path, Entry: f.entry})
		})
	})
	if err != nil {
		return err
	}
	verdicts, err := verify.Suspects(ctx, t.scratch, t.Table, suspects, t.Files)
	if err != nil {
		return err
	}
	t.count(retiredEntries, verdicts.Len())
	return verdicts.Each(func(v *verify.Verdict) error {
		if v.Difference != "" {
			t.find(v.Path, FileChanged, "it has changed since its rows were compacted: %s", v.Difference)
		}
		return nil
	})
}

// addMoved reports whether each file has one partition in the spec, which may be nil.
func (t *tableAudit) addMoved(ctx context.Context, moved spill.Run[movedFile], in *spec) (placed bool, err error) {
	var (
		stats    inspect.StatsReader
		unplaced atomic.Bool
	)
	reads := tasks{turns: t.fileTurns}
	err = moved.Each(func(record *movedFile) error {
		f := *record
		e, err := t.evidenceOfMoved(&f, &stats)
		if err != nil {
			return err
		}
		add := func() error {
			s := t.shape.shareOfFile(e)
			s.side = inKnownFile
			if f.entry.Path == "" {
				s.side = inUnknownFile
			}
			var ok bool
			if s.partition, ok = partitionOf(e, &f.entry, in); !ok {
				unplaced.Store(true)
			}
			t.recordLayout(e)
			return t.shares.add(s)
		}
		if len(t.leavesToRead(e, verdict{})) == 0 {
			return add()
		}
		e.detach()
		return reads.start(ctx, func() error {
			if err := t.readAsCopied(ctx, &f.File, e); err != nil {
				return err
			}
			return add()
		})
	})
	err = reads.wait(err)
	return !unplaced.Load(), err
}

func (t *tableAudit) evidenceOfMoved(f *movedFile, stats *inspect.StatsReader) (*evidence, error) {
	if f.entry.IsCopied() || f.Vector != nil || f.entry.Path == "" && t.Converts {
		return t.evidenceOfCopy(&f.File, stats)
	}
	e, _, err := t.evidenceOf(&f.File, stats)
	return e, err
}

// partitionOf goes by the file's folders and columns, and else by the entry that it had.
func partitionOf(e *evidence, retired *history.File, in *spec) (key string, ok bool) {
	if in == nil || retired.IsScattered() {
		return "", false
	}
	binding := e.layout.binding
	if e.facts.Format != format.Parquet || e.layout.hasConverted {
		binding = nil
	}
	folders := in.ReadFolders(e.folders)
	tuple, problem := in.Partition(folders, binding, &format.Stats{Columns: e.columns}, nil)
	for i := range in.Fields {
		// Another tool may have had the value from a metastore, or from a folder that does not count here.
		if _, given := folders.Given(i); !given && !e.layout.found[in.Fields[i].SourceID] && in.Fields[i].IsIdentity() {
			tuple = nil
		}
	}
	if problem == nil && len(tuple) == len(in.Fields) {
		return string(manifest.AppendPartitionKey(nil, in.types, tuple)), true
	}
	return retired.Partition, retired.Path != "" && retired.SpecID() == in.ID
}

// addRetired adds what the history tells of changes that leave a partition with as many rows as it had.
func (t *tableAudit) addRetired(in *spec) error {
	return spill.Join(t.Diff.Retired, t.Files, func(e *diff.Entry, same []inspect.File) error {
		s := share{partition: e.Partition, path: e.Key()}
		switch compacted := e.Fate == history.Compacted; {
		case len(same) > 0, e.Rows == 0, in != nil && e.SpecID() != in.ID:
			return nil
		case e.Fate == history.Rewritten, compacted && e.IsDeleteFile:
			s.side = inEditedFile
		case compacted && t.Router.Covers(t.Listed.Name, e.Key()) && !t.isCompacted(&e.File):
			s.side = inVanishedFile
		default:
			return nil
		}
		return t.shares.add(s)
	})
}
