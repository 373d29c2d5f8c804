package evolve

import (
	"cmp"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// Table is what the fold needs to know about an existing table.
type Table struct {
	Root         *column.Field
	LastColumnID int
	// Identifiers are the ids of the identifier fields.
	Identifiers []int
	// Earlier are the table's other schemas, the newest first. SkipsSchemas is set if their ids show that some were removed.
	Earlier      []*column.Field
	SkipsSchemas bool
	// InSnapshots has the ids of the fields that time travel can ask for, each with a tag that has it, or "".
	InSnapshots map[int]string
	// PartitionNames are those of the fields of all its partition specs.
	PartitionNames []string
	// Mapping is the name mapping's JSON, or "".
	Mapping string
	// Given are the columns that a source declared at our last commit. IsDeclared is set for a table that Declare made, whose Mapping is exact.
	Given      IDs
	IsDeclared bool
}

// TableOf reads a table's metadata.
func TableOf(metadata table.Metadata) (*Table, error) {
	current := metadata.CurrentSchema()
	schemas := slices.SortedFunc(slices.Values(metadata.Schemas()), func(a, b *iceberg.Schema) int { return cmp.Compare(b.ID, a.ID) })
	t := &Table{
		LastColumnID: metadata.LastColumnID(), Identifiers: current.IdentifierFieldIDs, Mapping: metadata.Properties()[table.DefaultNameMappingKey],
		SkipsSchemas: schemas[0].ID >= len(schemas), InSnapshots: map[int]string{}, Given: IDs(metadata.Properties()[GivenKey]),
	}
	tags := schemasInUse(metadata)
	for _, schema := range schemas {
		root, err := column.FromIceberg(schema)
		if err != nil {
			return nil, err
		}
		if schema.ID == current.ID {
			t.Root = root
		} else {
			t.Earlier = append(t.Earlier, root)
		}
		if tag, used := tags[schema.ID]; used {
			for path := range root.Walk() {
				t.InSnapshots[path.Field().ID] = max(t.InSnapshots[path.Field().ID], tag)
			}
		}
	}
	for _, spec := range metadata.PartitionSpecs() {
		for _, f := range spec.Fields() {
			t.PartitionNames = append(t.PartitionNames, f.Name)
		}
	}
	return t, nil
}

// schemasInUse has the schema id of each snapshot, with one of its tags or "". Branches are read with the current schema.
func schemasInUse(metadata table.Metadata) map[int]string {
	tagOf := map[int64]string{}
	for name, ref := range metadata.Refs() {
		if ref.SnapshotRefType == table.TagRef {
			tagOf[ref.SnapshotID] = max(tagOf[ref.SnapshotID], name)
		}
	}
	used := map[int]string{}
	for _, s := range metadata.Snapshots() {
		if s.SchemaID != nil {
			used[*s.SchemaID] = max(used[*s.SchemaID], tagOf[s.SnapshotID])
		}
	}
	return used
}
