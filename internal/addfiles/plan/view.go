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
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// views are how the table sees the schemas of its new files: under the names that the options give, or as their copies will have them.
type views struct {
	// One of namer and declared is set, or neither if files are seen as they are.
	namer    *evolve.Namer
	declared *evolve.Declared
	// named is by the schema as files have it.
	named  map[*format.Schema]named
	quirks map[fileShape]engines.Quirks
}

type named struct {
	schema  *format.Schema
	problem *finding.Finding
}

// lessons are what one round of planning leaves for the next.
type lessons struct {
	// census has the schemas that choose spellings and the types of null columns, each with its number of files.
	// It is nil until a round has shown that some files take no part.
	census map[*format.Schema]int
	// clashing are the schemas whose field ids keep them out.
	clashing map[*format.Schema]bool
	// keys are those, in lower case, of the folders that may be Base64 and that the files show not to be.
	keys map[string]bool
}

// Checks reports whether files of a format are checked, and may shape the table.
func (o Options) Checks(kind format.Kind) bool {
	return kind == format.Parquet || slices.Contains(o.Formats, kind)
}

func hasSchema(f *inspect.File) bool {
	return needsVerdict(f) && f.Problem == nil && f.Facts.Schema != nil
}

func (p *planner) takeCensus(each func(visit func(*inspect.File) error) error) (map[*format.Schema]int, error) {
	census := map[*format.Schema]int{}
	return census, each(func(f *inspect.File) error {
		if hasSchema(f) && p.Options.Checks(f.Facts.Format) {
			census[f.Facts.Schema.Stored()]++
		}
		return nil
	})
}

// adapt gives each new file its view.
func (p *planner) adapt() (err error) {
	if p.Refusal != nil || !p.Options.Naming.IsSet() && !p.Options.ConvertFiles && !p.Options.IsDeclared() {
		return nil
	}
	if p.census = p.lessons.census; p.census == nil {
		if p.census, err = p.takeCensus(p.Files.Each); err != nil {
			return err
		}
	}
	if p.Options.IsDeclared() {
		p.Refusal = p.declare()
	} else {
		err = p.name()
	}
	if err != nil || p.Refusal != nil {
		return err
	}
	files := p.Files
	p.Files, err = spill.Write(p.scratch, func(add func(inspect.File) error) error {
		return files.Each(func(stored *inspect.File) (err error) {
			f := *stored
			if hasSchema(&f) {
				f.Facts.Schema, f.Facts.Problem, err = p.viewOf(stored)
			}
			return cmp.Or(err, add(f))
		})
	})
	return err
}

// name has the options say what the columns of files are called.
func (p *planner) name() error {
	if err := p.keepFolderColumns(); err != nil {
		return err
	}
	p.views.namer = p.target.NewNamer(p.Options.Naming, p.census)
	p.Options = p.Options.spelledBy(p.views.namer)
	p.target = evolve.NewTarget(p.existing, p.Options.Evolution)
	p.Refusal = p.hearObjections()
	return nil
}

// spelledBy returns options whose other arguments name columns as the table does.
func (o Options) spelledBy(namer *evolve.Namer) Options {
	o.PartitionFields, o.SortFields = slices.Clone(o.PartitionFields), slices.Clone(o.SortFields)
	o.Evolution.RequiredColumns = slices.Clone(o.Evolution.RequiredColumns)
	for i := range o.PartitionFields {
		o.PartitionFields[i].Column = namer.Spell(o.PartitionFields[i].Column)
	}
	for i := range o.SortFields {
		o.SortFields[i].Column = namer.Spell(o.SortFields[i].Column)
	}
	for i, name := range o.Evolution.RequiredColumns {
		o.Evolution.RequiredColumns[i] = namer.Spell(name)
	}
	return o
}

func (p *planner) viewOf(f *inspect.File) (*format.Schema, *finding.Finding, error) {
	n := p.nameOf(f.Facts.Schema)
	if n.problem != nil {
		return n.schema, n.problem, nil
	}
	why, err := p.whyCopied(f)
	if why != "" {
		return p.copyOf(n.schema).schema, p.copyOf(n.schema).problem, err
	}
	if ignored := p.ignoredWithID(n.schema); ignored != nil {
		return n.schema, p.orCopy(f, finding.New(finding.FieldIDConflict, "the ignored column %q has a field id, which the table may give to another column, or has ids only in part",
			ignored), corrected), err
	}
	return n.schema, nil, err
}

// ignoredWithID finds an ignored column that readers might take for one of the table's, or is nil.
func (p *planner) ignoredWithID(view *format.Schema) column.Path {
	for _, ignored := range view.Ignored() {
		if view.HasIDs && !p.target.MayIgnore(ignored.Field) {
			return ignored.Parent.With(ignored.Field)
		}
	}
	return nil
}

func (p *planner) nameOf(s *format.Schema) named {
	s = s.Stored()
	n, known := p.views.named[s]
	if !known {
		if n.schema = s; p.views.namer != nil {
			n.schema, n.problem = p.views.namer.View(s)
		} else if p.views.declared != nil {
			n.schema, n.problem = p.views.declared.View(s, p.Options.Naming.Types)
		}
		put(&p.views.named, s, n)
	}
	return n
}

// quirksOf leaves out those of the columns that a view lacks, and those that a copy cures.
func (p *planner) quirksOf(facts *format.Facts) engines.Quirks {
	if facts.Schema.View == nil {
		return facts.Quirks
	}
	shape := fileShape{facts.Schema, facts.Quirks}
	seen, known := p.views.quirks[shape]
	if !known {
		seen = facts.Schema.Seen(facts.Quirks)
		put(&p.views.quirks, shape, seen)
	}
	return seen
}

// learn reports whether the plan has to be made again. An apply sees only the files that go in, so no other may bear on their views.
func (p *planner) learn(l *lessons) (again bool, err error) {
	if again, err = p.learnKeys(l); again || err != nil {
		return again, err
	}
	if p.views.namer == nil && p.views.declared == nil || p.Refusal != nil {
		return false, nil
	}
	for _, c := range p.classes.withMembers {
		if s := c.schema.Stored(); p.Options.ConvertFiles && c.group.Verdict.AboutIDs && s.Natives == nil && !l.clashing[s] {
			put(&l.clashing, s, true)
			again = true
		}
	}
	if again || l.census != nil || p.plan.Errors.Len() == 0 || p.plan.Additions.Len() == 0 || !p.Options.Naming.IgnoresCase && p.copies.types == nil && p.views.declared == nil {
		return again, nil
	}
	l.census, err = p.takeCensus(func(visit func(*inspect.File) error) error {
		return p.plan.Additions.Each(func(a *Addition) error { return visit(&a.File) })
	})
	return true, err
}

// AsInspected returns an added file with the schema that it has itself.
func (a *Addition) AsInspected() inspect.File {
	f := a.File
	f.Facts.Schema = f.Facts.Schema.Stored()
	return f
}

// lacksName reports whether the name mapping may lack what a file calls a column. inTable is what Match gave for that file.
func (p *planner) lacksName(inTable map[*column.Field]*column.Field, path column.Path, stored string) bool {
	f, parent := inTable[path.Field()], p.shape.Root
	if len(path) > 1 {
		parent = inTable[path[len(path)-2]]
	}
	return (stored != f.Name || p.shape.IsDeclared) && !p.placer.final.Maps(parent, f, stored)
}

// mapNames gives the name mapping the other names that added files have for its columns, and their ignored columns.
func (p *planner) mapNames(added []*format.Schema) {
	s := p.shape
	note := func(mapping string, isNew bool, format string, args ...any) {
		if isNew {
			s.Mapping, s.Mapped = mapping, append(s.Mapped, finding.Plain(fmt.Sprintf(format, args...)))
		}
	}
	for _, file := range added {
		// PyIceberg goes by the name mapping unless every field has an id, and Delta's columns for row tracking have none.
		// A source may also declare an ignored column later.
		if file.View == nil || file.HasIDs && !s.IsDeclared {
			continue
		}
		inTable := p.placer.final.Match(file)
		for path := range file.Root.Walk() {
			if f, stored := inTable[path.Field()], file.StoredName(path.Field()); f != nil && !file.HasIDs && p.lacksName(inTable, path, stored) {
				mapping, isNew := evolve.WithName(s.Mapping, f.ID, stored)
				note(mapping, isNew, "read %s as %s", stored, s.Root.FindID(f.ID))
			}
		}
		for _, ignored := range file.Ignored() {
			parent := s.Root
			if len(ignored.Parent) > 0 {
				parent = inTable[ignored.Parent.Field()]
			}
			if parent != nil {
				mapping, isNew := evolve.WithIgnored(s.Mapping, parent, ignored.Field)
				note(mapping, isNew, "ignore %s", ignored.Parent.With(ignored.Field))
			}
		}
	}
}
