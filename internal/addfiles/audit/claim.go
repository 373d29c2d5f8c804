package audit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/manifest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/verify"
)

// claim is what the table says about one file.
type claim struct {
	*manifest.Entry
	// manifest is the location of the one that holds it.
	manifest string
	specID   int
	// spec is nil if the partition cannot be compared.
	spec  *spec
	tuple []column.Value
	// compacted is set for a file that compaction wrote, and for a copy.
	compacted bool
	// fromValues is set if read_data is known to have had a say in its metrics.
	fromValues bool
}

// evidence is what the file itself shows.
type evidence struct {
	path    string
	facts   format.Facts
	layout  *layout
	folders []location.HiveFolder
	// deleted counts the rows that a copy or a compaction of it lacks.
	deleted int64
	// columns line up with the leaves. They come from the footer, or from the values where read says so.
	columns []format.Column
	read    map[int]*readColumn
	// footer has the statistics as they were decoded.
	footer format.Stats
}

// verdict is what a claim comes to against some evidence. Making it takes no I/O.
type verdict struct {
	findings []*finding.Finding
	// doubted are the leaves whose footer contradicts the claim, or cannot confirm it.
	doubted []int
	// harmful are those among them whose metrics a repair replaces.
	harmful                        []int
	unconfirmed, unprovenPartition bool
}

func (v *verdict) find(code finding.Code, cause string, args ...any) {
	v.findings = append(v.findings, finding.New(code, cause, args...))
}

func (s *shape) weigh(c *claim, e *evidence) (v verdict) {
	if c.Rows != e.facts.Rows {
		v.find(RowCountMismatch, "it has %s, and its entry says %d", rows(e.facts.Rows), c.Rows)
	}
	if e.facts.Rows == 0 {
		return v
	}
	if verify.HasComparableMetrics(c.Entry) {
		s.weighMetrics(c, e, &v)
		s.weighRequired(e, &v)
	}
	if c.spec != nil {
		weighPartition(c, e, &v)
		s.weighFolders(c, e, &v)
	}
	return v
}

// weighMetrics makes one finding of all columns, since they mostly have one cause.
func (s *shape) weighMetrics(c *claim, e *evidence, v *verdict) {
	var (
		wrong []string
		found harms
	)
	defer found.addTo(v)
	for i := range c.Metrics {
		m := &c.Metrics[i]
		path := s.fields[m.ID]
		leaf, held := e.layout.leafOf[m.ID]
		switch {
		case path == nil || path.Repeated():
			// No reader filters by these.
		case held:
			contradiction, confirmed := compareMetric(m, path.Field().Type, &e.columns[leaf])
			if explained := found.weigh(c, m, path, e, leaf, contradiction, v); contradiction != "" && !explained {
				wrong = append(wrong, fmt.Sprintf("column %q %s", path, contradiction))
			}
			if !confirmed {
				v.doubted = append(v.doubted, leaf)
				v.unconfirmed = v.unconfirmed || contradiction == ""
			}
		case !e.layout.found[m.ID] && !s.filled[m.ID] && len(e.layout.faults) == 0 && (m.Lower != nil || m.Nulls >= 0 && m.Nulls < m.Values):
			wrong = append(wrong, fmt.Sprintf("column %q reads as null, and its entry says that it has values", path))
		}
	}
	if len(wrong) > 0 {
		v.find(MetricsMismatch, "queries can miss or miscount its rows: %s", strings.Join(finding.Abridge(wrong, 3), "; "))
	}
}

// compareMetric takes a bound that is looser than it need be, or none, for confirmed.
func compareMetric(m *entry.Metric, t column.Type, c *format.Column) (contradiction string, confirmed bool) {
	confirmed = true
	for _, count := range [...]struct {
		noun          string
		claimed, seen int64
		applies       bool
	}{{"value", m.Values, c.Values, true}, {"null", m.Nulls, c.Nulls, true}, {"NaN", m.NaNs, c.NaNs, t.IsFloating()}} {
		switch {
		case !count.applies || count.claimed < 0:
		case count.seen == format.Missing:
			confirmed = false
		case count.seen != count.claimed:
			return fmt.Sprintf("has %s, and its entry says %d", finding.Plural(int(count.seen), count.noun), count.claimed), false
		}
	}
	for _, bound := range [...]struct {
		noun          string
		claimed, seen column.Value
		inward        int
	}{{"minimum", m.Lower, c.Min, 1}, {"maximum", m.Upper, c.Max, -1}} {
		switch {
		case bound.claimed == nil:
		case !verify.WellFormed(t, bound.claimed):
			return fmt.Sprintf("has a %s in its entry that is no %s", bound.noun, t), false
		case t.IsFloating() && math.IsNaN(bound.claimed.Real()), c.AllNull():
		case bound.seen == nil:
			confirmed = confirmed && c.NaNs > 0 && c.NaNs+c.Nulls == c.Values
		case t.Compare(bound.claimed, bound.seen)*bound.inward <= 0:
		case c.Inexact:
			confirmed = false
		default:
			return fmt.Sprintf("has the %s %s, and its entry says %s", bound.noun, t.Format(bound.seen), t.Format(bound.claimed)), false
		}
	}
	return "", confirmed
}

// weighRequired matters because readers answer IS NULL on a required column without looking.
func (s *shape) weighRequired(e *evidence, v *verdict) {
	for _, path := range s.leaves {
		leaf, held := e.layout.leafOf[path.Field().ID]
		if held && !path.Repeated() && path.AlwaysPresent() && e.columns[leaf].Nulls > 0 {
			v.doubted = append(v.doubted, leaf)
			v.find(ColumnTypeMismatch, "column %q has %s, but is required in the table", path, finding.Plural(int(e.columns[leaf].Nulls), "null"))
		}
	}
}

func weighPartition(c *claim, e *evidence, v *verdict) {
	folders := c.spec.ReadFolders(e.folders)
	for i, value := range c.tuple {
		f := &c.spec.Fields[i]
		if f.IsVoid() {
			continue
		}
		mismatch := func(fact string, args ...any) {
			v.find(PartitionMismatch, "its entry says that %q is %s, but %s", f.Name, f.Describe(value), fmt.Sprintf(fact, args...))
		}
		inFolder, given := folders.Given(i)
		leaf, held := e.layout.leafOf[f.SourceID]
		// A column decides over a placeholder of its name.
		given = given && (!held || !folders.From(i).IsCaptured)
		switch read := e.read[leaf]; {
		case given && ((inFolder == nil) != (value == nil) || value != nil && f.Type().Compare(inFolder, value) != 0):
			mismatch("its folder says %s", f.Describe(inFolder))
		case !held:
			v.unprovenPartition = v.unprovenPartition || !given && (value != nil || e.layout.found[f.SourceID])
		case read != nil && read.strays[i] != nil:
			mismatch("column %q holds %s", f.Column, f.Source.Type.Format(read.strays[i]))
		default:
			contradiction, proven := f.Check(value, &e.columns[leaf])
			if contradiction != "" {
				mismatch("column %q %s", f.Column, contradiction)
			}
			if contradiction == "" && !proven && !given && read == nil && c.restsOn(&e.columns[leaf]) {
				v.find(PartitionUnknown, "its partition %q rests on statistics of column %q that its writer gets wrong", f.Name, f.Column)
			}
			if !proven && read == nil {
				v.doubted = append(v.doubted, leaf)
				v.unconfirmed = v.unconfirmed || contradiction == ""
			}
		}
	}
}

// weighFolders finds a value that stands only in a folder's name, from where no reader of the table gets it.
func (s *shape) weighFolders(c *claim, e *evidence, v *verdict) {
	for _, folder := range e.folders {
		f := s.root.Child(folder.Key)
		if f == nil || folder.Null || e.layout.found[f.ID] || len(e.layout.faults) > 0 {
			continue
		}
		if !slices.ContainsFunc(c.spec.Fields, func(p entry.PartitionField) bool { return p.SourceID == f.ID && p.IsIdentity() }) {
			v.find(PartitionMismatch, "its folder gives a value for %q, but neither the file nor its partition has that column, so the value is lost", f.Name)
		}
	}
}
