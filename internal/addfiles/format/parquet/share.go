package parquet

import (
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// sharedColumns lets schemas that differ in a few columns hold the others only once.
type sharedColumns struct {
	mu    sync.Mutex
	first map[columnKey]*column.Field
}

type columnKey struct {
	name  string
	index int
}

// share replaces the primitive top-level columns of a finished schema with equal ones of earlier schemas.
func (c *sharedColumns) share(s *schema) {
	replacements := c.replace(s.Root.Children)
	redirect := func(path column.Path) {
		if len(path) > 0 && replacements[path[0]] != nil {
			path[0] = replacements[path[0]]
		}
	}
	for _, leaf := range s.Leaves {
		redirect(leaf.Path)
	}
	for _, trait := range s.Traits {
		redirect(trait.Path)
	}
	for _, unfit := range s.Unfit {
		redirect(unfit.Path)
	}
	redirect(s.NeedsV3)
}

func (c *sharedColumns) replace(columns []*column.Field) map[*column.Field]*column.Field {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.first == nil {
		c.first = map[columnKey]*column.Field{}
	}
	replacements := map[*column.Field]*column.Field{}
	for i, f := range columns {
		key := columnKey{f.Name, f.Index}
		switch known := c.first[key]; {
		case f.Type.Nested():
		case known == nil:
			c.first[key] = f
		case known.ID == f.ID && known.Type == f.Type && known.Required == f.Required:
			columns[i], replacements[f] = known, known
		}
	}
	return replacements
}
