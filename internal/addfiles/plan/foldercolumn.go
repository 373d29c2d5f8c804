package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// retiredSuffix ends the name of a column that only folders gave, once the table is no longer partitioned by it.
//
// Under its own name the column would read as null, and a filter on it would find nothing. Nor can it be dropped, since
// the table keeps its earlier specs: PyIceberg 0.12 then fails on the metadata tables, earlier releases of Java on every
// query (apache/iceberg#10234), and a rollback would not bring its values back.
const retiredSuffix = "_retired"

// folderColumns returns the top-level columns by which a spec partitions as they are, by the key of their folders.
func folderColumns(root *column.Field, metadata table.Metadata, specID int) map[string]*column.Field {
	columns := map[string]*column.Field{}
	for _, f := range metadata.PartitionSpecByID(specID).Fields() {
		if path := root.FindID(f.SourceID()); isIdentity(f) && len(path) == 1 {
			columns[f.Name] = path.Field()
		}
	}
	return columns
}

// retireFolderColumns renames the columns that no file has, and that the terms no longer take from the folders.
func (p *planner) retireFolderColumns(root *column.Field, terms []entry.Term) error {
	columns := folderColumns(root, p.Metadata, p.Metadata.DefaultPartitionSpec())
	for _, key := range slices.Sorted(maps.Keys(columns)) {
		c := columns[key]
		isUsed := slices.ContainsFunc(terms, func(t entry.Term) bool { return t.Column == c.Name && !t.IsVoid() })
		if isUsed || !location.HasKey(p.folders.keys, key) {
			continue
		}
		isInFiles, err := p.anyFileHas(c)
		if err != nil {
			return err
		}
		if isInFiles {
			continue
		}
		if slices.Contains(p.existing.Identifiers, c.ID) || slices.Contains(p.required, c.Name) {
			p.refuse("partition_fields no longer has %q, which only folders give, but that column is in required_columns or identifies the table's rows. "+
				"Keep the partition field, or remove the column from required_columns and the table's identifier fields", c.Name)
			continue
		}
		name := key + retiredSuffix
		for n := 2; hasColumn(root, name); n++ {
			name = fmt.Sprint(key, retiredSuffix, "_", n)
		}
		c.Name, c.Required = name, false
	}
	return nil
}

// warnOfRetiredColumns is for a commit.
func (p *planner) warnOfRetiredColumns() {
	for _, c := range p.shape.FolderChanges {
		if c.Action == evolve.Rename && !p.shape.Spec.Has(c.Path.String()) {
			p.warn(finding.ColumnRetired, "column %q is only in folder names, and no longer a partition field, so it is renamed to %q and reads as null. Earlier snapshots "+
				"keep its values. Do not drop it: some engines cannot read a table that has lost the column of an earlier partition field", c.FormerName, c.Path)
		}
	}
}

// restoreFolderColumns gives a retired column its name back if partition_fields has it again.
// A new column would not do: Java rejects one that has the name of an earlier partition field.
func (p *planner) restoreFolderColumns(root *column.Field) {
	for _, spec := range p.Metadata.PartitionSpecs() {
		for key, c := range folderColumns(root, p.Metadata, spec.ID()) {
			isWanted := slices.ContainsFunc(p.Options.PartitionFields, func(t entry.Term) bool { return t.Column == key })
			if isWanted && strings.HasPrefix(c.Name, key+retiredSuffix) && !hasColumn(root, key) {
				c.Name = key
			}
		}
	}
}

func hasColumn(root *column.Field, name string) bool {
	return slices.ContainsFunc(root.Children, func(c *column.Field) bool { return strings.EqualFold(c.Name, name) })
}

// anyFileHas reports whether a candidate has a column of the table.
func (p *planner) anyFileHas(c *column.Field) (has bool, err error) {
	schemas := map[*format.Schema]bool{}
	err = p.eachCandidate(func(f *inspect.File, _ *class) error {
		schemas[f.Facts.Schema] = true
		return nil
	})
	for schema := range schemas {
		for _, inTable := range p.target.Match(schema) {
			has = has || inTable.ID == c.ID
		}
	}
	return has, err
}

// widenings are the types of partition_column_types that Iceberg lets the table's partition columns take.
func widenings(root *column.Field, metadata table.Metadata, options Options) map[*column.Field]column.Type {
	wider := map[*column.Field]column.Type{}
	for key, c := range folderColumns(root, metadata, metadata.DefaultPartitionSpec()) {
		if t, set := options.chosenType(key); set && c.Type.PromotesTo(t) {
			wider[c] = t
		}
	}
	return wider
}

// warnOfFolderTypes says where an existing table's partition column keeps another type than partition_column_types gives.
func (p *planner) warnOfFolderTypes() {
	widens := widenings(p.shape.Root, p.Metadata, p.Options)
	for _, f := range p.shape.Spec.Fields {
		t, set := p.Options.chosenType(f.Name)
		if !set || !f.IsIdentity() || t == f.Source.Type {
			continue
		}
		remedy := "Iceberg cannot change the one into the other, so register the files into a new table"
		if _, can := widens[f.Source]; can {
			remedy = `mode = "overwrite" changes that`
		}
		p.warn(finding.OptionIgnored, "partition_column_types makes %q a %s, and the table has it as %s; %s", f.Name, t, f.Source.Type, remedy)
	}
}
