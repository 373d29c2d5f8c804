package config

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
)

// Each parser here checks one value on its own, so that a value can be judged while others are still unknown.

var errBlank = errors.New("it is empty")

// workDir is the folder from which relative paths start.
func workDir() string { return absolute(".") }

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil && path != "" {
		return filepath.ToSlash(full)
	}
	return path
}

// ParsePattern is for path_pattern.
func ParsePattern(text string) (*route.Pattern, error) { return route.ParsePattern(text, workDir()) }

// ParseTemplate is for table.
func ParseTemplate(text string) (*route.Template, error) { return route.ParseTemplate(text) }

// ParseLocation is for table_location.
func ParseLocation(text string) (*route.Place, error) { return route.ParsePlace(text, workDir()) }

// ParseGlob is for an entry of exclude or remove_files.
func ParseGlob(text string) (*route.Glob, error) { return route.ParseGlob(text, workDir()) }

// ParseFile returns the absolute location of an entry of files.
func ParseFile(text string) (string, error) { return location.OfFile(text, workDir()) }

// ParseLocalFile is for files_from, errors_file and progress_file.
func ParseLocalFile(text string) (string, error) {
	path, err := ParseFile(text)
	if err == nil && !location.IsLocal(path) {
		err = errors.New("it must be a local path")
	}
	return path, err
}

// ParseReportFile is for report_file.
func ParseReportFile(text string) (string, error) {
	path, err := ParseLocalFile(text)
	if err == nil && !slices.Contains([]string{".md", ".html"}, strings.ToLower(filepath.Ext(path))) {
		err = errors.New("its name must end in .md or .html, which chooses the format")
	}
	return path, err
}

// ParseAsOf is for as_of.
func ParseAsOf(text string) (source.Cutoff, error) {
	at, ok := column.ParseInstant(strings.ToUpper(strings.TrimSpace(text)))
	if !ok {
		return source.Cutoff{}, errors.New("write plantimestamp(), or a time such as 2026-01-15T09:00:00Z")
	}
	return source.Cutoff{Time: at}, nil
}

// ParseColumnPath is for an entry of required_columns.
func ParseColumnPath(text string) (string, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return "", errBlank
	}
	return text, nil
}

// ParseType is for a value of partition_column_types.
func ParseType(text string) (column.Type, error) { return column.ParseType(text) }

// ParsePartitionField is for an entry of partition_fields.
func ParsePartitionField(text string) (entry.Term, error) { return entry.ParseTerm(text) }

// ParseSortField is for an entry of sort_fields.
func ParseSortField(text string) (entry.SortTerm, error) { return entry.ParseSortTerm(text) }

// ParseEvolution is for an entry of schema_evolution.
func ParseEvolution(text string) (string, error) {
	return keyword(text, AddColumns, RelaxColumns, PromoteTypes)
}

// ParseIncompatibility is for on_incompatible_schema.
func ParseIncompatibility(text string) (string, error) { return keyword(text, RefuseTable, SkipFiles) }

// ParseTrust is for on_unchecked_file, on_possibly_retired_file and on_possible_replacement.
func ParseTrust(text string) (string, error) { return keyword(text, Reject, Accept) }

// ParseMode is for mode.
func ParseMode(text string) (follow.Mode, error) {
	modes := map[string]follow.Mode{"append": follow.Append, "mirror": follow.Mirror, "overwrite": follow.Overwrite}
	word, err := keyword(text, "append", "mirror", "overwrite")
	return modes[word], err
}

// ParseEngine is for an entry of engines.
func ParseEngine(text string) (engines.Named, error) { return engines.Parse(text) }

// ParseAge is for expire_snapshots_after.
func ParseAge(text string) (time.Duration, error) {
	age, err := time.ParseDuration(strings.TrimSpace(text))
	if err != nil || age <= 0 {
		return 0, errors.New(`write a positive duration in h, m or s, such as "168h" for a week`)
	}
	return age, nil
}

func keyword(typed string, choices ...string) (string, error) {
	word := strings.ToLower(strings.TrimSpace(typed))
	if !slices.Contains(choices, word) {
		return "", fmt.Errorf("write one of %s", strings.Join(choices, ", "))
	}
	return word, nil
}

// ParsePropertyKey refuses a key of table_properties that a user cannot set.
func ParsePropertyKey(key string) (string, error) {
	switch {
	case key == table.PropertyFormatVersion:
		return "", errors.New("set the argument format_version instead")
	case key == table.DefaultNameMappingKey, strings.HasPrefix(key, history.PropertyPrefix):
		return "", errors.New("the provider maintains that property; remove it")
	case slices.Contains(table.ReservedProperties[:], key):
		return "", errors.New("that name is reserved by Iceberg; remove it")
	}
	return key, nil
}

// Range is the numbers that an argument takes.
type Range struct{ Min, Max int64 }

// The ranges of format_version, max_concurrent_reads and max_shrink_percent.
var (
	FormatVersions  = Range{1, plan.MaxFormatVersion}
	ConcurrentReads = Range{1, 4096}
	Percentages     = Range{0, 100}
)

// Check takes a number of any kind, as a configuration may have it.
func (r Range) Check(n float64) error {
	if n < float64(r.Min) || n > float64(r.Max) || n != math.Trunc(n) {
		return fmt.Errorf("write a whole number from %d to %d", r.Min, r.Max)
	}
	return nil
}

// CheckPlaceholders says if table uses one that path_pattern, which may be unset, does not
// capture. An argument that is invalid on its own is left to its parser.
func CheckPlaceholders(typedPattern *string, typedTable string) error {
	var p parser
	pattern, template := one(&p, "path_pattern", typedPattern, ParsePattern), one(&p, "table", &typedTable, ParseTemplate)
	if template == nil || p.err != nil {
		return nil //nolint:nilerr // See above.
	}
	return template.CheckCaptures(pattern)
}
