package plan

import (
	"cmp"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/convert"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// Copy is how some files are copied.
type Copy struct {
	Recipe *convert.Recipe
	// Divisions split a file that spans partitions.
	Divisions []format.Division
	Why       string

	probe *format.Probe
}

// Part is one copy of a file.
type Part struct {
	Rows  int64
	Tuple []column.Value
}

// NameOf says all that the name of one of a file's copies has. Parts count from 0 here.
func (a *Addition) NameOf(part int) location.Copy {
	return location.Copy{
		Original: a.Path, Size: a.Size, Rows: a.Rows(), Version: a.Hash(), Vector: a.Vector.ID(),
		Recipe: a.Copy.Recipe.Hash(a.Divisions()), Part: part + 1, Parts: len(a.Parts),
	}
}

// Divisions is nil for a file that is copied whole.
func (a *Addition) Divisions() []format.Division {
	if len(a.Parts) > 1 {
		return a.Copy.Divisions
	}
	return nil
}

// Tuples yields each partition that the file's rows go to.
func (a *Addition) Tuples(yield func([]column.Value) bool) {
	if a.Copy == nil {
		yield(a.Tuple)
	}
	for _, part := range a.Parts {
		if !yield(part.Tuple) {
			return
		}
	}
}

type copyKey struct {
	fileShape
	why string
}

func (pl *placer) copyFor(facts *format.Facts, why string) *Copy {
	key := copyKey{fileShape{facts.Schema, facts.Quirks}, why}
	if pl.copies[key] == nil {
		c := &Copy{Recipe: convert.NewRecipe(facts.Schema, facts.Quirks), Divisions: pl.shape.Spec.Divisions(pl.bind(facts.Schema)), Why: why}
		c.probe = c.Recipe.Probe(c.Divisions)
		put(&pl.copies, key, c)
	}
	return pl.copies[key]
}

// placeAny places a file as it is, or else its copies.
func (p *planner) placeAny(pl *placer, f *inspect.File) (Addition, *finding.Finding, error) {
	if problem := pl.otherNamesOf(f.Facts.Schema).problem; problem != nil {
		return Addition{File: *f}, problem, nil
	}
	if f.Facts.Schema.IsCopy() {
		why, err := p.whyCopied(f)
		if err != nil {
			return Addition{}, nil, err
		}
		return p.placeCopy(pl, f, why)
	}
	a, problem, err := pl.placeFile(f)
	spans := problem != nil && problem.Code == finding.PartitionSpans
	if err != nil || problem != nil && !spans {
		return a, problem, err
	}
	if !p.Options.ConvertFiles {
		if spans {
			problem = p.orCopy(f, problem, "a copy of each part")
		}
		return a, problem, nil
	}
	why := "the rows span partitions"
	if !spans {
		why = p.troubleInPlace(pl, &a)
	}
	if why == "" {
		return a, nil, nil
	}
	copied := *f
	if copied.Facts.Schema = p.copyOf(f.Facts.Schema).schema; copied.Facts.Schema == nil || !pl.readsAlike(f.Facts.Schema, copied.Facts.Schema) ||
		pl.otherNamesOf(copied.Facts.Schema).problem != nil {
		return a, problem, nil
	}
	return p.placeCopy(pl, &copied, why)
}

// troubleInPlace is troubleWith for the kinds that show only in the table as it will be.
func (p *planner) troubleInPlace(pl *placer, a *Addition) string {
	if names := pl.narrowFilters(&a.Facts); len(names) > 0 && p.needsCopy(engines.NarrowBloomFilter) {
		return engines.NarrowBloomFilter.Subject(names[0])
	}
	var inTable map[*column.Field]*column.Field
	for _, t := range a.Facts.Schema.Traits {
		if !t.Kind.DependsOnTable() || !p.needsCopy(t.Kind) {
			continue
		}
		if inTable == nil {
			inTable = pl.final.Match(a.Facts.Schema)
		}
		if f := inTable[t.Path.Field()]; f != nil && f.Type.Kind == column.Long {
			return t.Kind.Subject(t.Path.String())
		}
	}
	return ""
}

// readsAlike reports whether a copy, which is read by its names, fills the very columns that the file would.
func (pl *placer) readsAlike(file, copied *format.Schema) bool {
	byFile, byCopy := pl.final.Match(file), pl.final.Match(copied)
	for i, leaf := range copied.Leaves {
		if was := file.Leaves[i].Path.Field(); !leaf.Unused && (byFile[was] != byCopy[leaf.Path.Field()] || was.Type != leaf.Path.Field().Type) {
			return false
		}
	}
	return true
}

var spansAndDeletes = finding.New(finding.PartitionSpans, "its rows fall in several partitions, and a file with a deletion vector cannot be split; "+
	"leave out partition_fields, or have the source rewrite the file (in Delta Lake: REORG TABLE ... APPLY (PURGE))")

func (p *planner) placeCopy(pl *placer, f *inspect.File, why string) (a Addition, problem *finding.Finding, err error) {
	a = Addition{File: *f, Binding: pl.bind(f.Facts.Schema), Copy: pl.copyFor(&f.Facts, why)}
	rehearsal, isKnown, err := p.rehearsalOf(pl, &a)
	if err != nil || rehearsal.Problem != nil {
		return a, rehearsal.Problem, err
	}
	d := pl.directoryOf(f)
	if !isKnown {
		// The plan is made again once the values have answered.
		a.Tuple = make([]column.Value, len(pl.shape.Spec.Fields))
		a.Parts = []Part{{Rows: f.Rows(), Tuple: a.Tuple}}
		return a, nil, nil
	}
	if a.Vector != nil && len(rehearsal.Parts) > 1 {
		return a, spansAndDeletes, nil
	}
	for _, part := range rehearsal.Parts {
		if a.Vector != nil {
			part.Rows = a.Rows()
		}
		tuple, problem := pl.partition(d, &a, a.Binding.OfRow(a.Copy.Divisions, part.Witness))
		if problem != nil {
			return a, problem, nil
		}
		a.Parts = append(a.Parts, Part{Rows: part.Rows, Tuple: tuple})
	}
	a.Tuple = a.Parts[0].Tuple
	const unknownLocation = 200
	if a.NameOf(len(a.Parts) - 1).IsTooLong(cmp.Or(p.Site.Location, "s3://"+strings.Repeat("x", unknownLocation))) {
		return a, finding.New(finding.BadPath, "the path of its copy, which repeats its own, would be too long for the store"), nil
	}
	return a, checkFolderOnly(d.folderOnly, a.Binding), nil
}

// rehearsalOf asks for one if the copy needs it and the values have not answered yet.
func (p *planner) rehearsalOf(pl *placer, a *Addition) (r convert.Rehearsal, isKnown bool, err error) {
	stats, err := pl.stats.Read(&a.File)
	if err != nil {
		return r, false, err
	}
	// That quirk does not say whether the library has the codec.
	if len(a.Copy.Divisions) == 0 && !a.Copy.Recipe.MayLose(stats) && !a.Facts.Quirks.Has(engines.RareCodec, "") {
		return convert.Rehearsal{Parts: []convert.Part{{Rows: a.Rows()}}}, true, nil
	}
	// The answer is kept with a column, which is read too.
	smallest := -1
	for i, leaf := range a.Facts.Schema.Leaves {
		if !leaf.Unused && (smallest < 0 || stats.Columns[i].Size < stats.Columns[smallest].Size) {
			smallest = i
		}
	}
	if answer, asked := stats.Columns[smallest].AnswerTo(a.Copy.probe.Key); asked {
		r, err = convert.ParseRehearsal(answer)
		return r, true, err
	}
	return r, false, p.rehearsals.Add(inspect.Doubt{Path: a.Path, Questions: []format.Question{{Leaf: smallest, Probe: a.Copy.probe}}})
}
