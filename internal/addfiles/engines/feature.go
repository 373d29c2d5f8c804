package engines

import "slices"

// Feature is something about a column's type or name with which some engine has trouble.
type Feature uint8

// The features.
const (
	NoFeature Feature = iota
	UnsignedInteger
	TimeOfDay
	MillisecondTime
	NanosecondTimestamp
	NullType
	BSON
	VariableLengthDecimal
	Variant
	Spatial
	Enum
	ReservedName
	UUID
	MillisecondTimestamp
	TwoLevelList
)

var features = [...]trouble{
	UnsignedInteger: {effects{spark: fails},
		"an unsigned integer, which is outside the Iceberg spec: Spark fails on it"},
	TimeOfDay: {effects{spark: fails},
		"a time of day: Spark cannot load a table that has one"},
	MillisecondTime: {effects{spark: fails, pyIceberg: fails},
		"a time of day in milliseconds: PyIceberg fails on it, and Spark cannot load a table that has any time of day"},
	NanosecondTimestamp: {effects{spark: fails},
		"a timestamp in nanoseconds: Spark cannot load a table that has one"},
	NullType: {effects{spark: fails},
		"of Parquet's null type: " + rowReaderOnly},
	BSON: {effects{spark: fails},
		"BSON: " + rowReaderOnly},
	VariableLengthDecimal: {effects{spark: fails},
		"a decimal stored as bytes of varying length: " + rowReaderOnly},
	Variant: {effects{spark: fails, pyIceberg: fails},
		"a variant: PyIceberg cannot load a table that has one, and " + rowReaderOnly},
	Spatial: {effects{pyIceberg: fails},
		"of a spatial type: PyIceberg may not load a table that has one"},
	Enum: {effects{pyIceberg: fails},
		"an ENUM: PyIceberg fails on a filter for it"},
	ReservedName: {effects{spark: fails},
		"named like one of Iceberg's metadata columns: Spark fails on a query that selects it, until it is renamed"},
	UUID: {effects{spark: missesRows},
		"a UUID: Spark compares these as signed numbers, and can miss rows when it filters on one, in its own files too"},
	MillisecondTimestamp: {effects{spark: misreads},
		"a timestamp in milliseconds, which Spark reads as January 1970 and misses under a filter; write it in microseconds"},
	TwoLevelList: {effects{spark: misreads},
		"a two-level list, on which Spark fails or joins the lists of several rows; write it with three levels, as pyarrow does"},
}

// String completes the sentence "column x is ...".
func (f Feature) String() string { return features[f].text }

// IsMisread reports whether some engine gives wrong values for such a column, without an error.
func (f Feature) IsMisread() bool {
	for _, e := range features[f].effects {
		if e == misreads {
			return true
		}
	}
	return false
}

var metadataColumns = []string{"_file", "_pos", "_deleted", "_spec_id", "_partition", "_row_id", "_last_updated_sequence_number"}

// IsReserved reports whether a top-level column of this name has the feature ReservedName.
func IsReserved(name string) bool { return slices.Contains(metadataColumns, name) }
