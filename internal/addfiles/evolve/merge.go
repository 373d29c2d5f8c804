package evolve

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

// conflict is a difference that no option allows.
type conflict struct {
	path string
	// what is the complaint; rival, if set, ends it with whom the clash is with.
	what     string
	rival    bool
	aboutIDs bool
	advice   finding.Advice
}

// merger widens a draft until it covers one group.
type merger struct {
	*Target
	edits
	draft     *draft
	group     *Group
	conflicts []conflict
	// cures are those of the changes that are not allowed.
	cures []finding.Advice
	// relaxedBecause says, by id, why a field became optional.
	relaxedBecause map[int]string
}

// merge widens a draft to cover the group. The caller then keeps that or undoes it, and must undo it if there are conflicts.
func (t *Target) merge(d *draft, group *Group) *merger {
	m := &merger{Target: t, draft: d, group: group, relaxedBecause: map[int]string{}, edits: edits{before: map[*column.Field]column.Field{}}}
	file := group.Schema
	m.checkNames(file.Root, nil)
	if file.HasIDs {
		m.checkIDs(file.Root)
	}
	if len(m.conflicts) == 0 {
		m.children(d.root, file.Root, nil)
		if m.hasAmbiguousPath() {
			m.checkDottedPaths(d.root)
		}
	}
	return m
}

func (m *merger) reject(at column.Path, c conflict, format string, args ...any) {
	if c.aboutIDs && m.group.Schema.Natives == nil {
		c.advice.Cure = finding.Copying
	}
	c.path = at.String()
	c.what = fmt.Sprintf("column %q ", c.path) + fmt.Sprintf(format, args...)
	m.conflicts = append(m.conflicts, c)
}

var (
	ownFault   = conflict{}
	ownIDFault = conflict{aboutIDs: true}
	idClash    = conflict{aboutIDs: true, rival: true}
)

func (m *merger) checkNames(parent *column.Field, above column.Path) {
	seen := make(map[string]string, len(parent.Children))
	for _, f := range parent.Children {
		path, folded := above.With(f), strings.ToLower(f.Name)
		twin, twice := seen[folded]
		switch {
		case f.Name == "" || !utf8.ValidString(f.Name):
			m.reject(path, ownFault, "has an empty or undecodable name")
		case twice && twin == f.Name:
			m.reject(path, ownFault, "is in the file twice")
		case twice:
			m.reject(path, ownFault, "differs only in case from %q in the same file", twin)
		}
		seen[folded] = f.Name
		m.checkNames(f, path)
	}
}

// checkIDs holds a file with any id to having them all, since readers then ignore the name mapping.
func (m *merger) checkIDs(root *column.Field) {
	seen := map[int]string{}
	for path := range root.Walk() {
		switch id := path.Field().ID; {
		case id == column.NoID:
			m.reject(path, ownIDFault, "has no field id although the file has some, so readers would see it as null")
		case id < 0 || id > column.MaxID:
			m.reject(path, ownIDFault, "has a field id outside 0 to %d", column.MaxID)
		case seen[id] != "":
			m.reject(path, ownIDFault, "has field id %d, and so has %q", id, seen[id])
		default:
			seen[id] = path.String()
		}
	}
}

// checkDottedPaths finds a name with a dot that reads like the path of a nested column.
func (m *merger) checkDottedPaths(root *column.Field) {
	seen := map[string]bool{}
	for path := range root.Walk() {
		dotted := path.String()
		if seen[dotted] {
			m.reject(path, ownFault, "would be both a nested column and a name with a dot in it")
		}
		seen[dotted] = true
	}
}

func (m *merger) children(inTable, inFile *column.Field, above column.Path) {
	known := m.familyOf(inTable)
	filledBy := make(map[*column.Field]string, len(inFile.Children))
	for _, f := range inFile.Children {
		match, ok := m.find(known.siblings, f, above)
		twin, hasTwin := known.folded[strings.ToLower(f.Name)]
		// A struct that an earlier group added has no id yet, and is not the root.
		hasPast := len(above) == 0 || inTable.ID != column.NoID
		if hasPast {
			m.checkStoredName(inTable.ID, f, above.With(f))
		}
		switch {
		case !ok:
			filledBy[match] = f.Name
		case match != nil && filledBy[match] != "":
			m.reject(above.With(f), ownFault, "and %q are both names of the table's column %q", filledBy[match], match.Name)
		case match != nil:
			filledBy[match] = f.Name
			m.field(match, f, above.With(match))
		case hasTwin:
			m.reject(above.With(f), conflict{rival: true, advice: CaseClash}, "differs only in case from %q", twin)
		default:
			if hasPast {
				m.checkRevival(inTable.ID, above.With(f))
			}
			m.addColumn(above, m.adopt(f, above))
		}
	}
	for _, c := range known.required {
		if filledBy[c] == "" && !m.group.Filled[c.ID] && c.InitialDefault == nil {
			m.relax(above.With(c), "the files lack it")
		}
	}
}

// find returns the table field that f stands for, or nil if f is new. It is not ok if f's id misleads.
func (m *merger) find(candidates siblings, f *column.Field, above column.Path) (match *column.Field, ok bool) {
	named := candidates.byName[f.Name]
	if !m.group.Schema.HasIDs {
		return named, true
	}
	switch numbered := candidates.byID[f.ID]; {
	case numbered != nil && m.knows(numbered, f.Name):
		return numbered, true
	case numbered != nil:
		m.reject(above.With(f), idClash, "has field id %d, which belongs to %q", f.ID, above.With(numbered))
	case named == nil:
		return nil, true
	case named.ID == column.NoID:
		m.edit(above.With(named)).ID = m.claim(above.With(f))
		return named, true
	default:
		m.reject(above.With(f), idClash, "has field id %d, but id %d", f.ID, named.ID)
	}
	return named, false
}

// claim takes the embedded id of a column that is new to the table.
func (m *merger) claim(path column.Path) int {
	id := path.Field().ID
	if id <= m.table.LastColumnID || m.draft.ids[id] {
		m.reject(path, idClash, "has field id %d, which is or was another column's", id)
	}
	return id
}

// adopt copies a file's field as a new column.
func (m *merger) adopt(f *column.Field, above column.Path) *column.Field {
	path := above.With(f)
	added := &column.Field{ID: column.NoID, Name: f.Name, Required: f.Required && path.InMapKey()}
	added.Type, _ = m.fixedType(f, path)
	if m.group.Schema.HasIDs {
		added.ID = m.claim(path)
	}
	if m.IsPartitionName(path.String()) {
		m.reject(path, ownFault, "has the name of a partition field that the table has or once had, with which Spark could no longer load the table")
	}
	for _, child := range f.Children {
		added.Children = append(added.Children, m.adopt(child, path))
	}
	return added
}

func (m *merger) field(inTable, inFile *column.Field, path column.Path) {
	if !inFile.Required && !m.group.NullFree[inFile.Index] {
		m.relax(path, "the files may hold nulls in it")
	}
	switch t, ok := m.fixedType(inFile, path); {
	case !ok:
	case inTable.Type == t && t.Nested():
		m.children(inTable, inFile, path)
	case inTable.Type == t, t.PromotesTo(inTable.Type):
	case inTable.Type.PromotesTo(t):
		m.edit(path).Type = t
	case m.group.Schema.Natives != nil && m.group.Schema.Fits(inFile, inTable.Type):
	default:
		m.reject(path, conflict{rival: true, advice: m.typeClash(path, t)}, "is %s, but %s", t, inTable.Type)
	}
}

func (m *merger) relax(path column.Path, because string) {
	if f := path.Field(); f.Required {
		m.edit(path).Required = false
		m.relaxedBecause[f.ID] = because
	}
}
