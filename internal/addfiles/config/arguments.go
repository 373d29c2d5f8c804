package config

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// The keywords of the arguments.
const (
	AddColumns   = "add_columns"
	RelaxColumns = "relax_columns"
	PromoteTypes = "promote_types"

	RefuseTable = "refuse_table"
	SkipFiles   = "skip_files"

	Reject = "reject"
	Accept = "accept"
)

// Arguments are those of a registration.
type Arguments struct {
	PathPattern      *string            `tfsdk:"path_pattern"`
	Table            string             `tfsdk:"table"`
	AsOf             *string            `tfsdk:"as_of"        json:"-"`
	Files            []string           `tfsdk:"files"`
	FilesFrom        *string            `tfsdk:"files_from"   json:",omitzero"`
	Exclude          []string           `tfsdk:"exclude"`
	RemoveFiles      []string           `tfsdk:"remove_files" json:",omitzero"`
	CreateNamespaces *bool              `tfsdk:"create_namespaces"`
	Overrides        map[string]Options `tfsdk:"overrides"`
	ErrorsFile       *string            `tfsdk:"errors_file"`
	ReportFile       *string            `tfsdk:"report_file" json:",omitzero"`
	Engines          []string           `tfsdk:"engines" json:",omitzero"`

	NormalizeTableNames *bool `tfsdk:"normalize_table_names" json:",omitzero"`

	TableLogs []string   `tfsdk:"table_logs" json:",omitzero"`
	Metastore *Metastore `tfsdk:"metastore"  json:",omitzero"`

	Shard *Shard `tfsdk:"shard" json:",omitzero"`

	Options
}

// Options are the arguments that overrides can change.
type Options struct {
	SchemaEvolution       []string          `tfsdk:"schema_evolution"`
	RequiredColumns       []string          `tfsdk:"required_columns"`
	OnIncompatibleSchema  *string           `tfsdk:"on_incompatible_schema"`
	OnUncheckedFile       *string           `tfsdk:"on_unchecked_file"`
	OnPossiblyRetiredFile *string           `tfsdk:"on_possibly_retired_file"`
	HivePartitioning      *bool             `tfsdk:"hive_partitioning"`
	PartitionColumnTypes  map[string]string `tfsdk:"partition_column_types"`
	PartitionFields       []string          `tfsdk:"partition_fields"`
	SortFields            []string          `tfsdk:"sort_fields"`
	TableProperties       map[string]string `tfsdk:"table_properties"`
	FormatVersion         *int              `tfsdk:"format_version"`

	Mode                  *string `tfsdk:"mode"                    json:",omitzero"`
	MaxShrinkPercent      *int    `tfsdk:"max_shrink_percent"      json:",omitzero"`
	OnPossibleReplacement *string `tfsdk:"on_possible_replacement" json:",omitzero"`
	ExpireSnapshotsAfter  *string `tfsdk:"expire_snapshots_after"  json:",omitzero"`

	ReadData            *string  `tfsdk:"read_data"             json:",omitzero"`
	RepairMetrics       *bool    `tfsdk:"repair_metrics"        json:",omitzero"`
	NullPartitionValues []string `tfsdk:"null_partition_values" json:",omitzero"`
	TableLocation       *string  `tfsdk:"table_location"        json:",omitzero"`

	ColumnAliases map[string][]string `tfsdk:"column_aliases" json:",omitzero"`
	CaseSensitive *bool               `tfsdk:"case_sensitive" json:",omitzero"`
	IgnoreColumns []string            `tfsdk:"ignore_columns" json:",omitzero"`

	Formats []string `tfsdk:"formats" json:",omitzero"`

	ColumnTypes  map[string]string `tfsdk:"column_types" json:",omitzero"`
	ConvertFiles *bool             `tfsdk:"convert_files" json:",omitzero"`

	SourceTimeZone *string `tfsdk:"source_time_zone" json:",omitzero"`
}

// Hash identifies all that a scan depends on except as_of, which state does not hold.
// Saved scans hold it, so an argument that is unset must not change it: tag a new one with omitzero.
func (a *Arguments) Hash() string {
	encoded, _ := json.Marshal(a) // Strings, numbers and their collections always encode.
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])
}
