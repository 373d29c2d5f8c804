package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func lake(options Options) *Arguments {
	return &Arguments{PathPattern: new("s3://lake/{t}/**"), Table: "db.{t}", Options: options}
}

func TestTheDefaults(t *testing.T) {
	spec := must(lake(Options{}).Spec())
	want := plan.Options{Router: spec.Router, MaxShrinkPercent: 50, Evolution: evolve.Options{Add: true, Relax: true, Promote: true}, HivePartitioning: true}
	if !reflect.DeepEqual(spec.OptionsFor("db.a"), want) || !spec.CreateNamespaces || spec.Files != nil || !spec.AsOf.IsZero() || spec.ErrorsFile != "" {
		t.Errorf("got %+v", spec)
	}
}

func TestAnOverrideInheritsWhatItLeavesOutAndEmptyIsNotUnset(t *testing.T) {
	args := lake(Options{OnUncheckedFile: new(" Accept "), SchemaEvolution: []string{"ADD_columns"}, PartitionFields: []string{"day(ts)"}, FormatVersion: new(3)})
	args.Overrides = map[string]Options{"db.a": {PartitionFields: []string{}, OnUncheckedFile: new(Reject), OnIncompatibleSchema: new(SkipFiles)}}
	spec := must(args.Spec())
	for table, want := range map[string]string{"db.a": "false true [] {true false false []} 3", "db.b": "true false [day(ts)] {true false false []} 3"} {
		o := spec.OptionsFor(table)
		if got := fmt.Sprint(o.AcceptUnchecked, o.SkipIncompatible, o.PartitionFields, o.Evolution, o.FormatVersion); got != want || o.PartitionFields == nil {
			t.Errorf("%s: got %s, want %s", table, got, want)
		}
	}
}

func TestHowATableFollowsItsSourceCanBeOverridden(t *testing.T) {
	args := lake(Options{Mode: new(" Mirror"), MaxShrinkPercent: new(100), ExpireSnapshotsAfter: new("168h")})
	args.Overrides = map[string]Options{
		"db.a": {Mode: new("append"), MaxShrinkPercent: new(0), OnPossibleReplacement: new(Accept)},
		"db.b": {Mode: new("overwrite"), ExpireSnapshotsAfter: new("90m")},
	}
	spec := must(args.Spec())
	for table, want := range map[string]string{"db.a": "append 0 true 168h0m0s", "db.b": "overwrite 100 false 1h30m0s", "db.c": "mirror 100 false 168h0m0s"} {
		o := spec.OptionsFor(table)
		if got := fmt.Sprint(o.Mode, o.MaxShrinkPercent, o.AcceptPossibleReplacement, o.ExpireAfter); got != want {
			t.Errorf("%s: got %s, want %s", table, got, want)
		}
	}
}

func TestRelativePathsStartInTheWorkingFolder(t *testing.T) {
	here := filepath.ToSlash(t.TempDir())
	t.Chdir(here)
	spec := must((&Arguments{PathPattern: new("lake/{t}/**"), Table: "db.{t}", Files: []string{" lake/a/../b/1 "}, ErrorsFile: new("e.jsonl")}).Spec())
	if spec.Router.Prefix() != here+"/lake/" || spec.Files[0] != here+"/lake/b/1" || spec.ErrorsFile != here+"/e.jsonl" {
		t.Errorf("got %+v", spec)
	}
}

func TestABadValueNamesItsArgument(t *testing.T) {
	for argument, spoil := range map[string]func(*Arguments){
		"path_pattern":             func(a *Arguments) { a.PathPattern = new("s3://lake/") },
		"table":                    func(a *Arguments) { a.Table = "db.{other}" },
		"as_of":                    func(a *Arguments) { a.AsOf = new("yesterday") },
		"files":                    func(a *Arguments) { a.Files = []string{"s3://lake/a/"} },
		"table_logs":               func(a *Arguments) { a.Files, a.TableLogs = []string{"s3://lake/a/1"}, []string{DeltaLog} },
		"exclude":                  func(a *Arguments) { a.Exclude = []string{" "} },
		"remove_files":             func(a *Arguments) { a.RemoveFiles = []string{"hdfs://lake/a"} },
		"mode":                     func(a *Arguments) { a.Mode = new("sync") },
		"max_shrink_percent":       func(a *Arguments) { a.MaxShrinkPercent = new(101) },
		"on_possible_replacement":  func(a *Arguments) { a.OnPossibleReplacement = new("yes") },
		"expire_snapshots_after":   func(a *Arguments) { a.ExpireSnapshotsAfter = new("0s") },
		"errors_file":              func(a *Arguments) { a.ErrorsFile = new("s3://lake/errors") },
		"schema_evolution":         func(a *Arguments) { a.SchemaEvolution = []string{"drop_columns"} },
		"required_columns":         func(a *Arguments) { a.RequiredColumns = []string{""} },
		"on_incompatible_schema":   func(a *Arguments) { a.OnIncompatibleSchema = new(Accept) },
		"on_unchecked_file":        func(a *Arguments) { a.OnUncheckedFile = new(SkipFiles) },
		"on_possibly_retired_file": func(a *Arguments) { a.OnPossiblyRetiredFile = new("yes") },
		"partition_column_types":   func(a *Arguments) { a.PartitionColumnTypes = map[string]string{"k": "text"} },
		"partition_fields":         func(a *Arguments) { a.PartitionFields = []string{"week(ts)"} },
		"column_aliases":           func(a *Arguments) { a.ColumnAliases = map[string][]string{"a": {"x"}, "b": {"x"}} },
		"ignore_columns":           func(a *Arguments) { a.IgnoreColumns = []string{""} },
		"column_types":             func(a *Arguments) { a.ColumnTypes = map[string]string{"a": "text"} },
		"formats":                  func(a *Arguments) { a.Formats = []string{"csv"} },
		"sort_fields":              func(a *Arguments) { a.SortFields = []string{"bucket(id) desc"} },
		"table_properties":         func(a *Arguments) { a.TableProperties = map[string]string{"addfiles.version": "1"} },
		"format_version":           func(a *Arguments) { a.Overrides = map[string]Options{"db.a": {FormatVersion: new(4)}} },
	} {
		args := lake(Options{})
		spoil(args)
		var bad *ArgumentError
		if _, err := args.Spec(); !errors.As(err, &bad) || bad.Argument != argument {
			t.Errorf("%s: got %v", argument, err)
		}
	}
	if _, err := (&Arguments{Table: "db.t"}).Spec(); !errors.Is(err, ErrNoSource) {
		t.Errorf("no source gives %v", err)
	}
}

func TestPlaceholdersAreCheckedOnlyBetweenArgumentsThatParse(t *testing.T) {
	for _, c := range []struct {
		pattern *string
		table   string
		fails   bool
	}{{new("l/{t}/**"), "db.{t}", false}, {new("l/{t}/**"), "db.{u}", true}, {nil, "db.{t}", true}, {new("l/{t"), "db.{t}", false}, {nil, "{t", false}} {
		if err := CheckPlaceholders(c.pattern, c.table); (err != nil) != c.fails {
			t.Errorf("%s under %q: got %v", c.table, text(c.pattern), err)
		}
	}
}

// A saved scan is used only under its own hash. This one is what release 0.1.0 makes of these arguments.
func TestTheHashStaysAsItWasReleased(t *testing.T) {
	args := lake(Options{FormatVersion: new(1), PartitionFields: []string{}})
	args.AsOf, args.Overrides = new("2026-01-15T09:00:00Z"), map[string]Options{"db.a": {HivePartitioning: new(false)}}
	if got := args.Hash(); got != "ca7745ddcb971f42f50580dcf9259dc5603337ffe8ee7609a0979c3e742e4af1" {
		t.Errorf("got %s", got)
	}
}

func TestTheEnvironmentFillsOnlyWhatTheBlockLeavesOpen(t *testing.T) {
	for name, value := range map[string]string{"CATALOG_URI": "http://127.0.0.1:1", "WAREHOUSE": "/w", "TOKEN": "env-token", "CREDENTIAL": "env:secret"} {
		t.Setenv("ICEBERG_"+name, value)
	}
	for want, p := range map[string]Provider{
		"rest http://127.0.0.1:1 /w env-token env:secret": {},
		"rest http://127.0.0.1:2 mine own ":               {CatalogURI: new("http://127.0.0.1:2"), Warehouse: new("mine"), Token: new("own")},
		"rest http://127.0.0.1:1 /w  env:secret":          {Auth: &Auth{OAuth2: &OAuth2{}}},
		"rest http://127.0.0.1:1 /w  ":                    {Auth: &Auth{SigV4: &SigV4{}}},
		"hadoop  file:///w own ":                          {Type: new("hadoop"), Properties: map[string]string{"token": "own"}},
	} {
		a := must(p.Settings()).Catalog
		if got := fmt.Sprint(a.Type, " ", a.URI, " ", a.Properties["warehouse"], " ", a.Properties["token"], " ", a.Properties["credential"]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheCacheIsOnUnlessItsFolderIsEmpty(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	on, off := must((&Provider{}).Settings()), must((&Provider{CacheDir: new("")}).Settings())
	if filepath.Base(on.CacheDir) != "terraform-provider-iceberg" || off.CacheDir != "" {
		t.Errorf("got %q and %q", on.CacheDir, off.CacheDir)
	}
	if _, err := (&Provider{MaxConcurrentReads: new(0)}).Settings(); err == nil {
		t.Error("no reads in flight pass")
	}
}
