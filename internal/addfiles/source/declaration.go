package source

import (
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// Declaration is what a log or a metastore says that a table is like. It outranks the table's files and their folders, and never changes.
type Declaration struct {
	// Root has the columns in order, those of Partitioning among them, with their comments. A field's ID is column.NoID unless the source numbers it.
	// No two fields of one struct differ only in case.
	Root *column.Field
	// StoredNames has the fields that files call otherwise. Files match a name in any letter case.
	StoredNames map[*column.Field]string
	// LastID is the highest id that the source has ever given to a column, or 0 if it gives none.
	LastID int
	// MayNumber is set if a source without ids may give them later: from 1 on, each struct's fields right after it.
	MayNumber bool
	// ByID is set if the source finds the columns of a file by their field ids, and not by their names.
	ByID bool
	// FilesDecideZones is set if a declared timestamp does not say whether it has a zone.
	FilesDecideZones bool
	// Partitioning names the top-level columns whose values the source gives for each file.
	Partitioning []string
}

// StoredName is what files call a field.
func (d *Declaration) StoredName(f *column.Field) string {
	if name, differs := d.StoredNames[f]; differs {
		return name
	}
	return f.Name
}

// Partition packs one file's values, which are in the order of Partitioning and nil for null. zone is that of a time which states none, or nil.
// The finding is the table's refusal.
func (d *Declaration) Partition(values []*string, zone *time.Location) (Partition, *finding.Finding) {
	folders := make([]location.HiveFolder, len(values))
	for i, value := range values {
		name := d.Partitioning[i]
		folders[i] = location.HiveFolder{Key: name, Null: value == nil}
		if value == nil {
			continue
		}
		folders[i].Value = *value
		if d.Root.Child(name).Type.Kind != column.TimestampTz {
			continue
		}
		var refusal *finding.Finding
		if folders[i].Value, refusal = inUTC(name, *value, zone); refusal != nil {
			return "", refusal
		}
	}
	return NewPartition(folders), nil
}
