package finding

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// WarningCode names the cause of a warning. Like a Code, it is never renamed.
type WarningCode string

// The warnings about a registration as a whole.
const (
	NothingMatched WarningCode = "nothing_matched"
	UnusedOverride WarningCode = "unused_override"
	EmptyOverride  WarningCode = "empty_override"
	ExcludeMisses  WarningCode = "exclude_misses"
	FilesWait      WarningCode = "files_wait"
	LogUnchecked   WarningCode = "log_unchecked"
	FilesOutside   WarningCode = "files_outside_table"
	UnsafeCatalog  WarningCode = "unsafe_catalog"
	TablesSkipped  WarningCode = "tables_skipped"
	SourceGone     WarningCode = "source_table_gone"
	// Uncoded stands for the code that an earlier release did not save.
	Uncoded WarningCode = "uncoded"
)

// The warnings about one table.
const (
	AddedOnTrust     WarningCode = "added_on_trust"
	EngineLimit      WarningCode = "engine_limit"
	EngineUntested   WarningCode = "engine_untested"
	ColumnRevived    WarningCode = "column_revived"
	ColumnRetired    WarningCode = "column_retired"
	ColumnUndeclared WarningCode = "column_undeclared"
	FolderKeyUnused  WarningCode = "folder_key_unused"
	OptionIgnored    WarningCode = "option_ignored"
	BadConfiguration WarningCode = "bad_configuration"
	FileArchived     WarningCode = "file_archived"
	FileStays        WarningCode = "file_stays"
	FileUnverified   WarningCode = "file_unverified"
	ChangeWaits      WarningCode = "change_waits"
	DeletesDropped   WarningCode = "deletes_dropped"
	ExpiryHazard     WarningCode = "expiry_deletes_files"
	LocalLocation    WarningCode = "local_location"
	LocationUnusable WarningCode = "location_unusable"
	CatalogReadOnly  WarningCode = "catalog_read_only"
	NameRejected     WarningCode = "name_rejected"
	OrphanHazard     WarningCode = "orphan_clean_up_deletes_files"
	EngineFiles      WarningCode = "engine_files_skipped"
	SubfoldersLeft   WarningCode = "subfolders_left_out"
	ExpirySkipped    WarningCode = "expiry_skipped"
)

// The warnings about what engines have made of a table.
const (
	NameReused        WarningCode = "name_reused"
	KeysUnchecked     WarningCode = "keys_unchecked"
	DeletesNotApplied WarningCode = "deletes_not_applied"
	DefaultsDiffer    WarningCode = "defaults_differ"
)

// The warnings about columns.
const (
	LikelyRename  WarningCode = "likely_rename"
	StrayFile     WarningCode = "stray_file"
	ColumnUntyped WarningCode = "column_untyped"
	CharUnpadded  WarningCode = "char_not_padded"
	ColumnUnited  WarningCode = "column_united"
)

// The warnings about key=value folders.
const (
	NullFolderIsText     WarningCode = "null_folder_is_text"
	FolderValuesMerge    WarningCode = "folder_values_merge"
	FolderKeyAbove       WarningCode = "folder_key_above"
	FolderTypesMixed     WarningCode = "folder_types_mixed"
	PlaceholderOverruled WarningCode = "placeholder_overruled"
)

// The notes, which say what a plan does not know or cannot prevent. A table that has only those is ready.
const (
	MaintenanceHazard WarningCode = "maintenance_deletes_files"
	ValuesUnchecked   WarningCode = "values_unchecked"
)

// Warning is something that a user should know, and that keeps no file out of its table.
type Warning struct {
	Code WarningCode `json:"code"`
	Text string      `json:"text"`
	Advice
}

// Warn formats a warning.
func Warn(code WarningCode, format string, args ...any) Warning {
	return Warning{Code: code, Text: Plain(fmt.Sprintf(format, args...))}
}

// CuredIf returns the warning with a cure. condition is as Advice.If.
func (w Warning) CuredIf(condition string, cure Cure) Warning {
	w.Cure, w.If = cure, condition
	return w
}

// Summary is the topic of the warning.
func (w Warning) Summary() string { return cmp.Or(w.Topic, WarningTopics[w.Code]) }

// UnmarshalJSON also reads the bare text that version 1 of a saved scan has.
func (w *Warning) UnmarshalJSON(encoded []byte) error {
	if json.Unmarshal(encoded, &w.Text) == nil {
		w.Code = Uncoded
		return nil
	}
	type fields Warning
	return json.Unmarshal(encoded, (*fields)(w))
}

// Warnings are in the order in which they came up.
type Warnings []Warning

// With returns the warnings followed by those of more that they lack.
func (all Warnings) With(more ...Warning) Warnings {
	all = slices.Clip(all)
	for _, w := range more {
		if !slices.ContainsFunc(all, func(known Warning) bool { return known.Text == w.Text }) {
			all = append(all, w)
		}
	}
	return all
}
