package finding

import (
	"slices"
	"strings"
)

// Code names the cause of an error row. Codes are part of the public interface:
// one may be added, but none is ever renamed.
type Code string

// The codes, in the order in which a file is tested for them.
const (
	UnmatchedPath          Code = "unmatched_path"
	BadTableName           Code = "bad_table_name"
	BadPath                Code = "bad_path"
	NotAPartition          Code = "not_a_partition"
	FileChanged            Code = "file_changed"
	FileMissing            Code = "file_missing"
	PossiblyRetired        Code = "possibly_retired"
	PossibleReplacement    Code = "possible_replacement"
	FileCompacted          Code = "file_compacted"
	PathMarkedDeleted      Code = "path_marked_deleted"
	ForeignTable           Code = "foreign_table"
	UnknownFormat          Code = "unknown_format"
	FileNotFound           Code = "file_not_found"
	AccessDenied           Code = "access_denied"
	ReadFailed             Code = "read_failed"
	CorruptFile            Code = "corrupt_file"
	EncryptedFile          Code = "encrypted_file"
	UnsupportedType        Code = "unsupported_type"
	UnsignedOverflow       Code = "unsigned_overflow"
	PinViolated            Code = "pin_violated"
	UncheckedFormat        Code = "unchecked_format"
	UnprovenColumn         Code = "unproven_column"
	MisreadColumn          Code = "misread_column"
	LossyCast              Code = "lossy_cast"
	FieldIDConflict        Code = "field_id_conflict"
	SchemaIncompatible     Code = "schema_incompatible"
	PartitionFolderInvalid Code = "partition_folder_invalid"
	PartitionMismatch      Code = "partition_mismatch"
	PartitionSpans         Code = "partition_spans"
	PartitionUnknown       Code = "partition_unknown"
	TableMissing           Code = "table_missing"
	IDsMismatch            Code = "ids_mismatch"
	TableRefused           Code = "table_refused"
	CommitFailed           Code = "commit_failed"
	CommitUnknown          Code = "commit_unknown"
)

// Entry is all that the provider and its manual say about a code. Backticks and links in it are Markdown's.
type Entry struct {
	Code Code
	// Section is the heading of the manual that starts with this entry, or "".
	Section string
	// Topic is the cause in a few words, Meaning the whole of it, and Remedy what to do about any finding with the code.
	Topic, Meaning, Remedy string
}

// Codes lists them in the order in which a file is tested for them.
func Codes() []Code {
	codes := make([]Code, len(Entries))
	for i, e := range Entries {
		codes[i] = e.Code
	}
	return codes
}

func (c Code) entry() Entry {
	if at := slices.IndexFunc(Entries, func(e Entry) bool { return e.Code == c }); at >= 0 {
		return Entries[at]
	}
	return Entry{}
}

// Topic is the cause of any finding with this code, in a few words.
func (c Code) Topic() string { return c.entry().Topic }

// Remedy says what to do about any finding with this code.
func (c Code) Remedy() string { return WithoutMarkup(c.entry().Remedy) }

// WithoutMarkup is a sentence of the manual as a message has it.
func WithoutMarkup(text string) string { return strings.ReplaceAll(text, "`", "") }
