package audit

import (
	"cmp"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// The codes of findings, besides those with which a source turns down a path or a table.
// They are part of the public interface: one may be added, but none is ever renamed.
const (
	SourceEmpty               finding.Code = "source_empty"
	AuditIncomplete           finding.Code = "audit_incomplete"
	TableMissing                           = finding.TableMissing
	FileNotInTable            finding.Code = "file_not_in_table"
	FileNotInSource           finding.Code = "file_not_in_source"
	FileMissing                            = finding.FileMissing
	FileDuplicated            finding.Code = "file_duplicated"
	FileChanged                            = finding.FileChanged
	FileUnreadable            finding.Code = "file_unreadable"
	RowCountMismatch          finding.Code = "row_count_mismatch"
	MetricsMismatch           finding.Code = "metrics_mismatch"
	BoundsWithoutCounts       finding.Code = "bounds_without_counts"
	MetricsUnreliable         finding.Code = "metrics_unreliable"
	FooterMisleads            finding.Code = "footer_misleads"
	PartitionMismatch                      = finding.PartitionMismatch
	PartitionUnknown                       = finding.PartitionUnknown
	PartitionSummaryMismatch  finding.Code = "partition_summary_mismatch"
	PartitionSummaryUnordered finding.Code = "partition_summary_unordered"
	NameMappingIncomplete     finding.Code = "name_mapping_incomplete"
	NameMappingMissing        finding.Code = "name_mapping_missing"
	ColumnMismapped           finding.Code = "column_mismapped"
	ColumnNotInTable          finding.Code = "column_not_in_table"
	ColumnTypeMismatch        finding.Code = "column_type_mismatch"
	TotalsMismatch            finding.Code = "totals_mismatch"
	RowsDeleted               finding.Code = "rows_deleted"
	CopyMismatch              finding.Code = "copy_mismatch"
	VectorMismatch            finding.Code = "vector_mismatch"
	SchemaMismatch            finding.Code = "schema_mismatch"
	CompactedRowsMismatch     finding.Code = "compacted_rows_mismatch"
	CompactedValuesMismatch   finding.Code = "compacted_values_mismatch"
)

const (
	registerAgain = "Take the file out with remove_files, and then register it again."
	repairMetrics = "Apply the registration once with repair_metrics = true."
	rebuild       = `If the source is right, apply with mode = "overwrite".`
)

var remedies = map[finding.Code]string{
	SourceEmpty:               "Check path_pattern, files, exclude and as_of.",
	AuditIncomplete:           "Fix the cause, and plan again.",
	TableMissing:              "Register the files, or exclude them.",
	FileNotInTable:            "Register the file, or exclude it. If it is only new, set as_of.",
	FileNotInSource:           "Make it part of the source, or take it out of the table.",
	FileDuplicated:            registerAgain,
	FileUnreadable:            "Fix the file or the access to it, or exclude it.",
	RowCountMismatch:          registerAgain,
	MetricsMismatch:           `Apply the registration once with repair_metrics = true and read_data = "always". If the file was written again, set mode = "mirror" instead.`,
	BoundsWithoutCounts:       repairMetrics,
	MetricsUnreliable:         repairMetrics + ` If you did so with read_data, set that for the audit too.`,
	FooterMisleads:            "Rewrite the file with a current writer, and register it again.",
	PartitionSummaryUnordered: repairMetrics,
	NameMappingIncomplete:     "Apply the registration: its plan shows the repair of the name mapping.",
	PartitionMismatch:         "Move or split the file so that it lies in one partition, and register it again.",
	PartitionUnknown:          `Audit with read_data = "when_needed", which checks it against the values.`,
	PartitionSummaryMismatch:  repairMetrics,
	NameMappingMissing:        "Set the table property schema.name-mapping.default.",
	ColumnMismapped:           "Correct the table property schema.name-mapping.default, or rewrite files whose field ids are wrong.",
	ColumnNotInTable:          "Add the column to the table.",
	ColumnTypeMismatch:        "Change the column, or rewrite the files to fit it.",
	TotalsMismatch:            "Register the files into a new table.",
	RowsDeleted:               rebuild,
	CopyMismatch:              "Set the table's property gc.enabled to false, take the original out with remove_files, delete its copies from storage, and register it again.",
	VectorMismatch:            registerAgain,
	SchemaMismatch:            "Apply the registration: its plan shows the change, or why it cannot be made. Drop a column that the source never had with a query engine.",
	CompactedRowsMismatch:     rebuild,
	CompactedValuesMismatch:   rebuild,
}

// Finding is one way in which a table differs from its source.
type Finding struct {
	// Table is empty for a path that routes to no table, and File for what concerns a whole table or partition.
	Table, File string
	Code        finding.Code
	// Error is the cause and the remedy.
	Error string
}

// NewFinding adds the remedy.
func NewFinding(table, file string, f *finding.Finding) Finding {
	return Finding{Table: table, File: file, Code: f.Code, Error: finding.Sentence(f.Cause) + " " + cmp.Or(remedies[f.Code], f.Code.Remedy())}
}

// Key implements spill.Record, for the findings of one table. It leaves no two in the order in which they were found.
func (f *Finding) Key() string { return f.File + "\x00" + string(f.Code) + "\x00" + f.Error }

// Transcode implements spill.Record.
func (f *Finding) Transcode(c *spill.Coder) {
	spill.Text(c, &f.Table)
	spill.Text(c, &f.File)
	spill.Text(c, &f.Code)
	spill.Text(c, &f.Error)
}
