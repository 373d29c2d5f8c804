package plan

import (
	"cmp"
	"math"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// screen runs the checks that a file passes or fails alone, before the fold. It sorts the files that pass into classes.
func (p *planner) screen() (err error) {
	if err := p.checkRequiredNames(); err != nil {
		return err
	}
	var archived archives
	defer func() { p.warnOfArchives(archived) }()
	p.rejected, err = spill.Write(p.scratch, func(add func(finding.Row) error) error {
		return p.Files.Each(func(f *inspect.File) error {
			archived.note(f)
			p.folders.of(f)
			why, err := p.screenFile(f)
			if why == nil || err != nil {
				return cmp.Or(err, p.space.Stopped())
			}
			return add(p.row(f, why))
		})
	})
	return err
}

// needsVerdict reports whether a file will be either added or an error row.
func needsVerdict(f *inspect.File) bool {
	return f.State == diff.New && (f.Facts.Schema == nil || f.Rows() != 0)
}

var (
	leftItsOrigin    = finding.New(finding.FileMissing, "the table has the rows of this file, but its source no longer gives it, and may delete it at any time")
	missingFile      = finding.New(finding.FileMissing, "the table has this file, but storage does not, so queries that reach it fail")
	missingOriginal  = finding.New(finding.FileMissing, "the table has a copy of this file, but the source no longer has the file itself")
	changedOriginal  = finding.New(finding.FileChanged, "it was written again after it was copied, so the table has its earlier rows")
	movedFile        = finding.New(finding.FileChanged, "the source has put it into another partition since it was registered, so the table has its earlier partition values")
	uncheckedFormats = map[format.Kind]*finding.Finding{
		format.ORC: uncheckedFormat("ORC"), format.Avro: uncheckedFormat("Avro"),
	}
)

func uncheckedFormat(name string) *finding.Finding {
	cure := finding.Set("formats", []string{"parquet", strings.ToLower(name)})
	return finding.New(finding.UncheckedFormat, "it is an %s file", name).About(name+" files, which formats does not name").CuredBy(cure, ", which is checked only with "+cure.String())
}

// screenFile counts a file, and returns its error if it has one already.
func (p *planner) screenFile(f *inspect.File) (*finding.Finding, error) {
	if !needsVerdict(f) {
		return p.screenKnown(f), nil
	}
	if why := cmp.Or(p.Refusal, p.possiblyRetired(f)); why != nil {
		p.counts.Failed++
		if why == pathReused {
			p.heldBack++
		}
		return why, nil
	}
	if why := p.unreadable(f); why != nil {
		p.counts.Unreadable++
		return why, nil
	}
	if !p.Options.Checks(f.Facts.Format) {
		p.counts.Unchecked++
		p.formatsCure = p.formatsCure.And(uncheckedFormats[f.Facts.Format].Cure)
		if !p.Options.AcceptUnchecked {
			return uncheckedFormats[f.Facts.Format], nil
		}
		p.enlist(f, nil)
		return nil, nil
	}
	p.readable = true
	c := p.classOf(f)
	why, err := p.checkColumns(f, c)
	if why != nil {
		p.counts.Failed++
	} else {
		p.enlist(f, c)
	}
	return why, err
}

// screenKnown is for the files that will not be added, whatever the verdict.
func (p *planner) screenKnown(f *inspect.File) *finding.Finding {
	switch f.State {
	case diff.Unchanged, diff.Retired:
		p.plan.AlreadyRegistered.Files++
		p.plan.AlreadyRegistered.Rows += f.RegisteredRows
		p.seen.Times = p.seen.Times.With(f.ModTime, p.Now)
		p.seen.Partial = p.seen.Partial || !f.IsKnown()
	case diff.Gone:
		p.counts.Failed++
		p.seen.Partial = true
		if p.Options.Origin != nil {
			return leftItsOrigin
		} else if f.IsCopied {
			return missingOriginal
		}
		return missingFile
	case diff.Changed:
		p.counts.Failed++
		p.seen.Partial = true
		switch {
		case f.Problem != nil:
			return f.Problem
		case f.IsMoved:
			return movedFile
		case f.IsCopied:
			return changedOriginal
		}
		return finding.New(finding.FileChanged,
			"it had %d bytes when it was registered and has %d now, so queries that reach it fail or mislead", f.RegisteredSize, f.Size)
	case diff.Rejected:
		p.counts.Failed++
		return f.Problem
	case diff.New, diff.Duplicate, diff.Late, diff.Unadmitted:
		p.counts.Skipped++
	}
	return nil
}

// unreadable returns what keeps a new file from giving the table a schema.
func (p *planner) unreadable(f *inspect.File) *finding.Finding {
	if problem := cmp.Or(f.Problem, f.Facts.Problem); problem != nil || !p.Options.Checks(f.Facts.Format) {
		return problem
	}
	s := f.Facts.Schema
	why, known := p.classes.unreadable[s]
	if !known {
		why = cmp.Or(p.unfit(f), unfitOutline(s, f.Facts.Format), p.tooNew(f))
		put(&p.classes.unreadable, s, why)
	}
	return why
}

// unfit finds a column that Iceberg has no type for as it is stored.
func (p *planner) unfit(f *inspect.File) *finding.Finding {
	if len(f.Facts.Schema.Unfit) == 0 {
		return nil
	}
	first := f.Facts.Schema.Unfit[0]
	return orIgnoring(first.Path, p.orCopy(f, first.Why, corrected))
}

// checkColumns holds a Parquet file to the required columns, the unsigned ranges, and what engines misread.
func (p *planner) checkColumns(f *inspect.File, c *class) (*finding.Finding, error) {
	violation, doubt := c.violation, c.doubt
	if c.hasUnsigned {
		stats, err := p.stats.Read(f)
		if err != nil {
			return nil, err
		}
		overflow, unproven := checkUnsigned(c.schema, stats)
		overflow, unproven = p.judgeUnsigned(c.schema, overflow, unproven)
		if overflow != nil {
			overflow = p.orCopy(f, overflow, corrected)
		}
		if unproven != nil {
			unproven = p.orCopy(f, unproven, corrected)
		}
		violation, doubt = cmp.Or(overflow, violation), cmp.Or(doubt, unproven)
	}
	if violation != nil || !p.Options.AcceptUnchecked {
		return cmp.Or(violation, doubt, p.misread(f)), nil
	}
	if doubt != nil {
		p.warn(finding.AddedOnTrust, "files are added on trust: %s", doubt.Cause)
	}
	return nil, nil
}

// tooNew finds a type that the table's format version does not have.
func (p *planner) tooNew(f *inspect.File) *finding.Finding {
	path := f.Facts.Schema.NeedsV3
	if p.version >= MaxFormatVersion || path == nil {
		return nil
	}
	t := path.Field().Type
	if t.Kind == column.Unknown {
		return orIgnoring(path, p.untyped(f, path))
	}
	what, topic := "is "+t.String(), "A column type that needs format version 3"
	if t != t.InMicros() {
		what, topic = "has nanosecond timestamps", "Timestamps in nanoseconds"
	}
	why := finding.New(finding.UnsupportedType, "column %q %s, which format version %d cannot hold (format_version = 3 can)", path, what, p.version)
	return orIgnoring(path, p.orCopy(f, why.About(topic), corrected))
}

func (p *planner) untyped(f *inspect.File, path column.Path) *finding.Finding {
	why := finding.New(finding.UnsupportedType, "column %q holds only nulls, so it has no type", path).About("A column holds only nulls, so it has no type")
	switch {
	case f.Facts.Format != format.Parquet:
	case !p.Options.ConvertFiles:
		return why.CuredBy(finding.Copying, "; convert_files = true would register a copy, with the type that the table or its other files give")
	case p.modelOfNulls(path, p.target.Match(f.Facts.Schema)[path.Field()]) == nil:
		cure := finding.Typing(path.String(), "string")
		return why.CuredIf("that is its type", cure, "; "+cure.String()+" would give it one")
	}
	return why
}

// checkUnsigned returns a proven overflow of an unsigned 32-bit column, or else one that cannot be ruled out.
func checkUnsigned(schema *format.Schema, stats *format.Stats) (overflow, unproven *finding.Finding) {
	for i := range schema.Leaves {
		switch leaf, c := &schema.Leaves[i], &stats.Columns[i]; {
		case !leaf.Unsigned32 || c.AllNull():
		case c.Max == nil:
			unproven = finding.New(finding.UnprovenColumn, "column %q is an unsigned 32-bit integer, and no statistics prove that it stays below 2^31", leaf.Path)
		case c.Max.Integer() > math.MaxInt32:
			return finding.New(finding.UnsignedOverflow, "column %q is an unsigned 32-bit integer that reaches %d",
				leaf.Path, c.Max.Integer()), nil
		}
	}
	return nil, unproven
}
