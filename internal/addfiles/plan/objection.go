package plan

import (
	"maps"
	"slices"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// hearObjections holds the options about columns against the table. It returns the table's refusal, or nil.
func (p *planner) hearObjections() *finding.Finding {
	for _, path := range slices.Sorted(maps.Keys(p.Options.Naming.Types)) {
		if t := p.Options.Naming.Types[path]; t.NeedsV3() && p.version < MaxFormatVersion {
			return refusal("column_types makes %q a %s, which only tables of format version 3 have; write %q", path, t, t.InMicros())
		}
	}
	objections, unites := p.views.namer.Objections(), false
	for _, o := range objections {
		c := o.Path.Field()
		switch {
		case o.Twin != nil && p.isLeanedOn(c):
			return refusal("the options make one column of %q and %q, but the first is a partition, sort or identifier column of the table. "+
				"Use the first name as the key in column_aliases", o.Path, o.Twin.Name)
		case o.Twin != nil && !p.repartitions:
			return bothColumns(o)
		case o.Twin != nil:
			unites = true
		case o.Type != nil:
			return refusal("column_types makes %q a %s, but the table has it as %s, which Iceberg cannot change into that. "+
				"Write %[3]q, or register the files into a new table", o.Path, *o.Type, c.Type)
		default:
			p.warn(finding.OptionIgnored, "ignore_columns names %q, but the table has that column, so it is read; drop it with a query engine first", o.Path)
		}
	}
	if unites {
		p.existing, p.unions = p.existing.Uniting(objections)
		p.target = evolve.NewTarget(p.existing, p.Options.Evolution)
		p.views.namer = p.target.NewNamer(p.Options.Naming, p.census)
	}
	p.warnOfIdleOptions()
	return nil
}

// keepFolderColumns stops ignoring a column by which the folders will partition a new table, since readers would find it in the files.
func (p *planner) keepFolderColumns() error {
	if p.Metadata != nil || len(p.Options.Naming.Ignored) == 0 {
		return nil
	}
	err := p.Files.Each(func(f *inspect.File) error {
		p.folders.of(f)
		return nil
	})
	p.Options.Naming.Ignored = slices.DeleteFunc(slices.Clone(p.Options.Naming.Ignored), func(name string) bool {
		stays := location.HasKey(p.folders.keys, p.folderKeyOf(name))
		if stays {
			p.warn(finding.OptionIgnored, "ignore_columns names %q, but folders partition the table by it, so it is read; set partition_fields without it", name)
		}
		return stays
	})
	return err
}

// isLeanedOn reports whether some engine could not load the table without a column, or one below it.
func (p *planner) isLeanedOn(c *column.Field) bool {
	ids := slices.Clone(p.existing.Identifiers)
	for _, spec := range p.Metadata.PartitionSpecs() {
		for _, f := range spec.Fields() {
			ids = append(ids, f.SourceID())
		}
	}
	for _, order := range p.Metadata.SortOrders() {
		for _, f := range order.Fields() {
			ids = append(ids, f.SourceID())
		}
	}
	return slices.ContainsFunc(ids, func(id int) bool { return id == c.ID || c.FindID(id) != nil })
}

// namerFor is nil if the options give no column of an existing table another name.
func (o Options) namerFor(metadata table.Metadata) *evolve.Namer {
	if metadata == nil || o.IsDeclared() || len(o.Naming.Aliases) == 0 && !o.Naming.IgnoresCase {
		return nil
	}
	existing, err := evolve.TableOf(metadata)
	if err != nil {
		return nil
	}
	return evolve.NewTarget(existing, evolve.Options{}).NewNamer(o.Naming, nil)
}

// Twins says which two columns of a table the options make one of, or is nil.
func (o Options) Twins(metadata table.Metadata) *finding.Finding {
	if namer := o.namerFor(metadata); namer != nil {
		return twinsOf(namer)
	}
	return nil
}

func twinsOf(namer *evolve.Namer) *finding.Finding {
	for _, o := range namer.Objections() {
		if o.Twin != nil {
			return bothColumns(o)
		}
	}
	return nil
}

func bothColumns(o evolve.Objection) *finding.Finding {
	return refusal("the options make one column of %q and %q, but the table has both. Set mode = \"overwrite\" for one apply: "+
		"it adds all files again under one column, and removes the rows of other writers", o.Path, o.Twin.Name)
}

func (p *planner) warnOfIdleOptions() {
	misses, dropped := p.views.namer.NearMisses(), p.views.namer.DroppedAliases()
	for _, path := range slices.Sorted(maps.Keys(misses)) {
		p.warn(finding.OptionIgnored, "column_types or ignore_columns names %q, but the column is spelled %q", path, misses[path])
	}
	for _, alias := range slices.Sorted(maps.Keys(dropped)) {
		p.warn(finding.OptionIgnored, "column_aliases makes %q a name of %q, but the table has dropped a column of that name, "+
			"so files that have it read as null there. Register the files into a new table", alias, dropped[alias])
	}
}

// refuseHalfUnited keeps a column from being dropped while any entry that was made for it stays.
func (p *planner) refuseHalfUnited() error {
	switch {
	case len(p.unions) == 0 || len(p.refusals) > 0 || p.views.declared != nil:
	case p.waits > 0:
		p.refuse("its columns can be united only if all its files are added again, and %s cannot be replaced yet %s", finding.Plural(p.waits, "file"), p.firstWait)
	default:
		for _, c := range p.unions {
			p.warn(finding.ColumnUnited, "column %q is dropped and its values go to %q, so snapshots from before this commit read it as null", c.FormerName, c.Path)
		}
	}
	return nil
}
