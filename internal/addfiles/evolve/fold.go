package evolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// Group is the files that have one canonical schema.
type Group struct {
	// Schema is that of the first file by path, whose column order counts.
	Schema *format.Schema
	Files  int
	// NullFree says, by Field.Index, what all the files prove free of nulls.
	NullFree []bool
	// Filled holds the ids of the table's columns for which every file has a non-null folder value.
	Filled map[int]bool

	// Verdict is set by Fold.
	Verdict Verdict
}

// Verdict is the judgement of one group.
type Verdict struct {
	// Changes are those that the group alone needs in an existing table.
	Changes []Change
	// Reasons say why the group is incompatible; there are none if it is allowed.
	Reasons []string
	// Advice is about some of them.
	Advice []finding.Advice
	// AboutIDs is set if embedded field ids are among the reasons.
	AboutIDs bool
}

// Allowed reports whether the group's files fit the resulting schema.
func (v Verdict) Allowed() bool { return len(v.Reasons) == 0 }

// Judge tries a group against the table alone.
func (t *Target) Judge(g *Group) Verdict {
	if t.trial == nil {
		t.trial = newDraft(t.table.Root)
	}
	m := t.merge(t.trial, g)
	defer m.undo()
	v := verdictOf(m.conflicts, func(string) string { return "the table" })
	if t.creating || v.AboutIDs {
		return v
	}
	changes := m.changes()
	for _, c := range changes {
		if refusal := m.refusal(c); refusal != "" {
			v.Reasons = append(v.Reasons, finding.Plain(refusal))
		}
	}
	if v.Allowed() {
		v.Changes = changes
	}
	v.Advice = append(v.Advice, m.cures...)
	return v
}

func verdictOf(conflicts []conflict, rival func(path string) string) Verdict {
	var v Verdict
	for _, c := range conflicts {
		if c.rival {
			c.what += " in " + rival(c.path)
		}
		v.Reasons = append(v.Reasons, finding.Plain(c.what))
		v.AboutIDs = v.AboutIDs || c.aboutIDs
		if c.advice != (finding.Advice{}) && !slices.Contains(v.Advice, c.advice) {
			v.Advice = append(v.Advice, c.advice)
		}
	}
	return v
}

// Fold sorts the groups into fold order, judges each, and returns the schema
// that covers those allowed. New columns without an embedded id have none yet.
// The result is of no use once isStopped has returned true.
func (t *Target) Fold(groups []*Group, isStopped func() bool) *column.Field {
	slices.SortStableFunc(groups, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(b.Files, a.Files), cmp.Compare(a.Schema.Canonical, b.Schema.Canonical))
	})
	d, earlier := newDraft(t.table.Root), rivals{byPath: map[string]*Group{}}
	for _, g := range groups {
		if isStopped() {
			break
		}
		g.Verdict = t.Judge(g)
		if !g.Verdict.Allowed() {
			continue
		}
		m := t.merge(d, g)
		if len(m.conflicts) > 0 {
			m.undo()
			g.Verdict = verdictOf(m.conflicts, earlier.name)
			continue
		}
		m.keep()
		earlier.unread = append(earlier.unread, g)
	}
	return d.root
}

// rivals are the groups that a fold has allowed so far.
type rivals struct {
	// byPath has the first group with each dotted path in lower case, of all but the unread ones.
	byPath map[string]*Group
	unread []*Group
}

// name names the group that brought in a path.
func (r *rivals) name(dotted string) string {
	for _, g := range r.unread {
		for path := range g.Schema.Root.Walk() {
			lower := strings.ToLower(path.String())
			r.byPath[lower] = cmp.Or(r.byPath[lower], g)
		}
	}
	r.unread = nil
	if g := r.byPath[strings.ToLower(dotted)]; g != nil {
		return fmt.Sprintf("another file schema (%s, %s)", g.Schema.Label(), finding.Plural(g.Files, "file"))
	}
	return "another file schema"
}

// Finish numbers the new columns of a folded schema, applies required_columns if the
// table is being created, and returns the table as it will be.
func (t *Target) Finish(root *column.Field) Table {
	after := t.table
	after.Root = root
	after.LastColumnID = root.Number(max(t.table.LastColumnID, root.HighestID()))
	if t.creating {
		for _, required := range t.options.RequiredColumns {
			if path := root.Find(required); !path.InMapKey() {
				for _, f := range path {
					f.Required = f.Type.Kind != column.Unknown
				}
			}
		}
	}
	after.Mapping = t.table.mappingFor(root)
	return after
}
