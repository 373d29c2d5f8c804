package plan

import (
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Removal is one live entry of a data file, to be taken out of the table.
type Removal struct {
	// File has the path as the table has stored it.
	history.File
	// Unmarked is set if the entry is to be left out without a DELETED entry in its place. That is for a path which
	// the same commit adds again, in a table whose expiry may delete files: Java's would delete the live one.
	Unmarked bool
}

// Transcode implements spill.Record.
func (r *Removal) Transcode(c *spill.Coder) {
	r.File.Transcode(c)
	c.Bool(&r.Unmarked)
}
