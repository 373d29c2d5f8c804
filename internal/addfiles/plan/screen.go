package plan

import (
	"math"
	"strings"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// tally counts the files that are in no schema's group.
type tally struct{ unreadable, unchecked, failed int }

// screen runs the checks that a file passes or fails alone, before the fold.
func (p *planner) screen() error {
	var parquet []int
	for i, f := range p.Files {
		switch {
		case f.Standing == Registered:
			p.plan.Taken.Files++
			p.plan.Taken.Rows += f.Rows
		case f.Standing == Drifted:
			p.fail(i, f.Problem)
		case f.Standing == Alias, f.Schema != nil && f.Rows == 0:
			p.plan.Skipped++
		case p.Obstacle != nil:
			p.fail(i, p.Obstacle)
		default:
			if p.screenNew(i, f) {
				parquet = append(parquet, i)
			}
		}
	}
	if p.readable = len(parquet) > 0; !p.readable {
		return nil
	}
	p.checkPinNames(parquet)
	return p.classify(parquet)
}

func (p *planner) fail(index int, why *finding.Finding) {
	p.fates[index] = why
	p.tally.failed++
}

var uncheckedFormats = map[format.Kind]*finding.Finding{
	format.ORC:  finding.New(finding.UncheckedFormat, "it is an ORC file, whose schema and statistics are not checked"),
	format.Avro: finding.New(finding.UncheckedFormat, "it is an Avro file, whose schema and statistics are not checked"),
}

// screenNew reports whether the file brings a schema to the fold.
func (p *planner) screenNew(i int, f *File) bool {
	if retired := p.possiblyRetired(f); retired != nil {
		p.fail(i, retired)
		return false
	}
	problem := f.Problem
	if problem == nil && f.Format == format.Parquet {
		problem = p.tooNew(f.Schema)
	}
	switch {
	case problem != nil:
		p.fates[i] = problem
		p.tally.unreadable++
	case f.Format == format.Parquet:
		return true
	case p.Options.AcceptUnchecked:
		p.candidates = append(p.candidates, candidate{index: i})
		p.tally.unchecked++
	default:
		p.fates[i] = uncheckedFormats[f.Format]
		p.tally.unchecked++
	}
	return false
}

var writtenByEngine = finding.New(finding.PossiblyRetired,
	"it has field ids and lies in the table's own data folder, so an engine wrote it for a branch, or for a commit that failed, is under way or has expired")

var reborn = finding.New(finding.PossiblyRetired,
	"the table had a file of this path and another size, which was compacted or deleted, and this one may repeat its rows")

func (p *planner) possiblyRetired(f *File) *finding.Finding {
	switch {
	case p.Metadata == nil || p.Options.AcceptPossiblyRetired:
		return nil
	case f.Reborn:
		return reborn
	case f.ModTime <= p.history.horizon:
		if p.history.retired == nil {
			p.history.retired = finding.New(finding.PossiblyRetired,
				"part of the table's history has expired, and a file last modified by %s may have been registered and then compacted or deleted",
				time.Unix(0, p.history.horizon).UTC().Format(time.RFC3339))
		}
		return p.history.retired
	case f.Schema != nil && f.Schema.HasIDs && strings.HasPrefix(f.Path, p.dataFolder(f.Path)):
		return writtenByEngine
	}
	return nil
}

func (p *planner) dataFolder(like string) string {
	folder := p.Metadata.Properties().Get("write.data.path", strings.TrimSuffix(p.Metadata.Location(), "/")+"/data")
	return location.Respell(strings.TrimSuffix(folder, "/")+"/", like)
}

// tooNew finds a type that the table's format version does not have.
func (p *planner) tooNew(s *format.Schema) *finding.Finding {
	if p.version >= MaxFormatVersion || s.NeedsV3 == nil {
		return nil
	}
	t := s.NeedsV3.Field().Type
	hint := ""
	switch t.Kind {
	case column.TimestampNs, column.TimestampTzNs:
		hint = `; pandas writes nanoseconds unless it is given coerce_timestamps="us"`
	case column.Unknown:
		hint = "; writers use it for a column that holds only nulls and was given no type"
	default:
	}
	return finding.New(finding.UnsupportedType, "column %q is %s, which only tables of format_version = 3 have, and this one is of version %d%s",
		s.NeedsV3, t, p.version, hint)
}

// checkUnsigned returns a proven overflow of an unsigned 32-bit column, or else one that cannot be ruled out.
func (p *planner) checkUnsigned(f *File) (overflow, unproven *finding.Finding, err error) {
	stats, err := p.Stats(f)
	if err != nil {
		return nil, nil, err
	}
	for i := range f.Schema.Leaves {
		switch leaf, c := &f.Schema.Leaves[i], &stats.Columns[i]; {
		case !leaf.Unsigned32 || c.AllNull():
		case c.Max == nil:
			unproven = finding.New(finding.UnprovenColumn, "column %q is an unsigned 32-bit integer, and no statistics prove that it stays below 2^31", leaf.Path)
		case c.Max.Integer() > math.MaxInt32:
			return finding.New(finding.UnsignedOverflow, "column %q is an unsigned 32-bit integer that reaches %d, which Java reads as a negative number",
				leaf.Path, c.Max.Integer()), nil, nil
		}
	}
	return nil, unproven, nil
}
