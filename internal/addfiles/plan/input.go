package plan

import (
	"encoding/binary"

	"github.com/apache/iceberg-go/table"
	"github.com/zeebo/xxh3"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// Options are the arguments that may differ from table to table.
type Options struct {
	Evolution evolve.Options
	// SkipIncompatible sends the files of an incompatible schema to the error rows instead of refusing the table.
	SkipIncompatible      bool
	AcceptUnchecked       bool
	AcceptPossiblyRetired bool
	HivePartitioning      bool
	FolderColumnTypes     map[string]column.Type

	// PartitionFields is nil to partition a new table by its folders, and empty for no partitions.
	PartitionFields []entry.Term
	SortFields      []entry.SortTerm
	Properties      map[string]string
	// FormatVersion is 0 if the user did not choose one.
	FormatVersion int
}

// Standing is how a routed file relates to its table.
type Standing uint8

// The standings.
const (
	New Standing = iota
	Registered
	// Drifted files are registered, but are gone or changed. Their Problem says which.
	Drifted
	// Alias files are in the table in another way: as a link to a file that it has or gets, or as a delete file.
	Alias
)

// File is a file routed to the table. For a registered one, only Rows is set of its footer.
type File struct {
	Path string
	// ETag tells one version of an object from another, where the store has such a thing.
	ETag string
	Size int64
	// ModTime is in Unix nanoseconds.
	ModTime int64
	format.Facts
	// Stats is the caller's handle on the file's statistics.
	Stats uint64
	// HiveFrom is the offset in Path from which key=value folders count.
	HiveFrom int32
	Standing Standing
	// Reborn is set if the table once had a file of this path and another size.
	Reborn bool
}

// Version is a hash that changes when the file's content does.
func (f *File) Version() uint64 {
	if f.ETag != "" {
		return xxh3.HashStringSeed(f.ETag, uint64(f.Size))
	}
	return xxh3.HashSeed(binary.LittleEndian.AppendUint64(make([]byte, 0, 8), uint64(f.ModTime)), uint64(f.Size))
}

// StatsReader decodes the statistics of a Parquet file. They are valid until its next call.
type StatsReader func(*File) (*format.Stats, error)

// Input is all that a plan depends on.
type Input struct {
	Table   string
	Options Options
	// Metadata is nil if the table does not exist.
	Metadata table.Metadata
	// NamespaceMissing and CreateNamespace matter only then.
	NamespaceMissing, CreateNamespace bool
	// HoldsStrangers is set if the table has files from outside both this lake and its own location.
	HoldsStrangers bool
	// Obstacle refuses the table whatever its files are like.
	Obstacle *finding.Finding
	// Files are ordered by path. Make does not change them.
	Files []*File
	Stats StatsReader
}
