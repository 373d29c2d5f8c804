package evolve

import (
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// Options are the changes that a user allows, and the paths of the required columns.
type Options struct {
	Add, Relax, Promote bool
	RequiredColumns     []string
}

// Target is a table, existing or to be created, that schemas are judged against. It never changes, but Judge and Fold are for one goroutine.
type Target struct {
	table    Table
	options  Options
	creating bool

	// byID holds the live fields.
	byID map[int]*column.Field
	// aliases are the names that the repaired mapping gives each id, its own first.
	aliases map[int][]string
	past    past
	dropped map[slot][]int
	// locked says why an id must stay required.
	locked map[int]string

	// children has those of the root, and of each field that has any.
	children map[*column.Field]siblings
	// trial is made by the first call of Judge, and equals the table between calls.
	trial *draft
}

// NewTarget prepares a table, or the creation of one if table is nil.
func NewTarget(table *Table, options Options) *Target {
	t := &Target{options: options, byID: map[int]*column.Field{}, locked: map[int]string{}, children: map[*column.Field]siblings{}}
	if table == nil {
		t.creating = true
		table = &Table{Root: column.NewRoot(), LastColumnID: column.NoID}
	}
	t.table, t.past = *table, table.past()
	t.aliases = nameAll(table.Root, t.past).of
	for path := range table.Root.Walk() {
		t.byID[path.Field().ID] = path.Field()
	}
	t.noteChildren(table.Root)
	t.dropped = t.droppedByName()
	for _, required := range options.RequiredColumns {
		for _, f := range table.Root.Find(required) {
			t.locked[f.ID] = "required_columns pins it"
		}
	}
	for _, id := range table.Identifiers {
		for _, f := range table.Root.FindID(id) {
			t.locked[f.ID] = "it identifies the table's rows"
		}
	}
	return t
}

// Root is the table's schema.
func (t *Target) Root() *column.Field { return t.table.Root }

// IsPartitionName reports whether a field of any spec has the name that a new column would have.
// Java binds every spec to the current schema when it loads a table, and fails on such a column.
func (t *Target) IsPartitionName(dotted string) bool {
	return slices.Contains(t.table.PartitionNames, dotted)
}

// siblings finds the children of one table field as readers would.
type siblings struct {
	byName map[string]*column.Field
	byID   map[int]*column.Field
}

func newSiblings(n int) siblings {
	return siblings{byName: make(map[string]*column.Field, n), byID: make(map[int]*column.Field, n)}
}

func (s siblings) add(c *column.Field, aliases []string) {
	s.byID[c.ID], s.byName[c.Name] = c, c
	for _, alias := range aliases {
		s.byName[alias] = c
	}
}

func (t *Target) noteChildren(parent *column.Field) {
	if len(parent.Children) == 0 {
		return
	}
	s := newSiblings(len(parent.Children))
	for _, c := range parent.Children {
		s.add(c, t.aliases[c.ID])
		t.noteChildren(c)
	}
	t.children[parent] = s
}

// siblingsOf takes a field of the table itself.
func (t *Target) siblingsOf(parent *column.Field) siblings { return t.children[parent] }

// knows reports whether a table field has, or ever had, this name.
func (t *Target) knows(f *column.Field, name string) bool {
	return f.Name == name || slices.Contains(t.aliases[f.ID], name) || slices.Contains(t.past.formerNames(f.ID), name)
}

// Match pairs each field of a file with the table field that readers will fill from it, if there is one.
func (t *Target) Match(file *format.Schema) map[*column.Field]*column.Field {
	pairs := make(map[*column.Field]*column.Field, min(file.Nodes, len(t.byID)))
	var descend func(inTable, inFile *column.Field)
	descend = func(inTable, inFile *column.Field) {
		candidates := t.siblingsOf(inTable)
		for _, f := range inFile.Children {
			match := candidates.byName[f.Name]
			if file.HasIDs {
				match = candidates.byID[f.ID]
			}
			if match != nil {
				pairs[f] = match
				if len(f.Children) > 0 {
					descend(match, f)
				}
			}
		}
	}
	descend(t.table.Root, file.Root)
	return pairs
}

// Locate finds, in a file, the column that a dotted table path names. It returns nil if the file lacks it.
func (t *Target) Locate(file *format.Schema, dotted string) column.Path {
	inTable := t.table.Root.Find(dotted)
	if inTable == nil {
		return file.Root.Find(dotted)
	}
	pairs := t.Match(file)
	for path := range file.Root.Walk() {
		if pairs[path.Field()] == inTable.Field() {
			return slices.Clone(path)
		}
	}
	if file.HasIDs {
		// The ids do not fit, which the fold will say better than a missing required column would.
		return file.Root.Find(dotted)
	}
	return nil
}
