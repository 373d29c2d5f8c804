package evolve

import (
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// droppedAs returns the ids of the dropped columns that files in the table may hold under a name.
// Without a name mapping, no file is read by name.
func (t *Target) droppedAs(parent int, name string) []int {
	if t.table.Mapping == "" {
		return nil
	}
	return t.dropped[slot{parent, name}]
}

// droppedByName has the ids of the dropped columns, by each name that the mapping or an earlier schema gives them.
func (t *Target) droppedByName() map[slot][]int {
	dropped := map[slot][]int{}
	for parent, ids := range t.past.children {
		for _, id := range ids {
			if t.byID[id] != nil {
				continue
			}
			for _, name := range slices.Concat(t.past.mapped[member{parent, id}], t.past.formerNames(id)) {
				if at := (slot{parent, name}); !slices.Contains(dropped[at], id) {
					dropped[at] = append(dropped[at], id)
				}
			}
		}
	}
	return dropped
}

// checkRevival guards the files registered earlier: they still hold a dropped column, and the name mapping, which
// has each name once, would present it as the new one. It reports whether nothing speaks against that, at any depth.
func (m *merger) checkRevival(parent int, path column.Path) bool {
	f := path.Field()
	for _, id := range slices.Concat(m.droppedAs(parent, f.Name+ignoredMark), m.droppedAs(parent, f.Name)) {
		versions := m.past.versions[id]
		unfit := slices.IndexFunc(versions, func(old *column.Field) bool { return old.Type != f.Type && !old.Type.PromotesTo(f.Type) })
		switch tag := m.table.InSnapshots[id]; {
		case IsIgnored(id) && len(versions) == 0:
			m.reject(path, ownFault, "has been ignored, or all its fields have, and files in the table may hold it with any type "+
				"(name it in ignore_columns, or add it in an engine with the type that those files have; copies that lack it then read as null)")
		case len(versions) == 0:
			m.reject(path, ownFault, "was dropped, and files in the table may still hold it, with a type that no remaining schema records "+
				"(to have it back with their values, add it in an engine with the type that it had)")
		case unfit >= 0:
			m.reject(path, ownFault, "is %s, but files in the table may still hold a dropped %s column of that name", f.Type, versions[unfit].Type)
		case tag != "":
			m.reject(path, ownFault, "was dropped, and adding it again would make the tag %q read it as null "+
				"(to accept that, drop the tag or add the column in an engine)", tag)
		case !slices.ContainsFunc(f.Children, func(child *column.Field) bool { return !m.checkRevival(id, path.With(child)) }):
			continue
		}
		return false
	}
	return true
}

// Revives reports whether a change adds a column under the name of a dropped one.
// Files registered before the drop still hold it, and the name mapping will show their values again.
func (t *Target) Revives(c Change) bool {
	if t.table.IsDeclared {
		return false
	}
	parent := column.NoID
	if len(c.Path) > 1 {
		parent = c.Path[len(c.Path)-2].ID
	}
	return c.Action == Add && t.droppedAs(parent, c.Path.Field().Name) != nil
}

// HasForgottenColumns reports whether the table has dropped columns of which not even the names are left, so that any new one may revive one.
func (t *Target) HasForgottenColumns() bool {
	known, highest := map[int]bool{}, t.table.Root.HighestID()
	for id := range t.byID {
		known[id] = true
	}
	for m := range t.past.mapped {
		if !IsIgnored(m.id) {
			known[m.id], highest = true, max(highest, m.id)
		}
	}
	// A table that kept the ids of its files has gaps among them, but none at the end.
	return t.table.Mapping != "" && !t.table.IsDeclared && (highest < t.table.LastColumnID || t.table.SkipsSchemas && len(known) < t.table.LastColumnID)
}

// Reuse is a name that a live column once had, and that the name mapping gives to another.
type Reuse struct {
	Name string
	// Renamed had the name. Holder is the id that has it now, which may have been dropped since.
	Renamed column.Path
	Holder  int
}

// Reuses lists the names under which files written before a rename are read into the wrong column.
func (t *Target) Reuses() (reuses []Reuse) {
	if t.table.IsDeclared {
		return nil
	}
	for path := range t.table.Root.Walk() {
		parent := t.table.Root
		if len(path) > 1 {
			parent = path[len(path)-2]
		}
		f := path.Field()
		for _, name := range t.past.formerNames(f.ID) {
			if holder, ok := t.holderOf(parent, name); ok && holder != f.ID {
				reuses = append(reuses, Reuse{Name: name, Renamed: slices.Clone(path), Holder: holder})
			}
		}
	}
	return reuses
}

// holderOf returns the id to which the mapping gives a name, unless the name has been put back to the renamed column that first had it.
func (t *Target) holderOf(parent *column.Field, name string) (id int, ok bool) {
	if live := parent.Child(name); live != nil {
		return live.ID, true
	}
	for _, id := range t.past.children[parent.ID] {
		if slices.Contains(t.aliases[id], name) {
			return id, id != t.past.firstBearers[slot{parent.ID, name}]
		}
	}
	return 0, false
}
