package plan

import (
	"cmp"
	"fmt"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
)

// copies remembers which files need a copy, and what that is like.
type copies struct {
	// bySchema is by the view that the options give.
	bySchema map[*format.Schema]*copyView
	// reasons are by the schema as files have it, and "" where no copy is needed.
	reasons map[fileShape]string
	// types are those that the other files give each path. It is nil until a column of nulls asks.
	types map[string]*column.Field
}

// copyView is the copy of the files of one schema.
type copyView struct {
	// schema is nil if no copy can be made.
	schema *format.Schema
	// problem is set if the copy would fill other columns than the file.
	problem *finding.Finding
	// why says what the schema alone needs a copy for, or is "".
	why string
	// untyped are the columns of nulls that it leaves out, and that the table does not get from elsewhere.
	untyped []string
}

func (p *planner) copyOf(s *format.Schema) *copyView {
	if c := p.copies.bySchema[s]; c != nil {
		return c
	}
	c, edits := &copyView{}, map[*column.Field]format.Edit{}
	put(&p.copies.bySchema, s, c)
	if s.Natives != nil || slices.ContainsFunc(s.Unfit, func(u format.Unfit) bool { return !u.Copyable }) {
		return c
	}
	if len(s.Unfit) > 0 {
		c.why = s.Unfit[0].Why.Cause
	}
	inTable := p.target.Match(s)
	for _, leaf := range s.Leaves {
		if !leaf.Unused && !p.editLeaf(c, edits, s, leaf.Path, inTable[leaf.Path.Field()]) {
			return c
		}
	}
	if p.ignoredWithID(s) != nil {
		c.why = cmp.Or(c.why, "an ignored column has a field id")
	}
	if p.lessons.clashing[s.Stored()] {
		c.why = cmp.Or(c.why, "field ids are missing, or clash with other ones")
	}
	c.schema, c.problem = s.Copied(edits), p.target.NeedsItsIDs(s)
	if p.views.declared != nil {
		c.problem = p.views.declared.NeedsItsIDs(s)
	}
	return c
}

// editLeaf reports whether a copy can have the leaf. inTable may be nil.
func (p *planner) editLeaf(c *copyView, edits map[*column.Field]format.Edit, s *format.Schema, path column.Path, inTable *column.Field) bool {
	f := path.Field()
	to, isFixed := s.FixedType(f)
	switch {
	case isFixed && (f.Type == to || f.Type.PromotesTo(to)):
		return true
	case isFixed:
		why := fmt.Sprintf("column %q is %s, and column_types makes it %s", path, f.Type, to)
		if f.Type != f.Type.InMicros() && to.Is(column.Timestamp, column.TimestampTz) {
			why += ", without its nanoseconds"
		}
		c.why = cmp.Or(c.why, why)
	case f.Type.Kind == column.Unknown:
		return p.editNulls(c, edits, s, path, p.modelOfNulls(path, inTable))
	case f.Type != f.Type.InMicros() && (p.version < MaxFormatVersion || inTable != nil && inTable.Type == f.Type.InMicros()):
		to, c.why = f.Type.InMicros(), cmp.Or(c.why, fmt.Sprintf("column %q is a timestamp in nanoseconds", path))
	default:
		return f.Type.Ordered()
	}
	edits[f] = format.Edit{Cast: &to}
	return f.Type.CastsTo(to)
}

// whyCopied says why a file cannot go in as it is, whatever the other files are like. It is "" if it can, or if it gets no copy.
func (p *planner) whyCopied(f *inspect.File) (string, error) {
	if !p.Options.ConvertFiles {
		return "", nil
	}
	s, shape := p.nameOf(f.Facts.Schema).schema, fileShape{f.Facts.Schema.Stored(), f.Facts.Quirks}
	c := p.copyOf(s)
	if c.schema == nil {
		return "", nil
	}
	why, known := p.copies.reasons[shape]
	if !known {
		why = cmp.Or(c.why, p.troubleWith(s, s.Seen(shape.quirks)))
		put(&p.copies.reasons, shape, why)
	}
	if why == "" && f.Vector != nil && p.version < MaxFormatVersion {
		why = "the source has deleted some of their rows"
	}
	for kind := range kindsOfPath(f.Path) {
		if why == "" && p.needsCopy(kind) {
			why = "some engine cannot open a file of such a path"
		}
	}
	if why != "" || !p.needsCopy(engines.LargeUnsigned) || !hasUnsigned(s) {
		return why, nil
	}
	stats, err := p.stats.Read(f)
	if err != nil {
		return "", err
	}
	if overflow, unproven := checkUnsigned(s, stats); overflow != nil || unproven != nil {
		return "an unsigned 32-bit column may reach 2^31", nil
	}
	return "", nil
}

func hasUnsigned(s *format.Schema) bool {
	return slices.ContainsFunc(s.Leaves, func(l format.Leaf) bool { return l.Unsigned32 })
}

// troubleWith names the first kind in a file for which one of the engines needs a copy.
func (p *planner) troubleWith(s *format.Schema, quirks engines.Quirks) string {
	for _, t := range s.Traits {
		if !t.Kind.DependsOnTable() && p.needsCopy(t.Kind) || t.Kind == engines.Int96 && p.version >= 3 && p.needsCopy(engines.Int96InV3) {
			return t.Kind.Subject(t.Path.String())
		}
	}
	for kind, name := range quirks.All() {
		if !kind.DependsOnTable() && p.needsCopy(kind) {
			return kind.Subject(name)
		}
	}
	return ""
}

// needsCopy takes the row reader where a new table gets it anyway.
func (p *planner) needsCopy(kind engines.Kind) bool {
	needs, known := p.misreads.needsCopy[kind]
	if !known {
		vectorised, isChosen := p.vectorisation()
		needs = p.Options.Engines.NeedsCopy(kind, vectorised && (kind.Cure() != engines.RowReaderIfNew || p.Metadata != nil || isChosen))
		put(&p.misreads.needsCopy, kind, needs)
	}
	return needs
}

// orCopy gives an error the cure of a copy, if convert_files would bring the file in. what describes the copy.
func (p *planner) orCopy(f *inspect.File, why *finding.Finding, what string) *finding.Finding {
	if p.Options.ConvertFiles || p.copyOf(p.nameOf(f.Facts.Schema).schema).schema == nil {
		return why
	}
	return why.CuredBy(finding.Copying, "; convert_files = true would register "+what)
}

const corrected = "a corrected copy"

// orIgnoring gives an error that has no cure that of leaving a column out.
func orIgnoring(path column.Path, why *finding.Finding) *finding.Finding {
	if why.Cure != "" {
		return why
	}
	cure := finding.Ignoring(path.String())
	return why.CuredIf(evolve.Unwanted, cure, "; "+cure.String()+" would leave it out")
}
