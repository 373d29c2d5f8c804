package entry

import (
	"bytes"
	"math"
	"slices"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// NeedsStats reports whether Partition will look at the statistics of files with this binding.
func (s Spec) NeedsStats(b *Binding) bool {
	for i := range s.Fields {
		if b.Holds(s.Fields[i].SourceID) && !s.Fields[i].IsVoid() {
			return true
		}
	}
	return false
}

// Partition returns a file's value for each field. The binding is nil for an ORC
// or Avro file. folderKeys holds the keys of all Hive folders of the table's files.
func (s Spec) Partition(folders *FolderValues, b *Binding, stats *format.Stats, folderKeys map[string]bool) ([]column.Value, *finding.Finding) {
	folders = s.settleBy(folders, b, stats)
	if folders.Problem != nil {
		return nil, folders.Problem
	}
	// Files whose folders say it all share one slice.
	values, shared := folders.Values, true
	for i := range s.Fields {
		f := &s.Fields[i]
		if f.IsVoid() {
			continue
		}
		source := b.source(f, stats)
		if folders.from[i] != nil {
			if problem := f.checkFolder(values[i], source); problem != nil {
				return nil, problem
			}
			continue
		}
		v, problem := f.derive(source, len(folders.folders) > 0 || location.HasKey(folderKeys, f.Name))
		if problem != nil {
			return nil, problem
		}
		if shared {
			values = slices.Clone(values)
			shared = false
		}
		values[i] = v
	}
	return values, nil
}

// settleBy takes a NULL folder for null where the file's column holds nothing else.
func (s Spec) settleBy(folders *FolderValues, b *Binding, stats *format.Stats) *FolderValues {
	if !folders.MayBeNull {
		return folders
	}
	return s.Settle(folders, func(field int) bool {
		c := b.source(&s.Fields[field], stats).Column
		return c != nil && c.AllNull()
	})
}

// source is what is known about a partition field's column in one file.
type source struct {
	// Column is nil if the file lacks the column, or is unchecked.
	*format.Column
	unchecked bool
	// nullFree is set if the schema or the counts rule out nulls.
	nullFree bool
}

func (b *Binding) source(f *PartitionField, stats *format.Stats) source {
	if b == nil {
		return source{unchecked: true}
	}
	leaf, held := b.leafOf[f.SourceID]
	if !held {
		return source{}
	}
	c := &stats.Columns[leaf]
	return source{Column: c, nullFree: c.Nulls == 0 || b.schema.Leaves[leaf].Path.AlwaysPresent()}
}

func (f *PartitionField) unknown(why string, args ...any) *finding.Finding {
	return finding.New(finding.PartitionUnknown, "its partition %q cannot be proven: "+why, append([]any{f.Name}, args...)...)
}

// derive finds the value from statistics. expectsFolder says that a folder should have given it.
func (f *PartitionField) derive(s source, expectsFolder bool) (column.Value, *finding.Finding) {
	switch {
	case s.unchecked:
		return nil, f.unknown("the file has no %s= folder, and its statistics are not read", f.Name)
	case s.Column == nil && expectsFolder:
		return nil, f.unknown("the file has neither a %s= folder nor the column %q", f.Name, f.Column)
	case s.Column == nil:
		return f.absent()
	case s.AllNull():
		return nil, nil
	case s.Nulls > 0:
		return nil, finding.New(finding.PartitionSpans, "column %q holds both nulls and values, so its rows fall in several partitions of %q", f.Column, f.Name)
	case s.Flaws.Has(format.SetAside) && (s.Min == nil || !s.nullFree):
		return nil, f.unknown("the statistics of column %q are not used: %s", f.Column, whyDoubted(s.Flaws&^format.LooseBounds))
	case s.Min == nil:
		return nil, f.unknown("column %q has no usable minimum and maximum", f.Column)
	case !s.nullFree:
		return nil, f.unknown("column %q has no null count", f.Column)
	case s.NaNs > 0:
		return nil, f.unknown("column %q holds NaN", f.Column)
	case f.Source.Type.IsFloating() && s.NaNs != 0:
		return nil, f.unknown("column %q may hold NaN", f.Column)
	case f.Source.Type.IsFloating() && s.Min.Real() == 0 && s.Max.Real() == 0 && (!s.FromValues || math.Signbit(s.Min.Real())):
		return nil, f.unknown("column %q may hold both -0.0 and +0.0", f.Column)
	}
	if v, problem, decided := f.byBuckets(s, nil); decided {
		return v, problem
	}
	low, high, problem := f.ends(s)
	_, hashed := f.Transform.(iceberg.BucketTransform)
	switch {
	case problem != nil:
		return nil, problem
	case hashed && !bytes.Equal(s.Min, s.Max):
		return nil, f.unknown("column %q runs from %s to %s, and the values in between may fall in other buckets",
			f.Column, f.Source.Type.Format(s.Min), f.Source.Type.Format(s.Max))
	case bytes.Equal(low, high):
		return low, nil
	case s.Inexact:
		return nil, f.unknown("the writer shortened or widened the bounds of column %q", f.Column)
	}
	return nil, finding.New(finding.PartitionSpans, "its rows fall in several partitions of %q, from %s to %s", f.Name, f.format(low), f.format(high))
}

func (f *PartitionField) absent() (column.Value, *finding.Finding) {
	if f.Source.InitialDefault == nil {
		return nil, nil
	}
	if initial, ok := f.initialDefault(); ok {
		if v, err := f.apply(initial); err == nil {
			return v, nil
		}
	}
	return nil, f.unknown("the file lacks column %q, whose initial default cannot be read", f.Column)
}

func (f *PartitionField) ends(s source) (low, high column.Value, problem *finding.Finding) {
	low, err := f.apply(s.Min)
	if err == nil {
		high, err = f.apply(s.Max)
	}
	if err != nil {
		return nil, nil, f.unknown("%v", err)
	}
	return low, high, nil
}

// checkFolder trusts a folder's value unless the file's own column contradicts it.
func (f *PartitionField) checkFolder(v column.Value, s source) *finding.Finding {
	mismatch := func(fact string) *finding.Finding {
		return finding.New(finding.PartitionMismatch, "its folder says that %q is %s, but column %q %s", f.Name, f.format(v), f.Column, fact)
	}
	switch {
	case s.unchecked:
		return nil
	case s.Column == nil:
		if v != nil && !f.IsIdentity() {
			return f.unknown("the file lacks column %q, and only an identity field can take a column from a folder", f.Column)
		}
		return nil
	case s.Flaws.Has(format.SetAside | format.LooseBounds | format.MayBeWide):
		return f.checkDoubted(v, s)
	case v == nil:
		if s.nullFree || s.Min != nil || s.Nulls != format.Missing && !s.AllNull() {
			return mismatch("holds values")
		}
		return nil
	case s.Nulls > 0:
		return mismatch("holds nulls")
	case s.NaNs > 0:
		return mismatch("holds NaN")
	case s.Min == nil:
		return nil
	}
	if _, problem, decided := f.byBuckets(s, v); decided {
		return problem
	}
	low, high, problem := f.ends(s)
	if problem != nil {
		return problem
	}
	t := f.Type()
	agrees := t.Compare(low, v) == 0 && t.Compare(high, v) == 0
	if s.Inexact {
		// Shortened bounds are no values of the column, but they still enclose them all.
		agrees = !f.Transform.PreservesOrder() || t.Compare(low, v) <= 0 && t.Compare(high, v) >= 0
	}
	if !agrees {
		return mismatch("runs from " + f.Source.Type.Format(s.Min) + " to " + f.Source.Type.Format(s.Max))
	}
	return nil
}
