package provider

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
)

// The keywords of the arguments.
const (
	addColumns, relaxColumns, promoteTypes = "add_columns", "relax_columns", "promote_types"
	refuseTable, skipFiles                 = "refuse_table", "skip_files"
	reject, accept                         = "reject", "accept"
)

// arguments are those of the resource and the data source, once they are all known. Nil stands for unset.
type arguments struct {
	PathPattern      *string            `tfsdk:"path_pattern"`
	Table            string             `tfsdk:"table"`
	AsOf             *string            `tfsdk:"as_of"       json:"-"`
	Files            []string           `tfsdk:"files"`
	Exclude          []string           `tfsdk:"exclude"`
	CreateNamespaces *bool              `tfsdk:"create_namespaces"`
	Overrides        map[string]options `tfsdk:"overrides"`
	ErrorsFile       *string            `tfsdk:"errors_file"`
	options
}

// options are the arguments that overrides can change.
type options struct {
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
}

// hash identifies all that a scan depends on except as_of, which state does not hold.
func (a *arguments) hash() string {
	encoded, _ := json.Marshal(a) // Strings, numbers and their collections always encode.
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])
}

// cutoff is as_of, which has been validated, or the zero time.
func (a *arguments) cutoff() time.Time {
	at, _ := parseAsOf(text(a.AsOf))
	return at
}

// errorsFile is errors_file, which has been validated, as an absolute path, or "".
func (a *arguments) errorsFile() string {
	location, _ := parseLocalFile(text(a.ErrorsFile))
	return location
}

func (a *arguments) router() (*route.Router, error) {
	template, templateErr := route.ParseTemplate(a.Table)
	exclude, excludeErr := parseEach(a.Exclude, parseGlob)
	var (
		pattern    *route.Pattern
		patternErr error
	)
	if a.PathPattern != nil {
		pattern, patternErr = parsePattern(*a.PathPattern)
	}
	if err := errors.Join(templateErr, excludeErr, patternErr); err != nil {
		return nil, err
	}
	return route.NewRouter(pattern, template, exclude)
}

func (a *arguments) job() (job addfiles.Job, err error) {
	job = addfiles.Job{CreateNamespaces: valueOr(a.CreateNamespaces, true), Overrides: map[string]plan.Options{}, OwnFiles: []string{a.errorsFile()}}
	if job.Router, err = a.router(); err != nil {
		return job, err
	}
	if job.Files, err = parseEach(a.Files, parseFile); err != nil {
		return job, err
	}
	defaults := plan.Options{Evolution: evolve.Options{Add: true, Relax: true, Promote: true}, HivePartitioning: true}
	if job.Options, err = a.over(defaults); err != nil {
		return job, err
	}
	for table, override := range a.Overrides {
		if job.Overrides[table], err = override.over(job.Options); err != nil {
			return job, err
		}
	}
	return job, nil
}

// over returns inherited with the options that are set here.
func (o options) over(inherited plan.Options) (plan.Options, error) {
	out := inherited
	var errs []error
	if o.SchemaEvolution != nil {
		allows := func(change string) bool {
			return slices.ContainsFunc(o.SchemaEvolution, func(typed string) bool { return keyword(typed) == change })
		}
		out.Evolution.Add, out.Evolution.Relax, out.Evolution.Promote = allows(addColumns), allows(relaxColumns), allows(promoteTypes)
	}
	choose(&out.SkipIncompatible, o.OnIncompatibleSchema, skipFiles)
	choose(&out.AcceptUnchecked, o.OnUncheckedFile, accept)
	choose(&out.AcceptPossiblyRetired, o.OnPossiblyRetiredFile, accept)
	out.HivePartitioning = valueOr(o.HivePartitioning, out.HivePartitioning)
	out.FormatVersion = valueOr(o.FormatVersion, out.FormatVersion)
	if o.TableProperties != nil {
		out.Properties = o.TableProperties
	}
	if o.PartitionColumnTypes != nil {
		out.FolderColumnTypes = map[string]column.Type{}
		for key, name := range o.PartitionColumnTypes {
			t, err := column.ParseType(name)
			out.FolderColumnTypes[key], errs = t, append(errs, err)
		}
	}
	return out, errors.Join(append(errs,
		replace(&out.Evolution.RequiredColumns, o.RequiredColumns, parsePin),
		replace(&out.PartitionFields, o.PartitionFields, entry.ParseTerm),
		replace(&out.SortFields, o.SortFields, entry.ParseSortTerm))...)
}

func choose(flag *bool, typed *string, yes string) {
	if typed != nil {
		*flag = keyword(*typed) == yes
	}
}

func replace[T any](list *[]T, typed []string, parse func(string) (T, error)) (err error) {
	if typed != nil {
		*list, err = parseEach(typed, parse)
	}
	return err
}

// parseEach keeps the difference between an unset list and an empty one.
func parseEach[T any](typed []string, parse func(string) (T, error)) (parsed []T, err error) {
	if typed == nil {
		return nil, nil
	}
	parsed = make([]T, len(typed))
	for i, text := range typed {
		if parsed[i], err = parse(text); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}
