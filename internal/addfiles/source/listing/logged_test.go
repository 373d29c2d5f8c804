package listing

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/delta"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/streaming"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

const firstCommit = "_delta_log/00000000000000000000.json"

// putDelta writes a table whose live files are named. Beside them lies one that is not live.
func putDelta(s *memstore.Store, root string, live ...string) {
	commit := `{"protocol":{"minReaderVersion":1}}
{"metaData":{"id":"id","schemaString":"{\"type\":\"struct\",\"fields\":[{\"name\":\"n\",\"type\":\"long\"}]}"}}`
	for _, name := range live {
		commit += fmt.Sprintf("\n"+`{"add":{"path":%q,"size":1}}`, name)
		s.Put(bucket+root+name, []byte("x"), modified)
	}
	s.Put(bucket+root+"k=0/removed.parquet", []byte("x"), modified)
	s.Put(bucket+root+firstCommit, []byte(commit), modified)
}

func withLogs(stores store.Opener, pattern, table string, exclude ...string) Folders {
	var globs []*route.Glob
	for _, text := range exclude {
		globs = append(globs, must(route.ParseGlob(text, "/")))
	}
	f := foldersOn(stores, bucket+"{t}/**")
	f.Router = must(route.NewRouter(must(route.ParsePattern(pattern, "/")), must(route.ParseTemplate(table)), globs))
	f.Logs = map[string]source.Log{delta.LogFolder: delta.Log{Stores: stores}}
	return f
}

func TestAFolderIsReadByItsLogOrRefused(t *testing.T) {
	type deltas = map[string][]string
	for name, c := range map[string]struct {
		pattern, table string
		deltas         deltas
		plain, exclude []string
		selection      source.Selection
		want, cause    string
	}{
		"beside a plain folder": {deltas: deltas{"a/": {"1", "k=1/2"}}, plain: []string{"b/3"}, want: "db.a[1 2]; db.b[3]"},
		"without any file":      {deltas: deltas{"a/": nil}, want: "db.a[]"},
		"with a hidden name":    {deltas: deltas{"a/": {"_x/1"}}, want: "db.a[1]"},
		"as the fixed part":     {pattern: "a/**", table: "db.t", deltas: deltas{"a/": {"1"}}, want: "db.t[1]"},
		"below the table's folder": {
			pattern: "{t}/**/*.parquet", deltas: deltas{"a/v2/": {"k=1/1.parquet"}}, plain: []string{"a/v2/vector.bin"}, want: "db.a[1.parquet]; 2 skipped, 0 late",
		},
		"with a log inside it":       {deltas: deltas{"a/v2/": {"1"}, "a/v2/old/": {"2"}}, want: "db.a[1]; 2 skipped, 0 late"},
		"with another format's log":  {deltas: deltas{"a/": {"1"}}, plain: []string{"a/_spark_metadata/0", "a/.hoodie/x"}, want: "db.a[1]"},
		"with a file excluded":       {deltas: deltas{"a/": {"1", "k=1/2"}}, exclude: []string{"**/k=1/**"}, want: "db.a[1]"},
		"with a file of its source":  {deltas: deltas{"a/": {"s3a://b/b/3"}}, plain: []string{"b/3"}, want: "db.a[3]; db.b[3]"},
		"unless it is excluded":      {deltas: deltas{"a/": {"1"}}, plain: []string{"b/3"}, exclude: []string{"a/"}, want: "db.b[3]; 3 skipped, 0 late"},
		"unless it is not asked for": {plain: []string{"a/1", "a/_spark_metadata/0"}, want: "db.a[1] foreign_table; 1 skipped, 0 late", cause: `table_logs = ["spark_streaming"]`},
		"not with a second log": {
			pattern: "*/{t}/**", deltas: deltas{"x/a/": {"1"}, "y/a/": {"2"}}, want: "db.a[1] table_refused", cause: "only one log",
		},
		"not with plain files": {
			pattern: "*/{t}/**", deltas: deltas{"x/a/": {"1"}}, plain: []string{"y/a/2"}, want: "db.a[1] table_refused", cause: "s3://b/y/a/2",
		},
		"not in part": {
			pattern: "{t}/*.parquet", deltas: deltas{"a/": {"1.parquet", "k=1/2.parquet"}}, want: "db.a[1.parquet 2.parquet] table_refused", cause: "only a part",
		},
		"not from a partition": {
			pattern: "a/k=0/**", table: "db.t", deltas: deltas{"a/": nil}, want: "db.t[removed.parquet] foreign_table", cause: "as s3://b/a/** would",
		},
		"not as many tables": {pattern: "a/k={t}/**", deltas: deltas{"a/": nil}, want: "db.0[removed.parquet] foreign_table; 1 skipped, 0 late"},
		"not inside a Hudi table": {
			deltas: deltas{"a/": {"1"}}, plain: []string{".hoodie/x"}, want: "db.a[1] foreign_table; 1 skipped, 0 late", cause: "Hudi",
		},
		"when a partition is selected": {
			deltas: deltas{"a/": {"1"}, "b/": {"2"}}, selection: source.Selection{Only: map[string]string{"db.a": bucket + "a/k=0/"}}, want: "db.a[1]",
		},
		"not once the planned log is gone": {
			plain: []string{"a/1"}, selection: source.Selection{Pinned: map[string]string{"db.a": "id@0"}}, want: "db.a[1] table_refused", cause: "no longer there",
		},
		"later, if it is new": {deltas: deltas{"a/": {"1"}}, selection: source.Selection{AsOf: source.Cutoff{Time: time.Unix(1, 0)}}, want: "0 skipped, 1 late"},
		"as incomplete, if it is new but remembered": {
			deltas: deltas{"a/": {"1"}}, want: "db.a[]?; 0 skipped, 1 late",
			selection: source.Selection{AsOf: source.Cutoff{Time: time.Unix(1, 0)}, Remembered: []string{"db.a"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := storeWith(c.plain...)
			for root, live := range c.deltas {
				putDelta(s, root, live...)
			}
			folders := withLogs(s, bucket+cmp.Or(c.pattern, "{t}/**"), cmp.Or(c.table, "db.{t}"), c.exclude...)
			got := collect(t, folders, c.selection)
			check.Equal(t, "tables", got.describe(t), c.want)
			for name, table := range got.tables {
				if c.cause != "" {
					check.Contains(t, table.Refusal.Cause, c.cause)
				}
				if table.Origin != nil {
					check.Equal(t, "the table of its route", folders.Router.Route(table.Origin.Route).Table, name)
				}
			}
		})
	}
}

func TestNoDataFolderIsListedWhereThePatternExpectsTheLog(t *testing.T) {
	for pattern, table := range map[string]string{"*/{t}/delta/**": "db.{t}", "{d}/{t}/delta/**/*.parquet": "{d}.{t}", "x/a/delta/**": "db.t"} {
		s := memstore.New()
		putDelta(s, "x/a/delta/", "k=1/1.parquet")
		var (
			mu     sync.Mutex
			listed []string
		)
		s.Fail(func(op memstore.Op, path string) error {
			mu.Lock()
			defer mu.Unlock()
			if op == memstore.OpList && strings.Contains(path, "/delta/") {
				listed = append(listed, path)
			}
			return nil
		})
		check.Contains(t, collect(t, withLogs(s, bucket+pattern, table), source.Selection{}).describe(t), "[1.parquet]")
		check.Equal(t, pattern, slices.Compact(listed), []string{bucket + "x/a/delta/_delta_log/"})
	}
}

func TestAFolderThatCannotBeAskedForALogIsRefusedAlone(t *testing.T) {
	s := failing(storeWith("a/k=1/1", "b/2"), memstore.OpPeek, errors.New("503"), "a/_delta_log/")
	check.Equal(t, "tables", collect(t, withLogs(s, bucket+"{t}/**", "db.{t}"), source.Selection{}).describe(t), "db.a[1] table_refused; db.b[2]")
}

func TestADeltaLogOutranksTheSinksThatItReplaced(t *testing.T) {
	s := storeWith()
	putDelta(s, "a/", "1")
	s.Put(bucket+"a/_spark_metadata/0", []byte("v1\n"), modified)
	folders := withLogs(s, bucket+"{t}/**", "db.{t}")
	folders.Logs = map[string]source.Log{streaming.LogFolder: streaming.Log{Stores: s}}
	check.Contains(t, collect(t, folders, source.Selection{}).tables["db.a"].Refusal.Cause, `table_logs = ["delta"]`)
}

func TestFilesBesideAnEmptyLogOnDiskAreNotTaken(t *testing.T) {
	lake := filepath.ToSlash(t.TempDir())
	check.NoError(t, os.MkdirAll(lake+"/a/_delta_log", 0o700))
	check.NoError(t, os.WriteFile(lake+"/a/uncommitted.parquet", []byte("x"), 0o600))
	got := collect(t, withLogs(store.New(nil, 1), lake+"/{t}/**", "db.{t}"), source.Selection{})
	check.Equal(t, "tables", got.describe(t), "db.a[]? table_refused")
}

func TestAFileThatTheLogLacksIsAbsentAlthoughStorageHasIt(t *testing.T) {
	s := memstore.New()
	putDelta(s, "a/", "1")
	folders := withLogs(s, bucket+"{t}/**", "db.{t}")
	stored := spilltest.Of(t, source.Stored{Path: bucket + "a/k=0/removed.parquet", Size: 1, Live: true}, source.Stored{Path: bucket + "other/2"}, source.Stored{Path: "s3a://b/a/1"})
	traces, err := folders.Trace(t.Context(), spilltest.Space(), source.Query{Table: collect(t, folders, source.Selection{}).tables["db.a"], Stored: stored, LookAgain: true})
	check.NoError(t, err)
	check.Equal(t, "whereabouts", spilltest.Map(t, traces.Files, func(t source.Trace) source.Whereabouts { return t.Whereabouts }),
		[]source.Whereabouts{source.Absent, source.Elsewhere, source.Listed})
}
