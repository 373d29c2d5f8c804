package plan

import (
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// class is the checked files that the fold cannot tell apart. Checks are run once a
// class, since a table of a million files has only a few for each of its schemas.
type class struct {
	classKey
	// nullFree is by Field.Index, and includes required columns taken on trust.
	nullFree []bool
	// violation and doubt are what required_columns makes of the class.
	violation, doubt *finding.Finding
	hasUnsigned      bool

	members members

	// The rest is set anew by each fold.
	group *group
	// covered is set if the final schema covers the class.
	covered bool
}

type classKey struct {
	schema *format.Schema
	// nulls has only the evidence that a verdict can depend on.
	nulls format.Nulls
	keys  *hiveKeys
}

// members sums up the files of a class that are candidates.
type members struct {
	files int
	// first is the path of the first, and last the folder of the latest.
	first string
	last  *folder
	// values says what their folders' values look like, by key in lower case.
	values map[string]valueKinds
}

// classes are all that a table's files have.
type classes struct {
	byKey map[classKey]*class
	// latest is the class of the last file, whose whole evidence is in latestKey.
	latest    *class
	latestKey classKey
	// decisive has, for each schema, the leaves whose nulls matter.
	decisive map[*format.Schema][]int
	// unreadable has what keeps each schema out of any fold, or nil.
	unreadable map[*format.Schema]*finding.Finding
	// withMembers are in the order of their first files.
	withMembers []*class
	// candidates also counts the unchecked files, which have no class.
	candidates int
}

// classOf returns nil for a file whose format is not checked.
func (p *planner) classOf(f *inspect.File) *class {
	if !p.Options.Checks(f.Facts.Format) {
		return nil
	}
	all, key := &p.classes, classKey{schema: f.Facts.Schema, nulls: f.Facts.Nulls, keys: p.folders.of(f).keys}
	if all.latest != nil && all.latestKey == key {
		return all.latest
	}
	all.latestKey = key
	key.nulls = p.decisiveNulls(key.schema, key.nulls)
	c := all.byKey[key]
	if c == nil {
		c = &class{classKey: key, nullFree: key.schema.NullFree(key.nulls)}
		c.hasUnsigned = hasUnsigned(key.schema)
		if p.views.declared != nil {
			p.trustDeclaredNulls(c)
		}
		p.checkRequired(c)
		all.byKey[key] = c
	}
	all.latest = c
	return c
}

// decisiveNulls keeps the evidence about the columns that must not hold nulls. With all of it, each file of a sparse table would be a class.
func (p *planner) decisiveNulls(schema *format.Schema, nulls format.Nulls) format.Nulls {
	leaves, known := p.classes.decisive[schema]
	if !known {
		pairs := p.target.Match(schema)
		var named column.Path
		for _, name := range p.required {
			named = append(named, p.target.Locate(schema, name)...)
		}
		for i, leaf := range schema.Leaves {
			if slices.ContainsFunc(leaf.Path, func(f *column.Field) bool { return pairs[f] != nil && pairs[f].Required || slices.Contains(named, f) }) {
				leaves = append(leaves, i)
			}
		}
		p.classes.decisive[schema] = leaves
	}
	kept := make([]byte, len(nulls))
	for _, i := range leaves {
		kept[i] = nulls[i]
	}
	return format.Nulls(kept)
}

// enlist counts a candidate.
func (p *planner) enlist(f *inspect.File, c *class) {
	p.classes.candidates++
	if c == nil {
		return
	}
	m := &c.members
	if m.files == 0 {
		m.first, m.values = f.Path, map[string]valueKinds{}
		p.classes.withMembers = append(p.classes.withMembers, c)
	}
	m.files++
	if folder := p.folders.of(f); folder != m.last && (p.Metadata == nil || p.repartitions) {
		m.last = folder
		for _, h := range folder.hive {
			m.values[strings.ToLower(h.Key)] |= kindOf(h)
		}
	}
}

// eachCandidate visits the files that have passed every check so far.
func (p *planner) eachCandidate(visit func(*inspect.File, *class) error) error {
	return spill.Join(p.Files, p.rejected, func(f *inspect.File, rejected []finding.Row) error {
		if err := p.space.Stopped(); err != nil || len(rejected) > 0 || !needsVerdict(f) {
			return err
		}
		return visit(f, p.classOf(f))
	})
}

// reject takes candidates out, and counts the others anew.
func (p *planner) reject(rows spill.Run[finding.Row]) (err error) {
	p.rejected, err = spill.Merge(p.scratch, p.rejected, rows)
	if err != nil {
		return err
	}
	for _, c := range p.classes.withMembers {
		c.members = members{}
	}
	p.classes.withMembers, p.classes.candidates = nil, 0
	return p.eachCandidate(func(f *inspect.File, c *class) error {
		p.enlist(f, c)
		return nil
	})
}

// group is the candidates that have one canonical schema.
type group struct {
	evolve.Group
	// first is the path of its first file.
	first string
	// fate is the error of its files if it is incompatible.
	fate *finding.Finding
}

// regroup sorts the candidates into groups, in the order of their first files.
func (p *planner) regroup() (groups []*group) {
	type groupKey struct {
		canonical         string
		hasIDs, isOutline bool
		view              *format.View
	}
	byKey := map[groupKey]*group{}
	for _, c := range p.classes.withMembers {
		key := groupKey{canonical: c.schema.Canonical, hasIDs: c.schema.HasIDs, isOutline: c.schema.Natives != nil}
		// The fold also goes by the names that the files have themselves.
		if v := c.schema.View; v != nil && len(v.StoredNames) > 0 {
			key.view = v
		}
		if byKey[key] == nil {
			byKey[key] = &group{Group: p.groupOf(c), first: c.members.first}
			groups = append(groups, byKey[key])
		}
		c.group = byKey[key]
		c.group.narrowTo(p.groupOf(c))
		c.group.Files += c.members.files
	}
	return groups
}

// groupOf is a class as a group of its own.
func (p *planner) groupOf(c *class) evolve.Group {
	g := evolve.Group{Schema: c.schema, NullFree: slices.Clone(c.nullFree), Filled: map[int]bool{}}
	if declared := p.views.declared; declared != nil {
		for _, f := range declared.Partitioning {
			g.Filled[f.ID] = c.keys.fills(p.folders.rules.KeyFor(f.Name))
		}
	}
	if p.Metadata != nil {
		spec := p.Metadata.PartitionSpec()
		for _, f := range spec.Fields() {
			if isIdentity(f) && c.keys.fills(f.Name) {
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
