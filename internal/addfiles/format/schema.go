package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/murmur3"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

// Schema is a file's schema in Iceberg's terms. It is shared by all files that
// store it alike, and never changes. For ORC and Avro it is an outline, and has Natives.
type Schema struct {
	// Key is what this schema can be made from again. Its first byte names the package that does so.
	Key []byte
	// Problem is set, and all that follows is not, if no table can take the schema.
	Problem *finding.Finding

	// Root has the columns in file order, with their embedded ids or column.NoID.
	Root   *column.Field
	Leaves []Leaf
	// Natives has each field of an outline.
	Natives map[*column.Field]NativeType
	// Nodes is the number of fields at all depths, and so above every Field.Index.
	Nodes int
	// HasIDs is set if any node of the file has an id; readers then ignore the name mapping.
	HasIDs bool
	// Canonical is the schema as JSON, with struct fields sorted by name.
	Canonical string
	// NeedsV3 is the first column whose type exists only from format version 3 on, or nil.
	NeedsV3 column.Path
	// Traits are the columns with which some engine has trouble.
	Traits []Trait
	// Unfit are the columns that no table can take as they are stored.
	Unfit []Unfit
	// View is nil for a schema as files have it.
	View *View
}

// Unfit is a column that keeps its file out, unless it is ignored or the file is copied.
type Unfit struct {
	Path column.Path
	Why  *finding.Finding
	// Copyable is set if the column has the type that a copy would give it. Otherwise its type means nothing.
	Copyable bool
}

// Storage is a way to store values that readers have to convert, and that Leaf has no flag for.
type Storage uint8

// The storages. From Opaque on, neither statistics nor package values give bounds.
const (
	AsTyped Storage = iota
	InMillis
	Opaque
	Unsigned64
	HalfFloat
	NanosOfDay
)

// Trait says that a column is of a kind in the matrix of engines.
type Trait struct {
	Kind engines.Kind
	Path column.Path
	// Group is the name of a list's repeated group, if some engine looks for it in the name mapping.
	Group string
}

// Leaf is one stored column.
type Leaf struct {
	Path column.Path
	// Repeated is set inside lists, maps and variants, where counts do not describe rows.
	Repeated bool
	// Unsigned32 is set if readers return the upper half of the values as negative numbers.
	Unsigned32 bool
	// Int96 is set for a timestamp that some readers take through nanoseconds in 64 bits.
	Int96   bool
	Storage Storage
	// Unused is set for one that a view leaves out. Its path is then no part of the view.
	Unused bool
}

// Label is a short name for the schema in reports. Two schemas may share one.
func (s *Schema) Label() string {
	return "s" + fmt.Sprintf("%08x", murmur3.StringSum32(s.Canonical))[:6]
}

// NullFree says for each Field.Index whether the evidence proves that the field is there wherever its parent is.
func (s *Schema) NullFree(nulls Nulls) []bool {
	proven := make([]bool, s.Nodes)
	for i := range s.Leaves {
		if s.Leaves[i].Unused {
			continue
		}
		for depth, f := range s.Leaves[i].Path {
			proven[f.Index] = proven[f.Index] || nulls.Of(i).ProvesNoNullAt(depth)
		}
	}
	return proven
}

// Note records that a column is of a kind with which some engine has trouble.
func (s *Schema) Note(path column.Path, kind engines.Kind) {
	s.Traits = append(s.Traits, Trait{Kind: kind, Path: path})
}

// Finish derives Nodes, Canonical, NeedsV3 and each Field.Index. It is the last step in making a schema.
func (s *Schema) Finish() {
	for path := range s.Root.Walk() {
		if path.Field().Type.NeedsV3() {
			s.NeedsV3 = slices.Clone(path)
			break
		}
	}
	sorted := s.sortedCopy(s.Root)
	if !s.HasIDs {
		sorted.Number(0)
	}
	s.Canonical = strings.Clone(sorted.JSON()) // Without the room that it had to grow.
}

func (s *Schema) sortedCopy(f *column.Field) *column.Field {
	f.Index = s.Nodes
	s.Nodes++
	c := *f
	c.Children = slices.Clone(f.Children)
	slices.SortStableFunc(c.Children, func(a, b *column.Field) int { return cmp.Compare(a.Name, b.Name) })
	for i, child := range c.Children {
		c.Children[i] = s.sortedCopy(child)
	}
	return &c
}
