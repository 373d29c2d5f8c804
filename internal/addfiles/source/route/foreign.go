package route

import (
	"regexp"
	"strings"
)

// Marker is evidence that a folder belongs to a table format with a log of its own.
type Marker struct {
	// Root is that table's folder, and Name the entry in it that gave it away.
	Root, Name string
	Format     string
	// Owner is for the caller to set, if it knows the table by name.
	Owner string
}

// FormatIceberg is the Format of a marker left by an Iceberg table.
const FormatIceberg = "Iceberg"

// IcebergMetadata is the folder in which an Iceberg table keeps its log.
const IcebergMetadata = "metadata"

// LogFolders names the format that each kind of log folder stands for.
var LogFolders = map[string]string{
	"_delta_log":      "Delta Lake",
	".hoodie":         "Hudi",
	"_spark_metadata": "Spark Structured Streaming",
}

var acidFolder = regexp.MustCompile(`^(base_\d+|(delete_)?delta_\d+_\d+(_\d+)?)(_v\d+)?$`)

// FindMarker looks for a marker in a location. Hive ACID folders count only from
// the offset acidFrom on, since above it "base_2024" is just a table's name.
func FindMarker(location string, acidFrom int) (Marker, bool) {
	for start := 0; ; {
		name, rest, isFolder := strings.Cut(location[start:], "/")
		if !isFolder {
			return Marker{}, false
		}
		format := ""
		switch {
		case name == "":
		case name[0] == '_' || name[0] == '.':
			format = LogFolders[name]
		case name == IcebergMetadata:
			if !strings.Contains(rest, "/") && strings.Contains(rest, ".metadata.json") {
				format = FormatIceberg
			}
		case start >= acidFrom && (strings.HasPrefix(name, "base_") || strings.Contains(name, "delta_")) && acidFolder.MatchString(name):
			format = "Hive ACID"
		}
		if format != "" {
			return Marker{Root: location[:start], Name: name, Format: format}, true
		}
		start += len(name) + 1
	}
}
