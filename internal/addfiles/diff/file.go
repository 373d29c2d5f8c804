package diff

import (
	"cmp"
	"strconv"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// FileState is how a file of the source relates to its table.
type FileState uint8

// The states.
const (
	// New is a file that the table does not know, or that we took out of it.
	New FileState = iota
	// Unchanged is a live file against which nothing speaks. The source may have been unable to look at it.
	Unchanged
	// Changed is a live file that has another size, vector or partition than its entry, or whose Problem says what else differs.
	Changed
	// Gone is a live file that the source is known not to have any more.
	Gone
	// Retired is a file that the table had, until it was compacted, overwritten or deleted.
	Retired
	// Duplicate is in the table in another way: as a link to a file that it has or gets, or as a delete file.
	Duplicate
	// Late is a new file that the cut-off leaves for a later run, and Unadmitted one that this run is not about.
	Late
	Unadmitted
	// Rejected is a file that a later stage keeps out before it is read. Its Problem says why.
	Rejected
)

func (s FileState) String() string {
	return [...]string{"new", "unchanged", "changed", "gone", "retired", "duplicate", "late", "unadmitted", "rejected"}[s]
}

// File is a file of the source, with its state.
type File struct {
	source.File
	State FileState
	// RegisteredSize and RegisteredRows are those of the table's entry for the file, if it has one.
	RegisteredSize, RegisteredRows int64
	// IsCopied is set if that entry is of a copy.
	IsCopied bool
	// IsMoved is set if the source has put the file into another partition than that entry's.
	IsMoved bool
	// PathReused is set for a new file if the table once had one of this path and another size.
	PathReused bool
	// Cleared is set for a new file if it is known that the table will have its rows only once.
	Cleared bool
	// Tag is set for an unchanged file if the history has one entry for it and no more. It spares looking that up again.
	Tag history.Tag
}

// Transcode implements spill.Record.
func (f *File) Transcode(c *spill.Coder) {
	f.File.Transcode(c)
	spill.Byte(c, &f.State)
	c.Int(&f.RegisteredSize)
	c.Int(&f.RegisteredRows)
	c.Bool(&f.IsCopied)
	c.Bool(&f.IsMoved)
	c.Bool(&f.PathReused)
	c.Bool(&f.Cleared)
	f.Tag.Transcode(c)
}

// Entry is an entry of the history, under the path that the source would give its file.
type Entry struct {
	history.File
	// As is that path, if the table has stored another and the difference is more than file://.
	As string
}

// Key implements spill.Record.
func (e *Entry) Key() string { return cmp.Or(e.As, e.File.Key()) }

// ID tells an entry from a later one for the same file. That of a copied file is the same whichever of its parts are left.
func (e *Entry) ID() string {
	path := e.Path
	if e.IsCopied() {
		path = e.Copy().Conversion()
	}
	return path + "\x00" + strconv.FormatInt(e.AddedBy, 10)
}

// Transcode implements spill.Record.
func (e *Entry) Transcode(c *spill.Coder) {
	e.File.Transcode(c)
	spill.Text(c, &e.As)
}
