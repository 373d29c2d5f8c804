package sparkschema

import (
	"regexp"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

var kinds = map[string]column.Kind{
	"boolean": column.Boolean, "byte": column.Int, "short": column.Int, "integer": column.Int, "long": column.Long,
	"float": column.Float, "double": column.Double, "string": column.String, "binary": column.Binary, "date": column.Date,
	"timestamp": column.TimestampTz, "timestamp_ltz": column.TimestampTz, "timestamp_ntz": column.Timestamp,
	"variant": column.Variant, "void": column.Unknown, "null": column.Unknown,
}

var boundedText = regexp.MustCompile(`^(var)?char\(\s*\d+\s*\)$`)

// primitive returns the Iceberg type that holds the values of one of Spark's.
func primitive(name string) (column.Type, bool) {
	switch {
	case name == "decimal":
		return column.Type{Kind: column.Decimal, Size: 10}, true // Spark's default.
	case strings.HasPrefix(name, "decimal"):
		t, err := column.ParseType(name)
		return t, err == nil
	case boundedText.MatchString(name):
		return column.Of(column.String), true
	}
	kind, known := kinds[name]
	return column.Of(kind), known
}
