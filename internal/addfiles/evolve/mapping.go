package evolve

import (
	"encoding/json"
	"slices"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// MappingFor returns the name mapping of a table that has no past but its current mapping.
func MappingFor(root *column.Field, current string) string {
	return (&Table{Root: root, LastColumnID: root.HighestID(), Mapping: current}).mappingFor(root)
}

// mappingFor returns the table's name mapping if that is healthy for the schema root, and a rebuilt one otherwise.
func (t *Table) mappingFor(root *column.Field) string {
	if t.IsDeclared {
		return t.Mapping
	}
	if parsed, ok := parseMapping(t.Mapping); ok && wellFormed(parsed, map[int]bool{}) && covers(parsed, root) && t.Unmapped() == nil {
		return t.Mapping
	}
	return encodeMapping(nameAll(root, t.past()).build(column.NoID))
}

func encodeMapping(level []iceberg.MappedField) string {
	encoded, _ := json.Marshal(level) // Names and numbers always encode.
	return string(encoded)
}

// MappingIsHealthy reports whether readers find every column through the name mapping, in old snapshots too.
func (t *Table) MappingIsHealthy() bool { return t.mappingFor(t.Root) == t.Mapping }

// Unmapped lists the dropped columns that a retained snapshot has, and that the name mapping lacks although their names are free.
// Time travel reads them as null in files without field ids. The next commit restores them.
func (t *Table) Unmapped() (lost []column.Path) {
	if len(t.Earlier) == 0 {
		return nil
	}
	p, seen := t.past(), map[int]bool{}
	names := nameAll(t.Root, p)
	for _, earlier := range t.Earlier {
		for path := range earlier.Walk() {
			m := member{column.NoID, path.Field().ID}
			if len(path) > 1 {
				m.parent = path[len(path)-2].ID
			}
			if _, needed := t.InSnapshots[m.id]; !needed || seen[m.id] || names.live[m.id] || len(names.of[m.id]) == 0 || len(p.mapped[m]) > 0 {
				continue
			}
			seen[m.id] = true
			if !seen[m.parent] {
				lost = append(lost, slices.Clone(path))
			}
		}
	}
	return lost
}

func parseMapping(text string) (level []iceberg.MappedField, ok bool) {
	if err := json.Unmarshal([]byte(text), &level); err != nil {
		return nil, false
	}
	return level, true
}

func wellFormed(level []iceberg.MappedField, ids map[int]bool) bool {
	names := map[string]bool{}
	for _, m := range level {
		if m.FieldID != nil {
			if ids[*m.FieldID] {
				return false
			}
			ids[*m.FieldID] = true
		}
		for _, name := range m.Names {
			if names[name] {
				return false
			}
			names[name] = true
		}
		if !wellFormed(m.Fields, ids) {
			return false
		}
	}
	return true
}

func covers(level []iceberg.MappedField, parent *column.Field) bool {
	byID := make(map[int]iceberg.MappedField, len(level))
	for _, m := range level {
		if m.FieldID != nil {
			byID[*m.FieldID] = m
		}
	}
	for _, f := range parent.Children {
		if m := byID[f.ID]; !slices.Contains(m.Names, f.Name) || !covers(m.Fields, f) {
			return false
		}
	}
	return true
}

// naming is a name mapping in the making. It has the dropped columns too, since old snapshots are read through today's mapping.
type naming struct {
	past past
	live map[int]bool
	// of has each id's names, its own first, and children the ids below it that have any.
	of       map[int][]string
	children map[int][]int
	// taken are dotted paths, since Java rejects a mapping in which "a.b" is both a name and a nested column.
	taken map[string]bool
}

func nameAll(root *column.Field, p past) *naming {
	n := &naming{past: p, live: map[int]bool{}, of: map[int][]string{}, children: map[int][]int{}, taken: map[string]bool{}}
	for path := range root.Walk() {
		f := path.Field()
		n.live[f.ID], n.of[f.ID], n.taken[path.String()] = true, []string{f.Name}, true
	}
	n.name(root, "")
	return n
}

// name gives a contested name to the live column that has it, else to the one to which the mapping gives it, else to the latest that had it.
func (n *naming) name(parent *column.Field, prefix string) {
	claim := func(id int, names []string) {
		for _, name := range names {
			if !n.taken[prefix+name] {
				n.taken[prefix+name], n.of[id] = true, append(n.of[id], name)
			}
		}
	}
	var dropped []*column.Field
	for _, id := range n.past.children[parent.ID] {
		if n.of[id] == nil {
			dropped = append(dropped, &column.Field{ID: id})
		}
	}
	all := slices.Concat(parent.Children, dropped)
	for _, f := range all {
		claim(f.ID, n.past.mapped[member{parent.ID, f.ID}])
	}
	for _, f := range dropped {
		claim(f.ID, n.past.formerNames(f.ID))
	}
	for _, f := range all {
		if names := n.of[f.ID]; names != nil {
			n.children[parent.ID] = append(n.children[parent.ID], f.ID)
			n.name(f, prefix+names[0]+".")
		}
	}
}

func (n *naming) build(parent int) (level []iceberg.MappedField) {
	for _, id := range n.children[parent] {
		level = append(level, iceberg.MappedField{FieldID: &id, Names: n.of[id], Fields: n.build(id)})
	}
	return level
}
