package plan

import (
	"time"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/verify"
)

// The format versions that this release writes.
const (
	MaxFormatVersion     = 3
	DefaultFormatVersion = 2
)

// Options are the arguments that may differ from table to table.
type Options struct {
	Mode follow.Mode
	// MaxShrinkPercent is the share of its rows that the table may lose in one commit, net of what it gains.
	MaxShrinkPercent          int
	AcceptPossibleReplacement bool
	// ExpireAfter is the age at which snapshots expire, or 0 for never.
	ExpireAfter time.Duration

	// Engines is the same for all tables.
	Engines engines.Set

	// Router is the same for all tables too. Its placeholders may be partition fields.
	Router *route.Router

	Evolution evolve.Options
	Naming    evolve.Naming
	// Formats are checked beside Parquet.
	Formats      []format.Kind
	ConvertFiles bool
	// SkipIncompatible sends the files of an incompatible schema to the error rows instead of refusing the table.
	SkipIncompatible      bool
	AcceptUnchecked       bool
	AcceptPossiblyRetired bool
	HivePartitioning      bool
	FolderColumnTypes     map[string]column.Type
	// NullPartitionValues are the values of folders that mean null, beside Hive's own.
	NullPartitionValues []string
	ReadData            inspect.ReadData
	// RepairMetrics has the harmful metrics of registered files put right.
	RepairMetrics bool

	// PartitionFields is nil to partition a new table by its folders, and empty for no partitions.
	PartitionFields []entry.Term
	SortFields      []entry.SortTerm
	Properties      map[string]string
	// Location is nil to leave a new table's location to the catalog.
	Location *route.Place
	// Origin is set by From. followsPartitioning is set if that gave PartitionFields.
	Origin              *source.Origin
	followsPartitioning bool
	// SourceZone is that of times which the source states without one, or nil.
	SourceZone *time.Location
	// FormatVersion is 0 if the user did not choose one.
	FormatVersion int
}

// Input is all that a plan depends on.
type Input struct {
	Table   string
	Options Options
	// Metadata is nil if the table does not exist.
	Metadata table.Metadata
	Site     Site
	// CreateNamespace matters only if the table's namespace is missing.
	CreateNamespace bool
	// Refusal refuses the table whatever its files are like.
	Refusal *finding.Finding

	// Files are those of Follow's diff, with their facts.
	Files  spill.Run[inspect.File]
	Follow follow.Decision
	// OmitsErrors is set if Files lacks some that an earlier plan has rejected.
	OmitsErrors bool
	// LearntKeys, if set, gives the FolderKeys of an earlier plan of a table. None are then learnt.
	LearntKeys func(table string) []string
	// Repairs are those of the entries that stay.
	Repairs verify.Repairs
	// HidesBranches is set if the catalog has branches that we cannot see.
	HidesBranches bool
	// Clock is the time by which snapshots are due to expire.
	Clock time.Time
	// Now tells which files are dated in the future. It bears on the watermark alone.
	Now time.Time
}
