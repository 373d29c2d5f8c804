package evolve

import (
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// children gives into a field for each child of declared. was is into as the table has it, or nil, and inFiles the same in each schema of the new files.
func (d *declarer) children(into, was, declared *column.Field, above column.Path, inFiles []*column.Field) {
	var earlier []*column.Field
	if was != nil {
		earlier = was.Children
	}
	wanted := slices.DeleteFunc(slices.Clone(declared.Children), func(f *column.Field) bool { return d.isIgnored(declared, above.With(f)) })
	olds := d.pair(into, earlier, wanted)
	for _, f := range wanted {
		into.Children = append(into.Children, d.field(into, olds[f], f, above, was != nil && d.Existing != nil, inFiles))
	}
	if was == nil {
		return
	}
	paired := map[*column.Field]bool{}
	for _, old := range olds {
		paired[old] = true
	}
	for _, old := range earlier {
		if !paired[old] {
			d.undeclared(into, above.With(old))
		}
	}
	d.order(into, earlier, above)
}

// isIgnored is also true of a struct without a field left, and of a list or map that has lost a part.
func (d *declarer) isIgnored(parent *column.Field, path column.Path) bool {
	f := path.Field()
	if slices.ContainsFunc(d.Naming.Ignored, func(typed string) bool { return option(typed, path) }) {
		if parent == d.Root && slices.Contains(d.Partitioning, f.Name) {
			d.refuse("ignore_columns names %q, by which its source is partitioned; take it out of ignore_columns", path)
		}
		return true
	}
	if len(d.Naming.Ignored) == 0 || len(f.Children) == 0 {
		return false
	}
	left := slices.DeleteFunc(slices.Clone(f.Children), func(c *column.Field) bool { return d.isIgnored(f, path.With(c)) })
	return len(left) == 0 || f.Type.Kind != column.Struct && len(left) < len(f.Children)
}

// pair finds the table's column for each declared one. A source that numbers its columns can rename them, and give a name to
// another, so there only the name in files lasts. The same id and name with another name in files is a table that was made anew.
// A column that has no name in files yet was committed ahead of them.
func (d *declarer) pair(parent *column.Field, earlier, declared []*column.Field) map[*column.Field]*column.Field {
	byName, byStored := map[string]*column.Field{}, map[string]*column.Field{}
	for _, old := range earlier {
		byName[strings.ToLower(old.Name)] = old
		for _, name := range d.past.mapped[member{parent.ID, old.ID}] {
			byStored[strings.ToLower(name)] = old
		}
	}
	pairs, taken := map[*column.Field]*column.Field{}, map[*column.Field]bool{}
	for round := range 2 {
		for _, f := range declared {
			named, stored := byName[strings.ToLower(f.Name)], byStored[strings.ToLower(d.StoredName(f))]
			choices := [2]*column.Field{named, stored}
			if f.ID != column.NoID && parent.Type.Kind == column.Struct {
				if choices = [2]*column.Field{stored}; named != nil && (named.ID == f.ID || d.past.mapped[member{parent.ID, named.ID}] == nil) {
					choices[1] = named
				}
			}
			if old := choices[round]; old != nil && pairs[f] == nil && !taken[old] {
				pairs[f], taken[old] = old, true
			}
		}
	}
	return pairs
}

// field makes the table's field for a declared one. old is nil if that is new. isAddition is set if it would then be a change to a parent that exists.
func (d *declarer) field(parent, old, declared *column.Field, above column.Path, isAddition bool, inFiles []*column.Field) *column.Field {
	f := &column.Field{ID: column.NoID, Name: declared.Name, Required: declared.Required, Doc: declared.Doc}
	path := above.With(f)
	d.fields[declared], d.stored[f] = f, append([]string{d.StoredName(declared)}, d.aliasesOf(path)...)
	inFiles = d.below(inFiles, f)
	f.Type = d.typeOf(declared, old, path, inFiles)
	switch {
	case old != nil:
		d.alter(old, path)
	case isAddition:
		// Iceberg can add no required column to rows that exist.
		f.ID, f.Required = d.newID(parent, declared, path, nil), false
		d.out.Changes = append(d.out.Changes, Change{Action: Add, Path: path})
		d.noteReturn(parent, declared, path)
	default:
		f.ID = d.newID(parent, declared, path, inFiles)
	}
	if d.refusal == nil {
		d.children(f, old, declared, path, inFiles)
	}
	return f
}

func (d *declarer) aliasesOf(path column.Path) (names []string) {
	for _, key := range slices.Sorted(maps.Keys(d.Naming.Aliases)) {
		for _, alias := range d.Naming.Aliases[key] {
			if option(key, path) {
				names = append(names, strings.TrimPrefix(alias, key[:len(key)-len(path.Field().Name)]))
			}
		}
	}
	return names
}

// below goes from a parent in each file's schema to the child that is f.
func (d *declarer) below(parents []*column.Field, f *column.Field) (children []*column.Field) {
	for _, parent := range parents {
		if i := slices.IndexFunc(parent.Children, func(c *column.Field) bool { return strings.EqualFold(c.Name, d.stored[f][0]) }); i >= 0 {
			children = append(children, parent.Children[i])
		}
	}
	return children
}

func (d *declarer) typeOf(declared, old *column.Field, path column.Path, inFiles []*column.Field) column.Type {
	for _, typed := range slices.Sorted(maps.Keys(d.Naming.Types)) {
		if option(typed, path) && !declared.Type.Nested() {
			return d.Naming.Types[typed]
		}
	}
	if !d.FilesDecideZones || !declared.Type.IsTimestamp() {
		return declared.Type
	}
	if old != nil && old.Type.IsTimestamp() {
		return old.Type
	}
	// Where files disagree, those without a zone may be ORC, which no copy can change.
	if slices.ContainsFunc(inFiles, func(f *column.Field) bool { return f.Type.InMicros().Kind == column.Timestamp }) {
		return column.Of(column.Timestamp)
	}
	if i := slices.IndexFunc(inFiles, func(f *column.Field) bool { return f.Type.IsTimestamp() }); i >= 0 {
		return inFiles[i].Type.InMicros()
	}
	return declared.Type
}

// newID keeps the source's id, which files may have in them, unless the table has had it for another column.
func (d *declarer) newID(parent, declared *column.Field, path column.Path, inFiles []*column.Field) int {
	id := declared.ID
	if i := slices.IndexFunc(inFiles, func(f *column.Field) bool { return f.ID != column.NoID }); i >= 0 && d.LastID == 0 && d.Existing == nil {
		id = inFiles[i].ID
	}
	if id == column.NoID && d.numbersAsSource() && parent.Type.Kind == column.Struct {
		id = len(d.usedIDs) + 1
	}
	// A column that comes back, as after a RESTORE, is the one that it was, and as wide.
	f, versions := path.Field(), d.past.versions[id]
	widest := f.Type
	for _, old := range versions {
		if widest.PromotesTo(old.Type) {
			widest = old.Type
		}
	}
	isBack := slices.Contains(d.past.mapped[member{parent.ID, id}], d.stored[f][0]) && d.before.Root.FindID(id) == nil &&
		!slices.ContainsFunc(versions, func(old *column.Field) bool { return old.Type != widest && !old.Type.PromotesTo(widest) })
	if isBack {
		f.Type = widest
	}
	if id < 0 || id >= firstIgnoredID || d.usedIDs[id] && !isBack {
		return column.NoID
	}
	d.usedIDs[id] = true
	return id
}

// numbersAsSource reports whether a new table's columns get the ids that their source would give them, if it ever did.
func (d *declarer) numbersAsSource() bool {
	return d.MayNumber && d.LastID == 0 && d.Existing == nil && !d.filesHaveIDs
}

// noteReturn is for a column that is added to a table. The name mapping knows every name that a registered file has.
func (d *declarer) noteReturn(parent, declared *column.Field, path column.Path) {
	f := path.Field()
	isNamed := slices.ContainsFunc(d.past.children[parent.ID], func(id int) bool {
		return slices.ContainsFunc(d.past.mapped[member{parent.ID, id}], func(name string) bool {
			return slices.ContainsFunc(d.stored[f], func(stored string) bool { return strings.EqualFold(stored, name) })
		})
	})
	if !isNamed && (!d.ByID || declared.ID > d.before.LastColumnID || d.before.LastColumnID >= firstOwnID) {
		return
	}
	d.out.Returning = path.String()
	if declared.ID != column.NoID && f.ID != declared.ID {
		d.out.Reassigned = path.String()
	}
}

// alter makes a field follow old as far as Iceberg demands, and notes how they differ.
func (d *declarer) alter(old *column.Field, path column.Path) {
	f := path.Field()
	note := func(c Change) {
		c.Path = path
		d.out.Changes = append(d.out.Changes, c)
	}
	f.ID, f.InitialDefault, f.WriteDefault = old.ID, old.InitialDefault, old.WriteDefault
	switch {
	case f.Type == old.Type, f.Type.PromotesTo(old.Type):
		f.Type = old.Type
	case old.Type.PromotesTo(f.Type) && !path.InMapKey():
		note(Change{Action: Promote, From: old.Type})
		// The text of a partition's value stands for another number as a double.
		if old.Type.Kind == column.Float && len(path) == 1 && slices.Contains(d.Partitioning, f.Name) {
			d.out.Reassigned = f.Name
		}
	default:
		d.refuse("column %q is %s in its source and %s in the table, and Iceberg cannot change the one into the other. "+
			"Drop the Iceberg table (without PURGE) or choose a new one, and apply again; files that still have the old type then need convert_files = true", path, f.Type, old.Type)
	}
	if f.Required = f.Required && old.Required; old.Required && !f.Required {
		note(Change{Action: Relax})
	}
	if d.IsShared && strings.EqualFold(f.Name, old.Name) {
		f.Name = old.Name
	}
	if f.Name != old.Name && d.IsShared {
		d.refuse("its source calls a column %q that the table has as %q, and another source feeds the table too. Register this one into a table of its own", path, old.Name)
	}
	if f.Name != old.Name {
		note(Change{Action: Rename, FormerName: old.Name})
	}
	if d.IsShared {
		f.Doc = old.Doc
	}
	if f.Doc != old.Doc {
		note(Change{Action: Comment})
	}
}

// undeclared drops a column that the source once gave. Any other has someone else's values, and stays.
func (d *declarer) undeclared(into *column.Field, path column.Path) {
	old := path.Field()
	if !d.IsShared && d.before.Given.Has(old.ID) {
		d.out.Changes = append(d.out.Changes, Change{Action: Drop, Path: path})
		return
	}
	if slices.ContainsFunc(into.Children, func(f *column.Field) bool { return strings.EqualFold(f.Name, old.Name) }) {
		d.refuse("its source has a column %q, and the table has another of that name, which is not known to be the source's. "+
			"Rename or drop that column with a query engine, or choose a new table", path)
	}
	kept := old.Clone()
	path = path[:len(path)-1].With(kept)
	if kept.Required && kept.InitialDefault == nil {
		kept.Required = false
		d.out.Changes = append(d.out.Changes, Change{Action: Relax, Path: path})
	}
	into.Children, d.out.Kept = append(into.Children, kept), append(d.out.Kept, path)
}

// order notes the first of the table's columns that has moved among the others, or in a shared table puts them back.
func (d *declarer) order(into *column.Field, earlier []*column.Field, above column.Path) {
	positions := make(map[int]int, len(earlier))
	for i, old := range earlier {
		positions[old.ID] = i - len(earlier)
	}
	// New columns have the position 0, after all others.
	if d.IsShared {
		slices.SortStableFunc(into.Children, func(a, b *column.Field) int { return positions[a.ID] - positions[b.ID] })
		return
	}
	last := -len(earlier)
	for _, f := range into.Children {
		at, isOld := positions[f.ID]
		if isOld && at < last {
			d.out.Changes = append(d.out.Changes, Change{Action: Move, Path: above.With(f)})
			return
		} else if isOld {
			last = at
		}
	}
}
