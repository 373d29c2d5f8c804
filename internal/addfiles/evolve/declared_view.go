package evolve

import (
	"cmp"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

var lacksIDs = finding.New(finding.FieldIDConflict, "its source finds columns by their field ids, and it has none")

// Column returns the table's column that the source reads from a field of a file, or nil. parent is the table's column above it.
func (d *Declared) Column(parent, inFile *column.Field) *column.Field {
	if d.byID == nil || parent.Type.Kind != column.Struct || inFile.ID == column.NoID {
		return d.byName[slot{parent.ID, strings.ToLower(inFile.Name)}]
	}
	return d.byID[member{parent.ID, inFile.ID}]
}

// View returns a file's schema with the table's names, and without the columns that the source does not declare. fixed are the types of column_types.
func (d *Declared) View(file *format.Schema, fixed map[string]column.Type) (*format.Schema, *finding.Finding) {
	if d.byID != nil && !file.HasIDs {
		return file, lacksIDs
	}
	v := viewer{Declared: d, file: file, fixed: fixed, edits: map[*column.Field]format.Edit{}}
	if problem := v.children(d.Table.Root, file.Root, nil); problem != nil {
		return file, problem
	}
	view := file.Edited(v.edits)
	if len(view.Root.Children) == 0 {
		return file, finding.New(finding.SchemaIncompatible, "it has none of the columns that its source declares, so all its values would read as null")
	}
	for _, lost := range view.Ignored() {
		if !v.edits[lost.Field].Ignored {
			return file, finding.New(finding.SchemaIncompatible, "its column %q has none of the fields that its source declares, and readers differ on whether that makes it null",
				lost.Parent.With(lost.Field))
		}
	}
	for path := range file.Root.Walk() {
		if file.HasIDs && path.Field().ID == column.NoID {
			// PyIceberg then goes by names.
			return view, d.NeedsItsIDs(view)
		}
	}
	return view, nil
}

// NeedsItsIDs finds a column that the source reads from a view by its field id, and that its name in the file would not lead to.
func (d *Declared) NeedsItsIDs(view *format.Schema) *finding.Finding {
	if d.byID == nil {
		return nil
	}
	inTable := map[*column.Field]*column.Field{}
	for path := range view.Root.Walk() {
		parent, f := d.Table.Root, path.Field()
		if len(path) > 1 {
			parent = inTable[path[len(path)-2]]
		}
		if parent == nil {
			continue
		}
		inTable[f] = parent.Child(f.Name)
		if stored := view.StoredName(f); d.byName[slot{parent.ID, strings.ToLower(stored)}] != inTable[f] {
			return finding.New(finding.FieldIDConflict, "it has the column %q as %q, and only its field id says so. It would be read by name, "+
				"since it needs a copy or has a field without an id. Rewrite it with its source's engine", path, stored)
		}
	}
	return nil
}

// viewer is the state of one call of View.
type viewer struct {
	*Declared
	file  *format.Schema
	fixed map[string]column.Type
	edits map[*column.Field]format.Edit
}

func (v viewer) children(inTable, inFile *column.Field, above column.Path) (problem *finding.Finding) {
	filledBy := map[*column.Field]string{}
	for _, f := range inFile.Children {
		c := v.Column(inTable, f)
		if c == nil {
			v.edits[f] = format.Edit{Ignored: true}
			continue
		}
		path := above.With(c)
		if other, twice := filledBy[c]; twice {
			return finding.New(finding.SchemaIncompatible, "it has both %q and %q, which are names of the column %q", other, f.Name, path)
		}
		filledBy[c] = f.Name
		v.edits[f] = format.Edit{Name: c.Name, Fixed: v.fixedType(f, path)}
		if f.Type == c.Type {
			problem = cmp.Or(problem, v.children(c, f, path))
		}
	}
	return problem
}

// fixedType is nil where the file's own type will do. A copy drops nanoseconds only if column_types asks for that.
func (v viewer) fixedType(f *column.Field, path column.Path) *column.Type {
	t := path.Field().Type
	for typed := range v.fixed {
		if option(typed, path) && !t.Nested() {
			return &t
		}
	}
	if f.Type.InMicros() == t.InMicros() || f.Type.PromotesTo(t) || f.Type.Kind == column.Unknown || f.Type.Nested() || t.Nested() {
		return nil
	}
	return &t
}

// NewDeclaredTarget prepares a declared table, which may have yet to be created.
func NewDeclaredTarget(d *Declared, options Options, creating bool) *Target {
	t := NewTarget(&d.Table, options)
	t.creating = creating
	return t
}

// Maps reports whether the name mapping leads a name to a column.
func (t *Target) Maps(parent, c *column.Field, name string) bool {
	return slices.Contains(t.past.mapped[member{parent.ID, c.ID}], name)
}

// MayIgnore reports whether readers pass over a field of a file with ids, now and whatever columns the table gets.
// They cannot prune a list or map that is numbered only in part.
func (t *Target) MayIgnore(f *column.Field) bool {
	isFree := func(f *column.Field) bool {
		return f.ID != column.NoID && t.byID[f.ID] == nil && f.ID <= t.table.LastColumnID
	}
	for path := range f.Walk() {
		if !isFree(path.Field()) {
			return false
		}
	}
	return t.table.IsDeclared && (isFree(f) || f.ID == column.NoID && !f.Type.Nested())
}
