package audit

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/verify"
)

// shape is what a table's metadata says about all its files.
type shape struct {
	root *column.Field
	// fields are those of the current schema, by id, and leaves those among them whose values have an order.
	fields map[int]column.Path
	leaves []column.Path
	names  *verify.Names
	modes  map[int]entry.Mode
	// onlyExactBounds is for the metrics of a repair.
	onlyExactBounds bool
	// mapping is nil if the table has none that can be read.
	mapping     []iceberg.MappedField
	mappingText string
	// declared is the table as its source would have it, or nil.
	declared *evolve.Declared
	// specs lacks those that cannot be computed.
	specs map[int]*spec
	// filled has the ids of the columns that need not read as null in a file that lacks them.
	filled map[int]bool

	snapshots map[int64]*table.Snapshot
	// wholeHistory is set if no snapshot has expired.
	wholeHistory bool

	// layouts has a *layout for each *format.Schema so far.
	layouts sync.Map
	// views has what viewOfCopy returned for each.
	views sync.Map
}

type spec struct {
	entry.Spec
	types []column.Type
}

func shapeOf(metadata table.Metadata) (s *shape, err error) {
	s = &shape{fields: map[int]column.Path{}, specs: map[int]*spec{}, filled: map[int]bool{}, snapshots: map[int64]*table.Snapshot{}}
	if s.root, err = column.FromIceberg(metadata.CurrentSchema()); err != nil {
		return nil, err
	}
	if s.names, err = verify.NamesOf(metadata); err != nil {
		return nil, err
	}
	s.modes, _ = entry.Modes(s.root, metadata.Properties(), metadata.SortOrder())
	for path := range s.root.Walk() {
		path = slices.Clone(path)
		id := path.Field().ID
		s.fields[id] = path
		s.filled[id] = slices.ContainsFunc(path, func(f *column.Field) bool { return f.InitialDefault != nil })
		if path.Field().Type.Ordered() {
			s.leaves = append(s.leaves, path)
		}
	}
	s.mappingText = metadata.Properties()[table.DefaultNameMappingKey]
	if json.Unmarshal([]byte(s.mappingText), &s.mapping) != nil {
		s.mapping = nil
	}
	for _, stored := range metadata.PartitionSpecs() {
		s.addSpec(stored)
	}
	line := history.Ancestors(metadata)
	for _, snapshot := range line {
		s.snapshots[snapshot.SnapshotID] = snapshot
	}
	s.wholeHistory = len(line) == 0 || isFirst(line[len(line)-1])
	return s, nil
}

func (s *shape) addSpec(stored iceberg.PartitionSpec) {
	for _, f := range stored.Fields() {
		if _, identity := f.Transform.(iceberg.IdentityTransform); identity {
			s.filled[f.SourceID()] = true
		}
	}
	resolved, err := entry.SpecOf(s.root, stored)
	if err != nil {
		return
	}
	types := resolved.Types()
	s.specs[resolved.ID] = &spec{Spec: resolved, types: types}
}

// isFirst does not go by the parent alone, which some engines clear when they expire it.
func isFirst(s *table.Snapshot) bool {
	return s.ParentSnapshotID == nil && s.SequenceNumber <= 1 && s.Summary != nil && !history.IsCompaction(s) &&
		s.Summary.Properties["total-records"] == s.Summary.Properties["added-records"]
}
