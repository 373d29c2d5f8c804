package source

import (
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Query asks a source about the paths that a table has stored and that Table.Files lacks.
type Query struct {
	Table Table
	// Stored has each path once.
	Stored spill.Run[Stored]
	// LookAgain is set if the table was committed to so lately that it may have files which arrived after they were listed.
	LookAgain bool
}

// Stored is a file as a table's manifests name it.
type Stored struct {
	Path string
	Size int64
	Live bool
}

// Key implements spill.Record.
func (s *Stored) Key() string { return s.Path }

// Transcode implements spill.Record.
func (s *Stored) Transcode(c *spill.Coder) {
	spill.Text(c, &s.Path)
	c.Int(&s.Size)
	c.Bool(&s.Live)
}

// Traces answer a Query.
type Traces struct {
	// Files has one record for each stored path.
	Files spill.Run[Trace]
	// Refusal is set if a stored path could mean several files.
	Refusal *finding.Finding
}

// Whereabouts is what became of a stored path.
type Whereabouts uint8

// The whereabouts.
const (
	// Elsewhere is a path that this source would not give to this table.
	Elsewhere Whereabouts = iota
	// Listed is another spelling of a listed file, or a link to or from it.
	Listed
	// Arrived is a file that came after the list was made.
	Arrived
	// Absent is a path that the source would give to this table, and did not find.
	Absent
)

// Trace accounts for one stored path.
type Trace struct {
	Stored      Stored
	Whereabouts Whereabouts
	// File has the path as the source spells it. Its partition is set if the file is Arrived or Absent, and its version if Arrived.
	File File
}

// Key implements spill.Record.
func (t *Trace) Key() string { return t.Stored.Path }

// Transcode implements spill.Record.
func (t *Trace) Transcode(c *spill.Coder) {
	t.Stored.Transcode(c)
	spill.Byte(c, &t.Whereabouts)
	t.File.Transcode(c)
}
