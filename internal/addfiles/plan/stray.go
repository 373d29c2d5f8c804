package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// comparedSchemas bounds the search for renamed columns.
const comparedSchemas = 50

// warnOfOddSchemas compares the schemas that go in with the table, or in a new table with the commonest of them.
func (p *planner) warnOfOddSchemas() {
	groups := slices.DeleteFunc(slices.Clone(p.groups), func(g *group) bool { return !g.Verdict.Allowed() })
	if len(groups) == 0 {
		return
	}
	known := map[int]bool{}
	idsOf := func(g *group) map[int]bool {
		ids := map[int]bool{}
		for _, f := range p.placer.final.Match(g.Schema) {
			ids[f.ID] = true
		}
		return ids
	}
	if p.existing != nil {
		for path := range p.existing.Root.Walk() {
			known[path.Field().ID] = true
		}
	} else {
		known = idsOf(groups[0])
	}
	all := make([]map[int]bool, len(groups))
	for i, g := range groups {
		all[i] = idsOf(g)
	}
	seen, atTop := maps.Clone(known), map[int]bool{}
	for _, c := range p.shape.Root.Children {
		atTop[c.ID] = true
	}
	var strays []*group
	for i, g := range groups {
		isShared := len(seen) == 0
		for id := range all[i] {
			isShared = isShared || seen[id] && atTop[id]
		}
		if !isShared {
			strays = append(strays, g)
			continue
		}
		maps.Copy(seen, all[i])
		// Field ids say themselves which columns are one.
		if i < comparedSchemas && !g.Schema.HasIDs {
			p.warnOfRenames(p.shape.Root, nil, known, all[i], all)
		}
	}
	p.warnOfStrays(strays)
}

// warnOfStrays has a warning for each of the first schemas, and one for the rest.
func (p *planner) warnOfStrays(strays []*group) {
	files, first := 0, ""
	for i, g := range strays {
		files, first = files+g.Files, cmp.Or(first, g.first)
		if i < reasonsPerLine || i == len(strays)-1 {
			p.warn(finding.StrayFile, "the rest of the table shares no column with %s (first: %s). If those files belong to a different table, add them to exclude",
				finding.Plural(files, "file"), first)
			files, first = 0, ""
		}
	}
}

// warnOfRenames looks for a column that one schema has in place of a known one. all are the columns of each schema.
func (p *planner) warnOfRenames(parent *column.Field, above column.Path, known, has map[int]bool, all []map[int]bool) {
	var lost, gained []*column.Field
	for _, c := range parent.Children {
		switch {
		case known[c.ID] && has[c.ID]:
			p.warnOfRenames(c, above.With(c), known, has, all)
		case known[c.ID] && !location.HasKey(p.folders.keys, c.Name):
			lost = append(lost, c)
		case has[c.ID]:
			gained = append(gained, c)
		}
	}
	if len(lost)*len(gained) > comparedSchemas*comparedSchemas {
		return
	}
	for _, was := range lost {
		for _, is := range gained {
			fits := was.Type == is.Type || was.Type.PromotesTo(is.Type) || is.Type.PromotesTo(was.Type)
			if fits && (len(lost)+len(gained) == 2 || areAlike(was.Name, is.Name)) && !slices.ContainsFunc(all, func(ids map[int]bool) bool { return ids[was.ID] && ids[is.ID] }) {
				alias := finding.Set("column_aliases", map[string][]string{above.With(was).String(): {is.Name}})
				p.heed(finding.Warn(finding.LikelyRename, "some files have %q and others %q in its place, so the table gets two columns that are each partly null. "+
					"If they are one, set this before you apply: %s", above.With(was), above.With(is), alias).CuredIf("the two are one column", alias))
			}
		}
	}
}

// warnOfUndeclared looks for a file's column that stands in the place of a declared one which the file lacks. A metastore does not show
// that a column was renamed. Hive and Spark then read it as null, as Iceberg does, but Trino and Athena read ORC by position.
func (p *planner) warnOfUndeclared(added []*format.Schema) {
	if p.Options.Origin.Declared.LastID > 0 {
		return
	}
	for _, view := range added[:min(len(added), comparedSchemas)] {
		stored, columns := view.Stored().Root.Children, p.shape.Root.Children
		for _, ignored := range view.Ignored() {
			at := slices.Index(stored, ignored.Field)
			if at < 0 || at >= len(columns) || slices.Contains(p.Options.Origin.Declared.Partitioning, columns[at].Name) {
				continue
			}
			c, f := columns[at], ignored.Field
			if view.Root.Child(c.Name) == nil && p.Options.Origin.Declared.Root.Child(f.Name) == nil && (f.Type == c.Type || f.Type.PromotesTo(c.Type)) {
				alias := finding.Set("column_aliases", map[string][]string{c.Name: {f.Name}})
				p.heed(finding.Warn(finding.LikelyRename, "some files have %q where the source declares %q, which is null in their rows. "+
					"If the column was renamed, set this before you apply: %s", f.Name, c.Name, alias).CuredIf("the two are one column", alias))
			}
		}
	}
}

// areAlike is true of email and email_address, and of userId and user_id.
func areAlike(a, b string) bool {
	const shortest = 3
	a, b = evolve.Letters(a), evolve.Letters(b)
	if len(a) > len(b) {
		a, b = b, a
	}
	rest, contains := strings.CutPrefix(b, a)
	if !contains {
		rest, contains = strings.CutSuffix(b, a)
	}
	// col1 and col12 are two of a series.
	return a == b || contains && len(a) >= shortest && strings.Trim(rest, "0123456789") != ""
}
