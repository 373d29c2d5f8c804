package evolve

import (
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// draft is a schema that groups are merged into in place, each to be kept or undone.
// It has indexes, so that a merge takes a time that depends on the group's columns and not on the table's.
type draft struct {
	root     *column.Field
	families map[*column.Field]*family
	ids      map[int]bool
	// dotted has the paths of all fields. isAmbiguous is set if two have the same.
	dotted      map[string]bool
	isAmbiguous bool
}

// family is the children of one field of a draft, as they were before the merge that is under way.
type family struct {
	siblings
	// folded has their names, by those in lower case.
	folded   map[string]string
	required []*column.Field
}

// edits are what one merge has done to a draft.
type edits struct {
	// before has each field that was changed or given a child, as it was.
	before map[*column.Field]column.Field
	// changed are the paths of those fields, and added those of the new subtrees.
	changed, added []column.Path
}

func newDraft(root *column.Field) *draft {
	d := &draft{root: root.Clone(), families: map[*column.Field]*family{}, ids: map[int]bool{}, dotted: map[string]bool{}}
	for path := range d.root.Walk() {
		dotted := path.String()
		d.isAmbiguous = d.isAmbiguous || d.dotted[dotted]
		d.ids[path.Field().ID], d.dotted[dotted] = true, true
	}
	return d
}

func (m *merger) familyOf(parent *column.Field) *family {
	l := m.draft.families[parent]
	if l == nil {
		l = &family{siblings: newSiblings(len(parent.Children)), folded: make(map[string]string, len(parent.Children))}
		for _, c := range parent.Children {
			l.add(c, m.aliases[c.ID])
		}
		m.draft.families[parent] = l
	}
	return l
}

func (l *family) add(c *column.Field, aliases []string) {
	l.siblings.add(c, aliases)
	l.folded[strings.ToLower(c.Name)] = c.Name
	if c.Required {
		l.required = append(l.required, c)
	}
}

func (m *merger) fieldAt(path column.Path) *column.Field {
	if len(path) == 0 {
		return m.draft.root
	}
	return path.Field()
}

// edit returns a field of the draft, which the caller may then change. The empty path is the root's.
func (m *merger) edit(path column.Path) *column.Field {
	f := m.fieldAt(path)
	if _, saved := m.before[f]; !saved {
		m.before[f] = *f
		if len(path) > 0 {
			m.changed = append(m.changed, path)
		}
	}
	return f
}

func (m *merger) addColumn(above column.Path, f *column.Field) {
	parent := m.edit(above)
	parent.Children, m.added = append(parent.Children, f), append(m.added, above.With(f))
}

// newFields yields the dotted path of each field in the added subtrees.
func (e *edits) newFields(yield func(string, *column.Field) bool) {
	for _, top := range e.added {
		dotted := top.String()
		if !yield(dotted, top.Field()) {
			return
		}
		for below := range top.Field().Walk() {
			if !yield(dotted+"."+below.String(), below.Field()) {
				return
			}
		}
	}
}

// hasAmbiguousPath reports whether two fields of the merged draft have one dotted path.
func (m *merger) hasAmbiguousPath() bool {
	seen := map[string]bool{}
	for dotted := range m.newFields {
		if seen[dotted] || m.draft.dotted[dotted] {
			return true
		}
		seen[dotted] = true
	}
	return m.draft.isAmbiguous
}

func (m *merger) undo() {
	for f, was := range m.before {
		*f = was
	}
}

// keep brings the indexes up to date with a merge that had no conflict.
func (m *merger) keep() {
	d, relaxed := m.draft, map[*family]bool{}
	familyAbove := func(path column.Path) *family { return d.families[m.fieldAt(path[:len(path)-1])] }
	for _, path := range m.changed {
		f, l := path.Field(), familyAbove(path)
		d.ids[f.ID], l.byID[f.ID] = true, f
		if m.before[f].Required && !f.Required {
			relaxed[l] = true
		}
	}
	for l := range relaxed {
		l.required = slices.DeleteFunc(l.required, func(c *column.Field) bool { return !c.Required })
	}
	for _, path := range m.added {
		familyAbove(path).add(path.Field(), m.aliases[path.Field().ID])
	}
	for dotted, f := range m.newFields {
		d.ids[f.ID], d.dotted[dotted] = true, true
	}
}

// changes are those of a merge into a draft of the table itself. They stay valid once it is undone.
func (m *merger) changes() (all []Change) {
	for _, path := range slices.Concat(m.changed, m.added) {
		found := m.changesAt(path, nil)
		if found == nil {
			continue
		}
		lasting := make(column.Path, len(path))
		for i, f := range path[:len(path)-1] {
			lasting[i] = m.byID[f.ID]
		}
		lasting[len(path)-1] = path.Field().Clone()
		for _, c := range found {
			c.Path = lasting
			all = append(all, c)
		}
	}
	return byPath(all)
}
