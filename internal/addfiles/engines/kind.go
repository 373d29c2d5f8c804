package engines

import (
	"slices"
	"strconv"
	"strings"
)

// Kind is the id in matrix.toml of a kind of column or file with which some engine has trouble.
type Kind string

// The kinds that a file's schema shows.
const (
	MillisecondTimestamp    Kind = "timestamp_millis"
	MillisecondTimestampUTC Kind = "timestamp_millis_utc"
	NanosecondTimestamp     Kind = "timestamp_nanos"
	NanosecondTimestampUTC  Kind = "timestamp_nanos_utc"
	Int96                   Kind = "int96"
	MayBeFarInt96           Kind = "int96_far_suspect"
	TimeOfDay               Kind = "time"
	MillisecondTime         Kind = "time_millis"
	UnsignedInteger         Kind = "unsigned"
	VariableLengthDecimal   Kind = "decimal_bytes"
	UUID                    Kind = "uuid"
	JSON                    Kind = "json"
	Enum                    Kind = "enum"
	BSON                    Kind = "bson"
	NullType                Kind = "null_type"
	Variant                 Kind = "variant"
	Spatial                 Kind = "spatial"
	TwoLevelList            Kind = "list_two_level"
	HiveList                Kind = "list_hive"
	HiveMap                 Kind = "map_hive"
	OptionalMapKeys         Kind = "map_optional_keys"
	ReservedName            Kind = "reserved_name"
	SmallInteger            Kind = "small_int_as_long"
)

// The kinds that the rest of a footer shows.
const (
	LargeUnsigned        Kind = "unsigned_32_large"
	SignedDecimalBounds  Kind = "decimal_signed_bounds"
	RunLengthBooleans    Kind = "boolean_rle"
	DeltaByteArray       Kind = "delta_byte_array"
	DeltaLengthByteArray Kind = "delta_length_byte_array"
	ByteStreamSplit      Kind = "byte_stream_split"
	BinaryBloomFilter    Kind = "binary_bloom_filter"
	RareCodec            Kind = "codec_rare"
	NarrowBloomFilter    Kind = "narrow_bloom_filter"
	LongBinary           Kind = "binary_long"
	CountedNaN           Kind = "nan_counted"
	// OldLZ4 is the codec that Hadoop frames in one way and parquet-cpp 1.x did in another.
	OldLZ4 Kind = "codec_old_lz4"
)

// The kinds that a writer's faults and notes make. Those that are only suspected, the values can prove or rule out.
const (
	WrongBounds      Kind = "bounds_wrong"
	SuspectBounds    Kind = "bounds_suspect"
	WrongNullCount   Kind = "null_count_wrong"
	SuspectNullCount Kind = "null_count_suspect"
	Julian           Kind = "julian"
	SuspectJulian    Kind = "julian_suspect"
	FarInt96         Kind = "int96_far"
	ArrowZone        Kind = "arrow_zone"
	ArrowDuration    Kind = "arrow_duration"
	ArrowType        Kind = "arrow_type"
	// ArrowDictionary counts only where another file of the table may not be of it.
	ArrowDictionary Kind = "arrow_dictionary"
)

// The kinds of columns that a file has and its table ignores.
const (
	IgnoredUnsigned Kind = "ignored_unsigned"
	IgnoredForeign  Kind = "ignored_foreign"
	IgnoredArrow    Kind = "ignored_arrow"
	IgnoredVariant  Kind = "ignored_variant"
	IgnoredHalf     Kind = "ignored_half"
	IgnoredBSON     Kind = "ignored_bson"
)

// The kinds that a file's format or place shows.
const (
	ORC                  Kind = "orc"
	Avro                 Kind = "avro"
	RequiredFolderColumn Kind = "required_folder_column"
	DoubleFolderColumn   Kind = "double_folder_column"
	ColonInName          Kind = "path_colon"
	QueryInPath          Kind = "path_query"
	BarePath             Kind = "path_bare"
)

// The kinds that show only in the table that a file goes into.
const (
	Int96InV3          Kind = "int96_v3"
	OtherName          Kind = "other_name"
	DeletionVector     Kind = "deletion_vector"
	NarrowerInFile     Kind = "narrower_in_file"
	TimeBeforeEpoch    Kind = "partition_before_1970"
	UUIDPartition      Kind = "partition_uuid"
	UUIDBucket         Kind = "partition_uuid_bucket"
	SuspectBloomFilter Kind = "narrow_bloom_filter_suspect"
)

// Cure is what the provider does to a table so that engines read a kind correctly, or less badly.
type Cure string

// The cures.
const (
	// NameMapping gives a list's element the name of its repeated group.
	NameMapping Cure = "name mapping"
	// RowReader sets VectorisationKey to false.
	RowReader Cure = "row reader"
	// RowReaderIfNew does so only in a table that is being created: in another, that would slow down its owner's queries unasked.
	RowReaderIfNew Cure = "row reader in new tables"
	// NoBounds leaves out the bounds that are not a column's very minimum and maximum. See Set.NeedsExactBounds.
	NoBounds Cure = "no bounds"
)

// VectorisationKey is the table property that chooses between Spark's two readers.
const VectorisationKey = "read.parquet.vectorization.enabled"

// IsVectorised reads that property as Java does.
func IsVectorised(properties map[string]string) bool {
	value, isSet := properties[VectorisationKey]
	return !isSet || strings.EqualFold(value, "true")
}

// Cure is "" if the kind has none.
func (k Kind) Cure() Cure { return k.row().Cure }

// IsCuredByCopy reports whether the copy that convert_files makes of a file is never of this kind.
func (k Kind) IsCuredByCopy() bool { return k.row().CuredByCopy }

// Title names the kind as the manual does.
func (k Kind) Title() string { return strings.ReplaceAll(k.row().Title, "`", "") }

// Subject says that a column or file is of this kind. The kinds that are about no single one ignore name.
func (k Kind) Subject(name string) string {
	return strings.Replace(k.row().Subject, "{}", strconv.Quote(name), 1)
}

// Remedy says what to write instead, or is "".
func (k Kind) Remedy() string { return k.row().Remedy }

// IsSuspicion reports whether a footer only gives reason to fear the kind. Then it is warned of, with its remedy, and never refused.
func (k Kind) IsSuspicion() bool { return k.row().Refused == never }

// DependsOnTable reports whether a file that shows the kind is of it only where the table's column is wider.
func (k Kind) DependsOnTable() bool { return k.row().InSomeTables }

var metadataColumns = []string{"_file", "_pos", "_deleted", "_spec_id", "_partition", "_row_id", "_last_updated_sequence_number"}

// IsReserved reports whether a top-level column of this name is of the kind ReservedName.
func IsReserved(name string) bool { return slices.Contains(metadataColumns, name) }
