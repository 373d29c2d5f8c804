package parquet

import (
	"crypto/sha256"
	"slices"
	"sync"

	spec "github.com/parquet-go/parquet-go/format"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// schema adds to a file's schema what only the reading of its row groups needs.
type schema struct {
	format.Schema
	// stored lines up with Leaves.
	stored []storedLeaf
	// siblings are the leaves whose null counts can be held against each other.
	siblings []sibling
}

// storedLeaf is a leaf and the way in which Parquet stores it.
type storedLeaf struct {
	*format.Leaf
	// limits are those of the type, if storage can exceed them.
	limits *limits
	// width is the length of every value, or 0 if lengths vary.
	width    int
	physical spec.Type
	// traits are those that the type gives.
	traits        engines.Traits
	encoding      statsEncoding
	alwaysPresent bool
}

// addLeaf points into Leaves, which has room for them all from the start.
func (s *schema) addLeaf(leaf storedLeaf) {
	leaf.traits, leaf.limits = leaf.traitsOfType(), limitsOf(leaf.Path.Field().Type)
	s.Leaves = append(s.Leaves, *leaf.Leaf)
	leaf.Leaf = &s.Leaves[len(s.Leaves)-1]
	s.stored = append(s.stored, leaf)
}

// A key is this byte, then the footer's list of schema elements.
const keyMark = 'P'

// IsKey reports whether key is that of a Parquet schema.
func IsKey(key []byte) bool { return len(key) > 0 && key[0] == keyMark }

// Schemas converts each distinct schema once. The zero value is ready, and safe for concurrent use.
type Schemas struct {
	// byKey goes by the SHA-256 of a key, which would otherwise be held twice.
	byKey   sync.Map
	columns sharedColumns
}

// Intern returns the schema for a key that passes IsKey. It may keep the key.
func (all *Schemas) Intern(key []byte) *format.Schema { return &all.intern(key).Schema }

func (all *Schemas) internElements(encoded []byte) *schema {
	return all.intern(slices.Concat([]byte{keyMark}, encoded))
}

func (all *Schemas) intern(key []byte) *schema {
	hash := sha256.Sum256(key)
	if s, known := all.byKey.Load(hash); known {
		return s.(*schema)
	}
	s, problem := convertSchema(key[1:])
	if problem != nil {
		s = &schema{Schema: format.Schema{Problem: problem}}
	} else {
		all.columns.share(s)
	}
	s.Key = key
	first, _ := all.byKey.LoadOrStore(hash, s)
	return first.(*schema)
}

func convertSchema(encoded []byte) (*schema, *finding.Finding) {
	elements, err := decodeElements(encoded)
	if err != nil {
		return nil, format.Corrupt("%v", err)
	}
	root, err := growTree(elements)
	if err != nil {
		return nil, format.Corrupt("%v", err)
	}
	s := &schema{Schema: format.Schema{Root: column.NewRoot(), Leaves: make([]format.Leaf, 0, root.leaves())}, stored: make([]storedLeaf, 0, root.leaves())}
	s.HasIDs = slices.ContainsFunc(elements, func(e element) bool { return e.FieldID.Valid })
	if err := s.structFields(s.Root, nil, root); err != nil {
		return nil, finding.New(finding.UnsupportedType, "%v", err)
	}
	s.Finish()
	s.siblings = siblingsIn(s.Leaves)
	return s, nil
}
