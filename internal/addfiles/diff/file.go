package diff

import (
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// FileState is how a file of the source relates to its table.
type FileState uint8

// The states.
const (
	// New is a file that the table does not know.
	New FileState = iota
	// Unchanged is a live file against which nothing speaks. The source may have been unable to look at it.
	Unchanged
	// Changed is a live file that has another size than its entry.
	Changed
	// Gone is a live file that the source is known not to have any more.
	Gone
	// Retired is a file that the table had, until it was compacted, overwritten or deleted.
	Retired
	// Duplicate is in the table in another way: as a link to a file that it has or gets, or as a delete file.
	Duplicate
)

func (s FileState) String() string {
	return [...]string{"new", "unchanged", "changed", "gone", "retired", "duplicate"}[s]
}

// File is a file of the source, with its state.
type File struct {
	source.File
	State FileState
	// RegisteredSize and RegisteredRows are those of the table's entry for the file, if it has one.
	RegisteredSize, RegisteredRows int64
	// PathReused is set for a new file if the table once had one of this path and another size.
	PathReused bool
}

// Transcode implements spill.Record.
func (f *File) Transcode(c *spill.Coder) {
	f.File.Transcode(c)
	spill.Byte(c, &f.State)
	c.Int(&f.RegisteredSize)
	c.Int(&f.RegisteredRows)
	c.Bool(&f.PathReused)
}
