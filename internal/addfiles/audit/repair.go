package audit

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/verify"
)

// repairs collects what would put one table's harmful metrics right. It is safe for concurrent use.
type repairs struct {
	mu        sync.Mutex
	all       *spill.Sorter[verify.Repair]
	summaries int
}

func (r *repairs) add(repair verify.Repair) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if repair.Path == "" {
		r.summaries++
	}
	return r.all.Add(repair)
}

// Repairs audits the entries of in.Files, and returns what takes away the findings about their metrics and their manifests' summaries.
func (a *Auditor) Repairs(ctx context.Context, space *spill.Space, in Input) (found verify.Repairs, err error) {
	scratch := space.Scratch()
	defer scratch.Release()
	t := a.start(scratch, in)
	defer t.scratch.Release()
	t.repairs = &repairs{all: spill.NewSorter[verify.Repair](space)}
	if err := t.takeShape(); err != nil {
		return found, err
	}
	t.shape.onlyExactBounds = in.OnlyExactBounds
	sorter := spill.NewSorter[liveFile](scratch)
	err = spill.Join(in.Files, in.Diff.Live, func(f *inspect.File, entries []diff.Entry) (err error) {
		// The metrics of a copy come from a footer of our own.
		if len(entries) > 0 && entries[0].IsCopied() {
			return nil
		}
		if problemOf(f) != nil {
			found.Unread++
		}
		for i := 0; i < len(entries) && err == nil; i++ {
			err = t.compareLive(f, &entries[i], sorter)
		}
		return err
	})
	live, sortErr := sorter.Finish()
	if err = cmp.Or(err, sortErr); err == nil {
		err = t.checkManifests(ctx, live)
	}
	if err != nil {
		return found, err
	}
	found.Summaries = t.repairs.summaries
	found.All, err = t.repairs.all.Finish()
	return found, err
}

// repair gives the harmful leaves the metrics that a new entry would get from this evidence.
func (t *tableAudit) repair(c *claim, e *evidence, harmful []int) error {
	if len(harmful) == 0 || c.Rows != e.facts.Rows {
		return nil
	}
	stats := &format.Stats{Columns: slices.Clone(e.footer.Columns)}
	for leaf, read := range e.read {
		stats.Columns[leaf] = read.settled
	}
	var fresh entry.Metrics
	e.layout.binding.Measure(&fresh, stats)
	metrics, changed := slices.Clone(c.Metrics), false
	for i := range metrics {
		m := &metrics[i]
		leaf, held := e.layout.leafOf[m.ID]
		if !held || !slices.Contains(harmful, leaf) {
			continue
		}
		// A column of another size is that of a file that was written again, which is for the modes to deal with.
		if m.Size >= 0 && m.Size < stats.Columns[leaf].Size {
			return nil
		}
		mended := entry.Metric{ID: m.ID, Size: m.Size, Values: format.Missing, Nulls: format.Missing, NaNs: format.Missing}
		if at := slices.IndexFunc(fresh.Columns, func(f entry.Metric) bool { return f.ID == m.ID }); at >= 0 {
			mended = fresh.Columns[at]
			mended.Size = m.Size
		}
		changed = changed || !isSame(m, &mended)
		*m = mended
	}
	if !changed {
		return nil
	}
	return t.repairs.add(verify.Repair{Manifest: c.manifest, Path: c.Path, Metrics: metrics})
}

func isSame(a, b *entry.Metric) bool {
	return a.Values == b.Values && a.Nulls == b.Nulls && a.NaNs == b.NaNs && bytes.Equal(a.Lower, b.Lower) && bytes.Equal(a.Upper, b.Upper) &&
		(a.Lower == nil) == (b.Lower == nil) && (a.Upper == nil) == (b.Upper == nil)
}
