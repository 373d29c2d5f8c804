package evolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

// Action is a kind of schema change.
type Action uint8

// The actions.
const (
	Add Action = iota
	Relax
	Promote
	// Rename is never needed by a file. It is for a column that only folders gave, when the table is partitioned anew.
	Rename
	// Unite drops a column whose name becomes another's. No file needs it either.
	Unite
	// Drop, Comment and Move follow a source that declares its columns, as Rename may.
	Drop
	Comment
	Move
	// Actions is their number.
	Actions
)

// String is the verb that a report uses.
func (a Action) String() string {
	return [...]string{"add", "relax", "promote", "rename", "unite", "drop", "comment", "move"}[a]
}

// Option is the value of schema_evolution that allows the action.
func (a Action) Option() string {
	return [...]string{"add_columns", "relax_columns", "promote_types"}[a]
}

// Change is one difference between a table's schema and the one it will have.
type Change struct {
	Action Action
	// Path leads to the field as it will be. For Add, that is a whole new subtree.
	Path column.Path
	// From is the type before a promotion.
	From column.Type
	// FormerName is the name before a renaming, or that of the column which is dropped.
	FormerName string
}

func (c Change) String() string {
	switch f := c.Path.Field(); c.Action {
	case Add:
		return fmt.Sprintf("add optional %s %s", c.Path, f.ShortType(false))
	case Relax:
		return fmt.Sprintf("relax %s to optional", c.Path)
	case Rename:
		return fmt.Sprintf("rename %s to %s", strings.TrimSuffix(c.Path.String(), f.Name)+c.FormerName, c.Path)
	case Unite:
		return fmt.Sprintf("drop %s, whose values go to %s", c.FormerName, c.Path)
	case Drop:
		return fmt.Sprintf("drop %s", c.Path)
	case Comment:
		return fmt.Sprintf("comment on %s: %q", c.Path, f.Doc)
	case Move:
		return fmt.Sprintf("move %s and other columns into the source's order", c.Path)
	default:
		return fmt.Sprintf("promote %s %s to %s", c.Path, c.From, f.Type)
	}
}

// Changes lists what it takes to turn the table's schema into root, sorted by path.
func (t *Target) Changes(root *column.Field) []Change { return byPath(t.diff(root, nil, nil)) }

func byPath(changes []Change) []Change {
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.Path.String(), b.Path.String()) })
	return changes
}

func (t *Target) diff(parent *column.Field, above column.Path, changes []Change) []Change {
	for _, f := range parent.Children {
		path := above.With(f)
		changes = t.changesAt(path, changes)
		if t.byID[f.ID] != nil {
			changes = t.diff(f, path, changes)
		}
	}
	return changes
}

// changesAt appends those of one field, and not of its children.
func (t *Target) changesAt(path column.Path, changes []Change) []Change {
	f := path.Field()
	was := t.byID[f.ID]
	if was == nil {
		return append(changes, Change{Action: Add, Path: path})
	}
	if was.Name != f.Name {
		changes = append(changes, Change{Action: Rename, Path: path, FormerName: was.Name})
	}
	if was.Required && !f.Required {
		changes = append(changes, Change{Action: Relax, Path: path})
	}
	if was.Type != f.Type {
		changes = append(changes, Change{Action: Promote, Path: path, From: was.Type})
	}
	return changes
}

// Forbids says why the options rule out a change that a source declares, or "". Without add_columns, no column is renamed or dropped either.
func (t *Target) Forbids(c Change) string {
	needs := map[Action]Action{Add: Add, Rename: Add, Drop: Add, Relax: Relax, Promote: Promote}
	action, isGuarded := needs[c.Action]
	switch id := c.Path.Field().ID; {
	case (c.Action == Relax || c.Action == Drop) && t.locked[id] != "":
		return t.locked[id]
	case isGuarded && !t.options.allows(action):
		return "schema_evolution lacks " + action.Option()
	}
	return ""
}

func (o Options) allows(a Action) bool {
	return [...]bool{Add: o.Add, Relax: o.Relax, Promote: o.Promote}[a]
}

// refusal says why a change may not be made, or "".
func (m *merger) refusal(c Change) string {
	f := c.Path.Field()
	what := [...]string{
		Add:     "is not in the table",
		Relax:   "is required in the table, but " + m.relaxedBecause[f.ID],
		Promote: fmt.Sprintf("is %s, but %s in the table", f.Type, c.From),
	}[c.Action]
	switch {
	case c.Path.InMapKey():
		what += ", and a map's key cannot change"
	case c.Action == Relax && m.locked[f.ID] != "":
		what += ", and " + m.locked[f.ID]
	case !m.options.allows(c.Action):
		what += ", and schema_evolution lacks " + c.Action.Option()
		if c.Action == Add {
			m.cures = append(m.cures, finding.Advice{Topic: "New columns that schema_evolution does not allow", Cure: finding.Ignoring(c.Path.String()), If: Unwanted})
		}
	default:
		return ""
	}
	return fmt.Sprintf("column %q %s", c.Path, what)
}
