package evolve

import (
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// Misled finds a name in a file, or in its copy, that the name mapping would lead to another column than its view does.
func (t *Target) Misled(view *format.Schema) *finding.Finding {
	if view.View == nil || view.HasIDs {
		return nil
	}
	inTable := t.Match(view)
	for path := range view.Root.Walk() {
		if stored := view.StoredName(path.Field()); stored != path.Field().Name {
			if c := t.named(inTable, path[:len(path)-1], stored); c != nil && c != inTable[path.Field()] {
				return finding.New(finding.SchemaIncompatible, "its column %q is meant for %q, but the table's %q has that name; take it out of column_aliases", stored, path, c.Name)
			}
		}
	}
	for _, ignored := range view.Ignored() {
		if c := t.named(inTable, ignored.Parent, ignored.Field.Name); c != nil && !view.IsCopy() && t.wouldRead(c, ignored.Field) {
			return finding.New(finding.SchemaIncompatible, "ignore_columns leaves out %q, but the table has a column of that name from its folders or other files, so it would be read. "+
				"Take it out of ignore_columns, or set partition_fields without it", ignored.Parent.With(ignored.Field))
		}
	}
	return nil
}

// named is the table's column to which the mapping leads a name below some path of a file, or nil. inTable is what Match gave for that file.
func (t *Target) named(inTable map[*column.Field]*column.Field, above column.Path, name string) *column.Field {
	parent := t.table.Root
	if len(above) > 0 {
		parent = inTable[above.Field()]
	}
	if parent == nil {
		return nil
	}
	if !t.table.IsDeclared {
		return t.siblingsOf(parent).byName[name]
	}
	if i := slices.IndexFunc(parent.Children, func(c *column.Field) bool { return t.Maps(parent, c, name) }); i >= 0 {
		return parent.Children[i]
	}
	return nil
}

// wouldRead is false for a struct, or a list of them, of which the table has only other fields.
func (t *Target) wouldRead(inTable, inFile *column.Field) bool {
	if inTable.Type != inFile.Type || !inFile.Type.Is(column.Struct, column.List) {
		return true
	}
	byName := t.siblingsOf(inTable).byName
	for _, f := range inFile.Children {
		if c := byName[f.Name]; c != nil && t.wouldRead(c, f) {
			return true
		}
	}
	return false
}

// NeedsItsIDs finds a column that a file fills by its field id, and that a copy, which has only the name, would not.
func (t *Target) NeedsItsIDs(file *format.Schema) *finding.Finding {
	if !file.HasIDs {
		return nil
	}
	inTable := t.Match(file)
	for path := range file.Root.Walk() {
		f := path.Field()
		c := inTable[f]
		if c == nil || c.Name == f.Name || !t.knows(c, f.Name) {
			continue
		}
		switch t.named(inTable, path[:len(path)-1], f.Name) {
		case c:
		case nil:
			meant := t.table.Root.FindID(c.ID).String()
			alias := finding.Set("column_aliases", map[string][]string{meant: {f.Name}})
			return finding.New(finding.FieldIDConflict, "it needs a copy, which is read by name, and the table has renamed its column %q to %q", path, meant).
				CuredBy(alias, "; "+alias.String()+" would fix that")
		default:
			return finding.New(finding.FieldIDConflict, "it needs a copy, whose columns are matched by name. But the table has renamed column %q to %q, and given the old name to another column", path, c.Name)
		}
	}
	return nil
}
