package inspect

import (
	"fmt"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// The limits on the distinct schemas of one table's new files, which are all held in memory.
const (
	MaxSchemas      = 100_000
	MaxSchemaFields = 10_000_000
)

// ErrTooVaried does not say which limit was passed, nor by how much: the reading ends as soon as one is.
var ErrTooVaried = fmt.Errorf("its new files have more than %d distinct schemas, or those have more than %d fields together, which are the limits for one plan. "+
	"Send unrelated files to different tables with path_pattern, or register them in parts with as_of or exclude", MaxSchemas, MaxSchemaFields)

// variety counts distinct schemas.
type variety struct {
	seen   map[*format.Schema]bool
	latest *format.Schema
	fields int
}

// add does nothing on a nil variety, or for a nil schema.
func (v *variety) add(s *format.Schema) error {
	if v == nil || s == nil || s == v.latest {
		return nil
	}
	v.latest = s
	if !v.seen[s] {
		v.seen[s], v.fields = true, v.fields+s.Nodes-1 // The root is no field.
	}
	if len(v.seen) > MaxSchemas || v.fields > MaxSchemaFields {
		return ErrTooVaried
	}
	return nil
}
