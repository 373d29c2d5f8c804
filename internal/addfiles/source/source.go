package source

import (
	"context"
	"iter"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Source is a lake, or whatever else knows the files of some tables.
type Source interface {
	// Tables yields each table as soon as its files are known, and last the Leftovers. It yields a table
	// again if it learns more about it, and the later value then counts. An error ends the sequence, and
	// means that the source cannot be used at all; its text is safe to show.
	Tables(ctx context.Context, selection Selection) iter.Seq2[Table, error]
	// Trace accounts for paths that an Iceberg table has stored, and that the source's list lacks letter for letter.
	Trace(ctx context.Context, space *spill.Space, query Query) (Traces, error)
	// Probe asks storage itself about stored paths of any spelling, whoever gave them, and returns those that it does not show.
	Probe(ctx context.Context, space *spill.Space, stored spill.Run[Stored]) (spill.Run[Absence], error)
}

// Selection is what to ask a source for. The zero Selection is everything, as it is now.
type Selection struct {
	AsOf Cutoff
	// Only, if set, names the tables, each with a folder that holds all its files. Each of them is yielded, files or not.
	Only map[string]string
	// Pinned has the Edition.Version to read of some tables, whatever AsOf says.
	Pinned map[string]string
	// Remembered tables are yielded even if the source has no file for them, unless Only leaves them out.
	Remembered []string
	// Shard leaves out the tables of other shards, and their share of the Leftovers.
	Shard Shard
}

// Wants reports whether a table is selected.
func (s Selection) Wants(table string) bool {
	_, named := s.Only[table]
	return (named || s.Only == nil) && s.Shard.Has(table)
}

// Cutoff leaves what was modified after its second for a later run. The zero Cutoff leaves nothing.
type Cutoff struct{ time.Time }

// Excludes takes a modification time in Unix nanoseconds.
func (c Cutoff) Excludes(modTime int64) bool {
	return !c.IsZero() && time.Unix(0, modTime).Unix() > c.Unix()
}

// Earlier returns the stricter of two cut-offs.
func (c Cutoff) Earlier(other Cutoff) Cutoff {
	if c.IsZero() || !other.IsZero() && other.Before(c.Time) {
		return other
	}
	return c
}

// Table is what a source knows about one table.
type Table struct {
	// Name is the table's full name. It is "" in the value that carries the Leftovers.
	Name string
	// Files has each path once. It includes files that are newer than the cut-off.
	Files spill.Run[File]
	// Complete is set if Files lacks nothing. Only then may a file's absence mean that it is gone.
	Complete bool
	// Folder, if set, is the only part of the lake that was looked at.
	Folder string
	// Origin is set if a log or a metastore gives the files. They still belong to it, and the table counts even without any.
	Origin *Origin
	// Refusal keeps every file out of the table.
	Refusal *finding.Finding
	// Err is set, and Files empty, if the list could not be kept.
	Err error

	Leftovers Leftovers
}

// Origin is the table of another format that gives a table its files.
type Origin struct {
	// Name is for messages, as in "the Delta table s3://lake/orders/" or "the Hive table sales.orders".
	Name string
	// Root is its folder, with a final slash, or "" if it has none.
	Root string
	// Route is the path from which the router made the table's name, if that is not the path of each file.
	Route string
	// Declared is nil if it has no schema of its own, or that could not be read.
	Declared *Declaration
	Edition  Edition
	// Claims, if set, takes the router's place in saying that the table would have a path, were there such a file. It must be pure.
	// Covers is set with it, and says so of an excluded path too.
	Claims, Covers func(path string) bool
	// PartitionOf, if set, gives the partition of a path that it claims. It must be pure.
	PartitionOf func(path string) Partition
	// Skipped counts its files that have no rows, or are excluded.
	Skipped  int
	Warnings finding.Warnings
}

// Declared is nil unless the table's origin has a schema.
func (t Table) Declared() *Declaration {
	if t.Origin == nil {
		return nil
	}
	return t.Origin.Declared
}

// Route is a path from which the router made the table's name, or "" if there is none.
func (t Table) Route() (string, error) {
	if t.Origin != nil && t.Origin.Route != "" {
		return t.Origin.Route, nil
	}
	if t.Files.Len() == 0 {
		return "", nil
	}
	first, err := t.Files.At(0)
	return first.Path, err
}

// Edition is zero unless a log gives the table's files.
func (t Table) Edition() Edition {
	if t.Origin == nil {
		return Edition{}
	}
	return t.Origin.Edition
}

// Leftovers is what a source found that belongs to no table.
type Leftovers struct {
	// Unrouted are the error rows of the paths that go to no table, and Newest is the latest modification time among them.
	Unrouted spill.Run[finding.Row]
	Newest   int64
	// Misnamed counts those paths by the folder whose name no table can have.
	Misnamed map[string]int
	// Skipped counts the paths that are no data, and Late those unrouted ones that the cut-off excludes.
	Skipped, Late int
	Warnings      finding.Warnings
	// Elsewhere has the tables that were left to other shards, each with what Table.Route might give for it.
	Elsewhere map[string]string
}
