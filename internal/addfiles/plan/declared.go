package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
)

// declare gives the table the columns that its source declares. It returns the table's refusal, or nil.
func (p *planner) declare() *finding.Finding {
	declared, why := evolve.Declare(evolve.Declaring{
		Declaration: p.Options.Origin.Declared, Existing: p.existing, IsShared: p.Follow.IsShared, Naming: p.Options.Naming, Schemas: p.census,
	})
	if why == nil {
		why = cmp.Or(p.checkDeclaredTypes(declared.Table.Root), p.checkDeclaredChanges(declared), p.checkDeclaredPartitioning(declared))
	}
	if why != nil {
		return why
	}
	if p.existing == nil && p.Options.Engines.Judge(engines.RequiredFolderColumn, true).Trouble != "" {
		// Files lack these columns, and some engine cannot read a required column from a partition.
		for _, c := range declared.Partitioning {
			c.Required = false
		}
	}
	p.views.declared, p.unions = declared, declared.Changes
	p.target = evolve.NewDeclaredTarget(declared, p.Options.Evolution, p.existing == nil)
	if p.existing != nil {
		// The warnings about new columns go by the last id that the table had.
		p.existing = new(declared.Table)
		p.existing.LastColumnID = p.Metadata.LastColumnID()
	}
	if kept := finding.Texts(declared.Kept); len(kept) > 0 && !p.Follow.IsShared {
		p.warn(finding.ColumnUndeclared, "the table has columns that %s does not declare, and they stay: %s. Drop them with a query engine if they are not wanted",
			p.Options.Origin.Name, strings.Join(finding.Abridge(kept, namesPerKind), ", "))
	}
	return nil
}

func (p *planner) checkDeclaredTypes(root *column.Field) *finding.Finding {
	for path := range root.Walk() {
		if t := path.Field().Type; t.NeedsV3() && p.version < MaxFormatVersion {
			return p.needsV3(refusal("its source declares column %q as %s, which format version %d cannot hold", path, t, p.version).
				About("A column type that needs format version 3"), finding.Ignoring(path.String()))
		}
	}
	return nil
}

// needsV3 completes a refusal with both remedies. other does without that version.
func (p *planner) needsV3(why *finding.Finding, other finding.Cure) *finding.Finding {
	if p.Metadata != nil {
		return why.CuredBy(other, ". Upgrade the table to format version 3 with a query engine (format_version = 3 applies only to a new table), or set "+other.String())
	}
	v3 := finding.Set("format_version", MaxFormatVersion)
	return why.CuredIf("all your engines read format version 3", v3, ". Set "+v3.String()+", or "+other.String())
}

// checkDeclaredChanges holds them against the table as it is.
func (p *planner) checkDeclaredChanges(declared *evolve.Declared) *finding.Finding {
	const anew = "Drop the Iceberg table (without PURGE) or choose a new one, and apply again"
	for _, c := range declared.Changes {
		f := c.Path.Field()
		switch why := p.target.Forbids(c); {
		case why != "":
			return refusal("it would have to follow its source and %s, but %s", c, why).About("The source's schema has changed in a way that is not allowed")
		case c.Action == evolve.Drop && p.isLeanedOn(f):
			return refusal("its source no longer has the column %q, by which the table is or was partitioned, sorted or identified, and engines cannot read a table that has lost such a column. %s",
				c.Path, anew).About("The table cannot have its source's columns")
		case (c.Action == evolve.Add || c.Action == evolve.Rename) && p.isOthersPartitionName(c.Path):
			return refusal("its source's column %q has the name of a partition field that the table has or had for another column, with which Spark could no longer load the table. %s",
				c.Path, anew).About("The table cannot have its source's columns")
		}
	}
	return nil
}

func (p *planner) isOthersPartitionName(path column.Path) bool {
	for _, spec := range p.Metadata.PartitionSpecs() {
		for _, f := range spec.Fields() {
			if f.Name == path.String() && (f.SourceID() != path.Field().ID || !isIdentity(f)) {
				return true
			}
		}
	}
	return false
}

// checkDeclaredPartitioning is for a table that keeps its partitioning. Files lack the columns that their source is partitioned by.
func (p *planner) checkDeclaredPartitioning(declared *evolve.Declared) *finding.Finding {
	if p.Metadata == nil || p.repartitions || !p.Options.followsPartitioning {
		return nil
	}
	spec, err := entry.SpecOf(declared.Table.Root, p.Metadata.PartitionSpec())
	for _, c := range declared.Partitioning {
		if err != nil || slices.ContainsFunc(spec.Fields, func(f entry.PartitionField) bool { return f.IsIdentity() && f.SourceID == c.ID }) {
			continue
		}
		why := refusal("its source is partitioned by %q, and the table is not, so that column would read as null", c.Name).About("The source is partitioned in another way")
		if mirror := finding.Set("mode", "mirror"); p.Options.Mode == follow.Append && !p.Follow.IsShared {
			return why.CuredBy(mirror, ". Set "+mirror.String()+", which partitions it anew")
		}
		return why.CuredBy("", ". Another source feeds it too, so register this one into a table of its own")
	}
	return nil
}

// trustDeclaredNulls takes the source's word that a column has no nulls, unless a file proves otherwise. Spark stores every column as optional.
func (p *planner) trustDeclaredNulls(c *class) {
	inTable := p.target.Match(c.schema)
	for path := range c.schema.Root.Walk() {
		if f := inTable[path.Field()]; f != nil && f.Required && !c.holdsNulls(path) {
			c.nullFree[path.Field().Index] = true
		}
	}
}

// followsDeclaration reports whether the source's schema calls for a commit, even without a file to add.
func (p *planner) followsDeclaration() bool {
	if p.views.declared == nil || p.shape == nil || p.waits > 0 {
		return false
	}
	if p.Metadata == nil {
		return p.rejected.Len() == 0 && p.classes.candidates == 0
	}
	return len(p.shape.Changes) > 0 || p.shape.Mapping != p.Metadata.Properties()[table.DefaultNameMappingKey]
}

// checkVectors refuses a table that would show rows which its source has deleted.
func (p *planner) checkVectors() (err error) {
	if p.Refusal != nil || p.Options.Origin == nil || p.version >= MaxFormatVersion {
		return nil
	}
	f, err := p.Files.Find(func(f *inspect.File) bool { return f.Vector != nil && hasSchema(f) && !f.Facts.Schema.IsCopy() })
	if f == nil {
		return err
	}
	why := refusal("its source deletes rows with deletion vectors (first: %s), which format version %d cannot hold", f.Path, p.version).About("Deletion vectors need format version 3")
	if p.Refusal = p.needsV3(why, finding.Copying); p.Options.ConvertFiles {
		p.Refusal = why.CuredBy("", ", and that file cannot be copied. Register it into a table of format version 3")
	} else {
		p.Refusal.Cause += ", which copies the rows that are left"
	}
	return nil
}

const ifMadeAnew = "If the source was made anew or has begun to number its columns, drop the Iceberg table (without PURGE), and apply again"

// refusePartOfAVersion keeps a table from holding some files of a version that it names in no snapshot, unless the options ask for that.
func (p *planner) refusePartOfAVersion() error {
	if p.views.declared == nil || p.plan.Edition.Version == "" || len(p.refusals) > 0 || p.Options.SkipIncompatible {
		return nil
	}
	row, err := p.rejected.Find(func(row *finding.Row) bool {
		return row.Code != finding.FileMissing && row.Code != finding.PossibleReplacement
	})
	if row == nil && err == nil {
		row, err = p.rejected.Find(func(row *finding.Row) bool { return row.Code != finding.FileMissing })
	}
	if row == nil {
		return err
	}
	remedy := `To go without such files, set on_incompatible_schema = "skip_files"`
	switch {
	case row.Code == finding.PossiblyRetired, row.Code == finding.PossibleReplacement:
		remedy = `Set mode = "overwrite" to make the table exactly the source`
	case row.Code == finding.FieldIDConflict && p.Metadata != nil:
		remedy = ifMadeAnew
	case slices.Contains(partitionCodes, row.Code) && !p.Options.followsPartitioning:
		remedy = "Leave partition_fields out, or keep in it each column by which the source is partitioned"
	}
	p.refuseFor(finding.Advice{Topic: "A version of a log goes in whole or not at all"},
		"%s goes in whole or not at all, and %s cannot (%s): %s %s", p.plan.Edition.Label, row.File, row.Code, finding.Sentence(row.Cause), remedy)
	return err
}
