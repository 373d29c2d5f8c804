package evolve

import (
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// mapping returns the table's name mapping with each name in files led to its column. It adds no column's own name: once a source has
// renamed columns, old files may hold another column under that. It returns the very text that the table has if that needs no change.
func (d *declarer) mapping(root *column.Field) string {
	level, _ := parseMapping(d.before.Mapping)
	before := encodeMapping(level)
	if after := encodeMapping(d.mapLevel(root, level)); after != before {
		return after
	}
	return d.before.Mapping
}

func (d *declarer) mapLevel(parent *column.Field, level []iceberg.MappedField) []iceberg.MappedField {
	owners, at := map[string]*column.Field{}, map[int]int{}
	for i, m := range level {
		if m.FieldID != nil {
			at[*m.FieldID] = i
		}
	}
	for _, f := range parent.Children {
		if _, isMapped := at[f.ID]; !isMapped {
			at[f.ID], level = len(level), append(level, iceberg.MappedField{FieldID: new(f.ID)})
		}
		// An alias gives way to the name that the source states.
		for i, name := range d.stored[f] {
			if folded := strings.ToLower(name); i == 0 || owners[folded] == nil {
				owners[folded] = f
			}
		}
	}
	for i := range level {
		d.giveUpNames(parent, level, i, owners, at)
	}
	for _, f := range parent.Children {
		m := &level[at[f.ID]]
		if len(m.Names)+len(d.stored[f]) == 0 && owners[strings.ToLower(f.Name)] == nil {
			m.Names = []string{f.Name}
		}
		for _, name := range d.stored[f] {
			if owners[strings.ToLower(name)] == f && !slices.Contains(m.Names, name) {
				m.Names = append(m.Names, name)
			}
		}
		for _, name := range m.Names {
			d.out.byName[slot{parent.ID, strings.ToLower(name)}] = f
		}
		m.Fields = d.mapLevel(f, m.Fields)
	}
	return slices.DeleteFunc(level, func(m iceberg.MappedField) bool { return len(m.Names) == 0 })
}

// giveUpNames passes each spelling that an entry has of another column's name on to that column, since registered files have it so.
// That is how a column which was ignored or dropped is read once the source declares it.
func (d *declarer) giveUpNames(parent *column.Field, level []iceberg.MappedField, i int, owners map[string]*column.Field, at map[int]int) {
	m := &level[i]
	m.Names = slices.DeleteFunc(m.Names, func(name string) bool {
		owner := owners[strings.ToLower(name)]
		if owner == nil || at[owner.ID] == i {
			return false
		}
		if len(d.past.mapped[member{parent.ID, owner.ID}]) > 0 || m.FieldID != nil && parent.FindID(*m.FieldID) != nil {
			d.out.Reassigned = owner.Name
		}
		heir := &level[at[owner.ID]]
		heir.Names = append(heir.Names, name)
		if heir.Fields == nil && len(m.Names) == 1 {
			heir.Fields, m.Fields = m.Fields, nil
		}
		return true
	})
}
