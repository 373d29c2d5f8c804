package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// checkPinNames keeps the pins that can be checked, and reports the others as configuration problems.
func (p *planner) checkPinNames(parquet []int) {
	if len(p.Options.Evolution.RequiredColumns) == 0 {
		return
	}
	roots, seen := []*column.Field{p.target.Root()}, map[*format.Schema]bool{}
	for _, i := range parquet {
		if s := p.Files[i].Schema; !seen[s] {
			seen[s], roots = true, append(roots, s.Root)
		}
	}
	for _, pin := range p.Options.Evolution.RequiredColumns {
		var path column.Path
		for i := 0; i < len(roots) && path == nil; i++ {
			path = roots[i].Find(pin)
		}
		switch {
		case path.InMapKey():
			p.problems = append(p.problems, finding.Plain(fmt.Sprintf("required_columns names %q, which is in a map's key", pin)))
		case path == nil && !p.folders.keys[p.folderKeyOf(pin)]:
			p.problems = append(p.problems, finding.Plain(fmt.Sprintf("required_columns names %q, which is in neither the table nor any of its files", pin)))
		default:
			p.pins = append(p.pins, pin)
		}
	}
}

func isIdentity(f iceberg.PartitionField) bool { return f.Transform == iceberg.IdentityTransform{} }

// folderKeyOf returns the key of the folders that can stand in for a column, or "".
func (p *planner) folderKeyOf(dotted string) string {
	if p.Metadata == nil {
		terms := p.Options.PartitionFields
		if terms == nil || slices.ContainsFunc(terms, func(t entry.Term) bool { return t.IsIdentity() && t.Column == dotted }) {
			return dotted
		}
		return ""
	}
	if path := p.existing.Root.Find(dotted); path != nil {
		spec := p.Metadata.PartitionSpec()
		for _, f := range spec.Fields() {
			if isIdentity(f) && f.SourceID() == path.Field().ID {
				return f.Name
			}
		}
	}
	return ""
}

func (p *planner) checkPins(c *class) {
	for _, pin := range p.pins {
		path := p.target.Locate(c.schema, pin)
		switch {
		case path == nil && c.layout.fills(p.folderKeyOf(pin)):
		case path == nil:
			c.violation = cmp.Or(c.violation, finding.New(finding.PinViolated, "it has no value for the required column %q", pin))
		case c.holdsNulls(path):
			c.violation = cmp.Or(c.violation, finding.New(finding.PinViolated, "the required column %q holds nulls", pin))
		default:
			for _, f := range path {
				if !f.Required && !c.nullFree[f.Index] {
					c.doubt = cmp.Or(c.doubt, finding.New(finding.UnprovenColumn, "no null count proves that the required column %q holds no nulls", pin))
					c.nullFree[f.Index] = true
				}
			}
		}
	}
}

// holdsNulls reports whether the counts prove that a field, or one above it, is null in some row.
func (c *class) holdsNulls(path column.Path) bool {
	if path.Field().Type.Kind == column.Unknown {
		return true
	}
	for i, leaf := range c.schema.Leaves {
		if c.nulls.Of(i) != format.SomeNulls {
			continue
		}
		// A null leaf blames the pinned path if all that lies below their fork is required.
		shared := 0
		for shared < len(path) && shared < len(leaf.Path) && path[shared] == leaf.Path[shared] {
			shared++
		}
		if shared > 0 && leaf.Path[shared:].AlwaysPresent() {
			return true
		}
	}
	return false
}
