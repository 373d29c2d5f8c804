package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
)

// Spec is checked arguments, with their defaults filled in.
type Spec struct {
	Router *route.Router
	// Files are absolute locations to take instead of a listing. FilesFrom, if set, is a local file that has them.
	Files     []string
	FilesFrom string
	AsOf      source.Cutoff
	// Metastore, if set, gives the tables and their files.
	Metastore *MetastoreAddress
	// TableLogs are the formats whose folders are read by their logs.
	TableLogs []string
	// Shard says which of the source's tables to take.
	Shard source.Shard
	// Fingerprint is that of the source, and so the same for all its shards.
	Fingerprint source.Fingerprint
	// Options apply to each table that has no entry in Overrides.
	Options          plan.Options
	Overrides        map[string]plan.Options
	CreateNamespaces bool
	// WorkDir is where relative paths start.
	WorkDir string
	// ErrorsFile and ReportFile are absolute local paths, or "".
	ErrorsFile, ReportFile string
	// EmptyOverrides are the keys of Overrides whose entries set nothing.
	EmptyOverrides []string
}

// OptionsFor returns the options of one table.
func (s *Spec) OptionsFor(table string) plan.Options {
	if options, ok := s.Overrides[table]; ok {
		return options
	}
	return s.Options
}

var defaultOptions = plan.Options{MaxShrinkPercent: 50, Evolution: evolve.Options{Add: true, Relax: true, Promote: true}, HivePartitioning: true}

// Spec checks the arguments. Its error is an *ArgumentError, or ErrNoSource.
func (a *Arguments) Spec() (Spec, error) {
	if a.PathPattern == nil && !a.namesFiles() && a.Metastore == nil {
		return Spec{}, ErrNoSource
	}
	var p parser
	metastore := a.metastoreAddress(&p)
	router, fingerprint := a.routing(&p, metastore)
	defaults := defaultOptions
	defaults.Router = router
	defaults.Engines = each(&p, "engines", a.Engines, ParseEngine)
	if a.Engines != nil && len(a.Engines) == 0 {
		p.note("engines", "[]", errors.New("name at least one engine, or leave the argument out"))
	}
	files, filesFrom := a.namedFiles(&p)
	spec := Spec{
		Router: router, Fingerprint: fingerprint, Files: files, FilesFrom: filesFrom, AsOf: one(&p, "as_of", a.AsOf, ParseAsOf),
		Options: a.over(defaults, &p), Overrides: map[string]plan.Options{}, WorkDir: workDir(),
		CreateNamespaces: valueOr(a.CreateNamespaces, true), ErrorsFile: one(&p, "errors_file", a.ErrorsFile, ParseLocalFile),
		ReportFile: one(&p, "report_file", a.ReportFile, ParseReportFile), EmptyOverrides: a.emptyOverrides(),
		TableLogs: each(&p, "table_logs", a.TableLogs, ParseTableLog), Metastore: metastore, Shard: a.Shard.check(&p),
	}
	for table, override := range a.Overrides {
		spec.Overrides[table] = override.over(spec.Options, &p)
	}
	a.checkLocations(&p, spec)
	if p.err != nil {
		return Spec{}, p.err
	}
	return spec, nil
}

func (a *Arguments) routing(p *parser, metastore *MetastoreAddress) (*route.Router, source.Fingerprint) {
	pattern, template := one(p, "path_pattern", a.PathPattern, ParsePattern), one(p, "table", &a.Table, ParseTemplate)
	exclude, remove := each(p, "exclude", a.Exclude, ParseGlob), each(p, "remove_files", a.RemoveFiles, ParseGlob)
	if p.err != nil {
		return nil, source.Fingerprint{}
	}
	template = normalized(template, valueOr(a.NormalizeTableNames, false))
	if metastore != nil {
		router, err := route.NewTableRouter(metastore.pattern, template, exclude)
		p.note("table", a.Table, err)
		return router.WithRemovals(remove), fingerprintOf(metastore.selection(), exclude)
	}
	router, err := route.NewRouter(pattern, template, exclude)
	p.note("table", a.Table, err)
	return router.WithRemovals(remove), fingerprint(pattern, a.namesFiles(), exclude)
}

// checkLocations holds each table_location to the placeholders of table.
func (a *Arguments) checkLocations(p *parser, spec Spec) {
	template := one(p, "table", &a.Table, ParseTemplate)
	check := func(typed *string, options plan.Options, shared bool) {
		if typed != nil && p.err == nil {
			p.note("table_location", *typed, template.CheckPlace(options.Location, shared))
		}
	}
	check(a.TableLocation, spec.Options, true)
	for table, override := range a.Overrides {
		check(override.TableLocation, spec.Overrides[table], false)
	}
}

// over returns inherited with the options that are set here.
func (o Options) over(inherited plan.Options, p *parser) plan.Options {
	out := o.columns(o.following(inherited, p), p)
	if o.SchemaEvolution != nil {
		allowed := each(p, "schema_evolution", o.SchemaEvolution, ParseEvolution)
		out.Evolution.Add, out.Evolution.Relax = slices.Contains(allowed, AddColumns), slices.Contains(allowed, RelaxColumns)
		out.Evolution.Promote = slices.Contains(allowed, PromoteTypes)
	}
	if o.RequiredColumns != nil {
		out.Evolution.RequiredColumns = each(p, "required_columns", o.RequiredColumns, ParseColumnPath)
	}
	if o.OnIncompatibleSchema != nil {
		out.SkipIncompatible = one(p, "on_incompatible_schema", o.OnIncompatibleSchema, ParseIncompatibility) == SkipFiles
	}
	if o.OnUncheckedFile != nil {
		out.AcceptUnchecked = one(p, "on_unchecked_file", o.OnUncheckedFile, ParseTrust) == Accept
	}
	if o.OnPossiblyRetiredFile != nil {
		out.AcceptPossiblyRetired = one(p, "on_possibly_retired_file", o.OnPossiblyRetiredFile, ParseTrust) == Accept
	}
	if o.ReadData != nil {
		out.ReadData = one(p, "read_data", o.ReadData, ParseReadData)
	}
	if o.NullPartitionValues != nil {
		out.NullPartitionValues = o.NullPartitionValues
	}
	out.RepairMetrics = valueOr(o.RepairMetrics, out.RepairMetrics)
	out.HivePartitioning = valueOr(o.HivePartitioning, out.HivePartitioning)
	if o.PartitionColumnTypes != nil {
		out.FolderColumnTypes = map[string]column.Type{}
		for key, name := range o.PartitionColumnTypes {
			out.FolderColumnTypes[key] = one(p, "partition_column_types", &name, ParseType)
		}
	}
	if o.PartitionFields != nil {
		out.PartitionFields = each(p, "partition_fields", o.PartitionFields, ParsePartitionField)
	}
	if o.SortFields != nil {
		out.SortFields = each(p, "sort_fields", o.SortFields, ParseSortField)
	}
	if o.TableProperties != nil {
		out.Properties = o.TableProperties
		for key := range o.TableProperties {
			one(p, "table_properties", &key, ParsePropertyKey)
		}
	}
	if o.SourceTimeZone != nil {
		out.SourceZone = one(p, "source_time_zone", o.SourceTimeZone, ParseZone)
	}
	if o.TableLocation != nil {
		out.Location = one(p, "table_location", o.TableLocation, ParseLocation)
	}
	if o.FormatVersion != nil {
		out.FormatVersion = *o.FormatVersion
		p.note("format_version", strconv.Itoa(out.FormatVersion), FormatVersions.Check(float64(out.FormatVersion)))
	}
	return out
}

// following is over for the options that say how a table follows its source.
func (o Options) following(out plan.Options, p *parser) plan.Options {
	if o.Mode != nil {
		out.Mode = one(p, "mode", o.Mode, ParseMode)
	}
	if o.MaxShrinkPercent != nil {
		out.MaxShrinkPercent = *o.MaxShrinkPercent
		p.note("max_shrink_percent", strconv.Itoa(out.MaxShrinkPercent), Percentages.Check(float64(out.MaxShrinkPercent)))
	}
	if o.OnPossibleReplacement != nil {
		out.AcceptPossibleReplacement = one(p, "on_possible_replacement", o.OnPossibleReplacement, ParseTrust) == Accept
	}
	if o.ExpireSnapshotsAfter != nil {
		out.ExpireAfter = one(p, "expire_snapshots_after", o.ExpireSnapshotsAfter, ParseAge)
	}
	return out
}

// ErrNoSource is the error of arguments that name no files.
var ErrNoSource = errors.New("none of path_pattern, files, files_from and metastore is set")

// ArgumentError is a value that an argument cannot take.
type ArgumentError struct {
	Argument, Value string
	Cause           error
}

func (e *ArgumentError) Error() string { return e.Argument + ": " + Unusable(e.Value, e.Cause) }

// Unusable words the error of a parser for a value.
func Unusable(value string, cause error) string {
	return fmt.Sprintf("%.200q cannot be used: %v", value, cause)
}

// parser keeps the first error among some arguments.
type parser struct{ err error }

func (p *parser) note(argument, value string, err error) {
	if err != nil {
		p.err = cmp.Or[error](p.err, &ArgumentError{Argument: argument, Value: value, Cause: err})
	}
}

// one returns the zero value for an unset argument.
func one[T any](p *parser, argument string, typed *string, parse func(string) (T, error)) (parsed T) {
	if typed == nil {
		return parsed
	}
	parsed, err := parse(*typed)
	p.note(argument, *typed, err)
	return parsed
}

// each keeps the difference between an unset list and an empty one.
func each[T any](p *parser, argument string, typed []string, parse func(string) (T, error)) []T {
	if typed == nil {
		return nil
	}
	parsed := make([]T, len(typed))
	for i := range typed {
		parsed[i] = one(p, argument, &typed[i], parse)
	}
	return parsed
}

func valueOr[T any](p *T, otherwise T) T {
	if p == nil {
		return otherwise
	}
	return *p
}

func text(p *string) string { return valueOr(p, "") }
