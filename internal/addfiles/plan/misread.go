package plan

import (
	"cmp"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
)

// misreads remembers what the engines make of the files, which are many and mostly alike.
type misreads struct {
	byShape   map[fileShape]*finding.Finding
	verdicts  map[engines.Kind]engines.Verdict
	needsCopy map[engines.Kind]bool
	// largeUnsigned has the schemas of the files that go in although an unsigned column may reach 2^31.
	largeUnsigned map[*format.Schema]bool
}

type fileShape struct {
	schema *format.Schema
	quirks engines.Quirks
}

// misread returns the error of a file for which one of the engines gives wrong results.
func (p *planner) misread(f *inspect.File) *finding.Finding {
	shape := fileShape{f.Facts.Schema, f.Facts.Quirks}
	why, known := p.misreads.byShape[shape]
	if known {
		return why
	}
	for _, t := range shape.schema.Traits {
		if why == nil && !t.Kind.DependsOnTable() {
			why = p.misreadKind(f, t.Kind, t.Path.String())
		}
	}
	for kind, name := range p.quirksOf(&f.Facts).All() {
		if !kind.DependsOnTable() {
			why = cmp.Or(why, p.misreadKind(f, kind, name))
		}
	}
	put(&p.misreads.byShape, shape, why)
	return why
}

// misreadInPlace is the same for the kinds that show only in the table as it will be.
func (p *planner) misreadInPlace(pl *placer, a *Addition) (why *finding.Finding) {
	f := &a.File
	for tuple := range a.Tuples {
		for kind, field := range p.kindsOfPartition(tuple) {
			why = cmp.Or(why, p.misreadKind(f, kind, field))
		}
	}
	for _, name := range pl.otherNamesOf(a.Facts.Schema).columns {
		why = cmp.Or(why, p.misreadKind(f, engines.OtherName, name))
	}
	for _, name := range pl.narrowFilters(&a.Facts) {
		why = cmp.Or(why, p.misreadKind(f, engines.NarrowBloomFilter, name))
	}
	return why
}

func (p *planner) misreadKind(f *inspect.File, kind engines.Kind, name string) *finding.Finding {
	v := p.admission(kind)
	if !v.Refuses {
		return nil
	}
	cause := kind.Subject(name) + ": " + v.Trouble + rightIn(kind)
	if remedy := kind.Remedy(); remedy != "" {
		cause += "; " + remedy
	}
	why := finding.New(finding.MisreadColumn, "%s", cause).About("An engine would misread: " + kind.Title())
	if kind.IsCuredByCopy() {
		return p.orCopy(f, why, corrected)
	}
	return why
}

// rightIn tells a user what the argument engines would allow.
func rightIn(kind engines.Kind) string {
	if names := kind.RightIn(); names != "" {
		return " (it is read correctly by " + names + ")"
	}
	return ""
}

// admission is the verdict that decides whether a file goes in. What the row reader cures keeps none out, since a new
// table gets that property and an existing one a warning, unless table_properties asks for the vectorised reader.
func (p *planner) admission(kind engines.Kind) engines.Verdict {
	v, known := p.misreads.verdicts[kind]
	if !known {
		vectorised, isChosen := p.vectorisation()
		isCurable := kind.Cure() == engines.RowReaderIfNew && (p.Metadata != nil || !isChosen)
		v = p.Options.Engines.Judge(kind, vectorised && !isCurable)
		put(&p.misreads.verdicts, kind, v)
	}
	return v
}

// vectorisation is the table's, or the one that it will be created with unless a cure changes that.
func (p *planner) vectorisation() (isOn, isSet bool) {
	if p.Metadata != nil {
		return vectorisation(p.Metadata.Properties())
	}
	return vectorisation(p.Options.Properties)
}

// judgeUnsigned drops what checkUnsigned found if all the engines can live with values of 2^31 and more.
func (p *planner) judgeUnsigned(schema *format.Schema, overflow, unproven *finding.Finding) (_, _ *finding.Finding) {
	if overflow == nil && unproven == nil {
		return nil, nil
	}
	v := p.admission(engines.LargeUnsigned)
	if !v.Refuses {
		put(&p.misreads.largeUnsigned, schema, true)
		return nil, nil
	}
	if overflow != nil {
		overflow = finding.New(overflow.Code, "%s: %s%s", overflow.Cause, v.Trouble, rightIn(engines.LargeUnsigned))
	}
	return overflow, unproven
}

// put makes a map when it gets its first entry.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
