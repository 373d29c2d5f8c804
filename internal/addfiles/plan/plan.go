package plan

import (
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/verify"
)

// Status is where a table stands once its plan is carried out.
type Status string

// The statuses.
const (
	StatusRegistered Status = "registered"
	StatusRefused    Status = "refused"
	StatusNotCreated Status = "not_created"
)

// Plan is the decision about one table.
type Plan struct {
	Table  string
	Status Status
	// Cause says why the table is refused. Reason also says what to do.
	Cause, Reason string
	// Base is the table that was planned against, or nil if it is missing.
	Base table.Metadata
	// SnapshotID is that of our last commit to it, or 0.
	SnapshotID int64

	// Shape is the table as it will be. It is set if there is anything to commit.
	Shape     *Shape
	Additions spill.Run[Addition]
	// Done are the changes that do not wait, Removals the data files among them that leave, and Changes their sum.
	Done     spill.Run[follow.Change]
	Removals spill.Run[Removal]
	Changes  Changes
	// RemovesDeleteFiles is set if all files of row deletes go. Otherwise only those go that are about one removed file alone.
	RemovesDeleteFiles bool
	// Repairs put right what manifests say of files that stay.
	Repairs verify.Repairs
	// Tag is that of the snapshot's id, and Summary has further keys for its summary.
	Tag     history.Tag
	Summary map[string]string
	// Digest identifies the additions' paths and versions, and the removals.
	Digest string
	// Watermark is the table's as it will be, less what only the commit knows.
	Watermark history.Watermark

	// AlreadyRegistered counts the files that the table has taken in, be they live or retired.
	AlreadyRegistered Volume
	Added             Volume
	// AddedBytes and AddedPartitions are the additions' size, and the number of partitions that they go to.
	AddedBytes      int64
	AddedPartitions int
	// Copied are those of the additions that go in as copies, and CopiedFor the same by reason.
	Copied    Copied
	CopiedFor map[string]Copied

	// Vectors are those of the additions that go in with a deletion vector, and the rows that those delete. Added lacks these rows.
	Vectors Volume
	// Origin names the table of another format that gives the files, or is "". Edition is the version of its log, if it has one.
	Origin  string
	Edition source.Edition
	// Now is how the table stands, and After how it will.
	Now, After Sync
	// Expires is set if old snapshots expire after the commit, and IsExpiryDue if that is worth an apply by itself.
	Expires, IsExpiryDue bool

	// Waiting are the groups whose changes wait.
	Waiting []string
	// FolderKeys are those of the folders that may be Base64, and that the files show not to be.
	FolderKeys []string

	// Doubts are what read_data lets the values of some files settle. A plan that has any is to be made again with the answers.
	Doubts spill.Run[inspect.Doubt]

	Errors spill.Run[finding.Row]
	Causes Causes
	// Notes are warnings that a table may have and still be ready.
	Warnings, Notes finding.Warnings
	// Drift says how the table differs from its source although no file is rejected or waits, or is "".
	Drift    string
	Evidence Evidence
}

// Evidence is what a verdict rests on.
type Evidence struct {
	Counts Counts
	// Schemas are those of the files that passed their own checks, in the order in which they were folded.
	Schemas []SchemaVerdict
	// Folded is the schema that they lead to, and Proposed the table made of it. Even a refused table may have them.
	Folded   *column.Field
	Proposed *Shape
	// Declared are the changes that the source's schema calls for. Those of Proposed begin with them.
	Declared []evolve.Change
	// Problems are mistakes in the options.
	Problems []string
	Options  Options
	Site     Site
	// RepairsMapping is set if the commit puts an existing table's name mapping right.
	RepairsMapping bool
	// MayCreateNamespace is set if the commit creates the namespace, should that be missing.
	MayCreateNamespace bool
}

// Counts has the number of a table's files, and of those that have no part in any schema.
type Counts struct {
	Files int
	// Unreadable files gave no schema, Unchecked ones are ORC or Avro, and Failed ones failed a check of their own.
	Unreadable, Unchecked, Failed int
	// Skipped files have no rows, or are duplicates.
	Skipped int
}

// SchemaVerdict is about the files that have one schema.
type SchemaVerdict struct {
	Schema  *format.Schema
	Files   int
	Verdict evolve.Verdict
}

// Volume is an amount of data.
type Volume struct {
	Files int64 `json:"files"`
	Rows  int64 `json:"rows"`
}

func (v *Volume) add(rows int64) { v.Files, v.Rows = v.Files+1, v.Rows+rows }

// Sync is how a table stands to its source.
type Sync struct {
	// TableRows are the rows in its live data files.
	TableRows int64 `json:"table_rows"`
	// OutOfSync says why it is not in sync, and is "" if it is.
	OutOfSync string `json:"out_of_sync,omitempty"`
}

// Changes is what a commit takes out of a table.
type Changes struct {
	// Removed leave for good.
	Removed Volume `json:"removed,omitzero"`
	// Replaced are entries whose paths are added again, and Replacing is what takes their place. That is part of Plan.Added.
	Replaced  Volume `json:"replaced,omitzero"`
	Replacing Volume `json:"replacing,omitzero"`
	// RemovedBytes is the size of Removed and Replaced.
	RemovedBytes int64 `json:"removed_bytes,omitempty"`
	// OthersRows are the rows among Removed that other writers gave.
	OthersRows int64 `json:"others_rows,omitempty"`
	// Compacted counts the files among Removed that engines compacted, or may have.
	Compacted int `json:"compacted,omitempty"`
	// DeleteFiles counts the files of row deletes that an overwrite does away with.
	DeleteFiles int `json:"delete_files,omitempty"`
}

// Shape is a table without its data.
type Shape struct {
	evolve.Table
	FormatVersion int
	Spec          entry.Spec
	// Repartitions is set if Spec is to become the default spec of an existing table.
	Repartitions bool
	SortOrder    table.SortOrder
	// Properties are those of a table to be created.
	Properties       map[string]string
	CreatesNamespace bool
	// Changes are those to an existing table's schema.
	Changes []evolve.Change
	// Settings are the properties that the provider sets unasked. Properties has them too.
	Settings []Setting
	// GroupNames are those that the name mapping gains for the elements of lists.
	GroupNames []GroupName
	// Mapped says which other names of columns it gains, and which ignored columns.
	Mapped []string
	// FolderChanges are those of them that no file's schema calls for, since they are about columns that only folders give, unite two, or follow the source.
	FolderChanges []evolve.Change
}

// Addition is one file to be added.
type Addition struct {
	inspect.File
	// Tuple has a value for each field of the partition spec.
	Tuple []column.Value
	// Binding is nil for an ORC or Avro file that is taken on trust.
	Binding *entry.Binding
	// Copy is nil for a file that goes in as it is. Otherwise Parts has at least one, whose partition is Tuple.
	Copy  *Copy
	Parts []Part
}

// Transcode implements spill.Record.
func (a *Addition) Transcode(c *spill.Coder) {
	a.File.Transcode(c)
	spill.List(c, &a.Tuple, spill.Bytes)
	spill.Shared(c, &a.Binding)
	spill.Shared(c, &a.Copy)
	spill.List(c, &a.Parts, func(c *spill.Coder, part *Part) {
		c.Int(&part.Rows)
		spill.List(c, &part.Tuple, spill.Bytes)
	})
}

// Commits reports whether carrying out the plan changes the table's files or its shape.
func (p *Plan) Commits() bool { return p.Shape != nil }

// HasWork reports whether there is anything to carry out.
func (p *Plan) HasWork() bool { return p.Commits() || p.IsExpiryDue }

// Creates reports whether carrying out the plan creates the table.
func (p *Plan) Creates() bool { return p.HasWork() && p.Base == nil }
