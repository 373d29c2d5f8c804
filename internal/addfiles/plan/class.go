package plan

import (
	"cmp"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// class is the files that the fold cannot tell apart. Checks are run once a
// class, since a table of a million files has a handful of them.
type class struct {
	classKey
	// nullFree is by Field.Index, and includes pins taken on trust.
	nullFree []bool
	// violation and doubt are what the pins make of the class.
	violation, doubt *finding.Finding
	hasUnsigned      bool

	// The rest is set anew by each fold.
	group *group
	// covered is set if the final schema covers the class.
	covered bool
}

type classKey struct {
	schema *format.Schema
	nulls  format.Nulls
	layout *layout
}

// classify checks the pins and unsigned ranges of Parquet files, and makes candidates of those that pass.
func (p *planner) classify(indexes []int) error {
	classes := map[classKey]*class{}
	for _, i := range indexes {
		f := p.Files[i]
		key := classKey{schema: f.Schema, nulls: f.Nulls, layout: p.folders.of(i).layout}
		c := classes[key]
		if c == nil {
			c = &class{classKey: key, nullFree: f.Schema.NullFree(f.Nulls)}
			c.hasUnsigned = slices.ContainsFunc(f.Schema.Leaves, func(l format.Leaf) bool { return l.Unsigned32 })
			p.checkPins(c)
			classes[key] = c
		}
		violation, doubt := c.violation, c.doubt
		if c.hasUnsigned {
			overflow, unproven, err := p.checkUnsigned(f)
			if err != nil {
				return err
			}
			violation, doubt = cmp.Or(overflow, violation), cmp.Or(doubt, unproven)
		}
		switch {
		case violation != nil:
			p.fail(i, violation)
		case !p.Options.AcceptUnchecked && (doubt != nil || f.Schema.Misread != nil):
			p.fail(i, cmp.Or(doubt, f.Schema.Misread))
		default:
			if doubt != nil {
				p.warn("files are added on trust: %s", doubt.Cause)
			}
			p.candidates = append(p.candidates, candidate{index: i, class: c})
		}
	}
	slices.SortFunc(p.candidates, func(a, b candidate) int { return cmp.Compare(a.index, b.index) })
	return nil
}

// group is the candidates that have one canonical schema.
type group struct {
	evolve.Group
	first *File
	// fate is the error of its files if it is incompatible.
	fate *finding.Finding
}

// regroup sorts the candidates into groups, in the order of their first files.
func (p *planner) regroup() (groups []*group, classes []*class) {
	type groupKey struct {
		canonical string
		hasIDs    bool
	}
	byKey, seen := map[groupKey]*group{}, map[*class]bool{}
	for _, cand := range p.candidates {
		c := cand.class
		if c == nil {
			continue
		}
		if !seen[c] {
			seen[c], classes = true, append(classes, c)
			key := groupKey{c.schema.Canonical, c.schema.HasIDs}
			if c.group = byKey[key]; c.group == nil {
				c.group = &group{Group: p.groupOf(c), first: p.Files[cand.index]}
				byKey[key], groups = c.group, append(groups, c.group)
			}
			c.group.narrowTo(p.groupOf(c))
		}
		c.group.Files++
	}
	return groups, classes
}

// groupOf is a class as a group of its own.
func (p *planner) groupOf(c *class) evolve.Group {
	g := evolve.Group{Schema: c.schema, NullFree: slices.Clone(c.nullFree), Filled: map[int]bool{}}
	if p.Metadata != nil {
		spec := p.Metadata.PartitionSpec()
		for _, f := range spec.Fields() {
			if isIdentity(f) && c.layout.fills(f.Name) {
				g.Filled[f.SourceID()] = true
			}
		}
	}
	return g
}

// narrowTo keeps only the proofs that other has too.
func (g *group) narrowTo(other evolve.Group) {
	for i, proven := range other.NullFree {
		g.NullFree[i] = g.NullFree[i] && proven
	}
	for id := range g.Filled {
		g.Filled[id] = g.Filled[id] && other.Filled[id]
	}
}
