package format

import (
	"encoding/json"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// OutlineColumn is a top-level column of a file whose types are not read.
type OutlineColumn struct {
	Name string
	ID   int
}

// outlineMark is the first byte of an outline's key.
const outlineMark = 'O'

// Outlines makes each distinct outline once. The zero value is ready, and safe for concurrent use.
type Outlines struct{ byKey sync.Map }

// Of returns the outline that has these columns.
func (all *Outlines) Of(columns []OutlineColumn) *Schema {
	encoded, _ := json.Marshal(columns) // Strings and numbers always encode.
	return all.Intern(append([]byte{outlineMark}, encoded...))
}

// Intern returns the outline for a key, which it may keep.
func (all *Outlines) Intern(key []byte) *Schema {
	s, known := all.byKey.Load(string(key))
	if !known {
		s, _ = all.byKey.LoadOrStore(string(key), parseOutline(key))
	}
	return s.(*Schema)
}

func parseOutline(key []byte) *Schema {
	var columns []OutlineColumn
	if len(key) == 0 || key[0] != outlineMark || json.Unmarshal(key[1:], &columns) != nil {
		return &Schema{Key: key, Problem: Corrupt("its schema cannot be decoded")}
	}
	s := &Schema{Key: key, Root: column.NewRoot()}
	for _, c := range columns {
		s.Root.Children = append(s.Root.Children, &column.Field{ID: c.ID, Name: c.Name})
		s.HasIDs = s.HasIDs || c.ID != column.NoID
	}
	return s
}
