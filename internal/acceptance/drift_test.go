package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

// compact rewrites a table's files in a replace snapshot, which PyIceberg has no call for.
const compact = `
from pyiceberg.io.pyarrow import _dataframe_to_data_files
from pyiceberg.table.snapshots import Operation, Summary
originals, rows = [task.file for task in table.scan().plan_files()], table.scan().to_arrow()
with table.transaction() as change, change.update_snapshot().overwrite() as rewrite:
    summarise = rewrite._summary
    rewrite._summary = lambda properties: Summary(Operation.REPLACE, **summarise(properties).additional_properties)
    for file in originals:
        rewrite.delete_data_file(file)
    for file in _dataframe_to_data_files(change.table_metadata, rows, table.io):
        rewrite.append_data_file(file)`

func onDay(day string, id int) laketest.File { return parquet("id long, day string", row{id, day}) }

// drift is something that happens to a lake or its tables after they were registered.
type drift struct {
	name string
	lake files
	// before and after are the source's arguments.
	before, after string
	happen        func(t *testing.T, s *laketest.Site)
	// mirrored has each table that drifts, with the files whose rows it holds once it has followed. One without files cannot follow.
	mirrored map[string][]string
}

var drifts = []drift{{
	name: "files and tables change",
	lake: files{
		"overwritten/part-a": ids(1, 2), "truncated/part-a": ids(1, 2), "rewritten/latest": ids(11, 12), "untouched/part-a": ids(1),
		"compacted/day=x/part-a": onDay("x", 1), "compacted/day=x/part-b": onDay("x", 2), "compacted/day=y/part-a": onDay("y", 3),
		"excluded/right": ids(1, 2), "excluded/wrong": ids(3),
	},
	before: `path_pattern = "$LAKE/{table}/**"`,
	after:  `path_pattern = "$LAKE/{table}/**"` + "\n" + `exclude = ["excluded/wrong"]`,
	happen: func(t *testing.T, s *laketest.Site) {
		s.Python("truncated", "table.delete()")
		s.Python("compacted", compact)
		s.Remove("overwritten/part-a", "compacted/day=x/part-a", "compacted/day=x/part-b")
		check.Equal(t, "the size of the rewritten file", len(ids(21, 22).Data), len(ids(11, 12).Data))
		s.Put(files{
			"overwritten/part-b": ids(3, 4), "rewritten/latest": ids(21, 22),
			"compacted/day=x/part-c": onDay("x", 4), "compacted/day=x/part-d": onDay("x", 5),
		})
	},
	mirrored: map[string][]string{
		"overwritten": {"overwritten/part-b"}, "truncated": nil, "rewritten": {"rewritten/latest"}, "excluded": {"excluded/right"},
		"compacted": {"compacted/day=x/part-c", "compacted/day=x/part-d", "compacted/day=y/part-a"},
	},
}, {
	name:     "a list of files follows a compaction",
	lake:     files{"listed/a": ids(1), "listed/b": ids(2)},
	before:   `path_pattern = "$LAKE/{table}/**"` + "\n" + `files = ["$LAKE/listed/a", "$LAKE/listed/b"]`,
	after:    `path_pattern = "$LAKE/{table}/**"` + "\n" + `files = ["$LAKE/listed/both"]`,
	happen:   func(_ *testing.T, s *laketest.Site) { s.Put(files{"listed/both": ids(1, 2)}) },
	mirrored: map[string][]string{"listed": {"listed/both"}},
}, {
	name:   "the lake goes elsewhere",
	lake:   files{"old/moved/a": ids(1), "old/copied/a": ids(2)},
	before: `path_pattern = "$LAKE/old/{table}/**"`,
	after:  `path_pattern = "$LAKE/new/{table}/**"`,
	happen: func(_ *testing.T, s *laketest.Site) {
		s.Put(files{"new/moved/a": ids(1), "new/copied/a": ids(2)})
		s.Remove("old/moved/a")
	},
	mirrored: map[string][]string{"moved": {"new/moved/a"}, "copied": {"new/copied/a"}},
}}

// exampleAt returns a folder with an example that is to run in a site.
func exampleAt(t *testing.T, s *laketest.Site, name string) *laketest.Workdir {
	w := laketest.EmptyWorkdir(t)
	check.NoError(t, os.CopyFS(w.Dir, os.DirFS(filepath.Join(laketest.Root(), "examples", name))))
	settings := s.Blocks("")
	if !strings.Contains(w.Read("main.tf"), "required_providers") {
		settings += terraform.RequiredProviders
	}
	w.Write("settings.tf", settings)
	w.Init()
	return w
}

// override replaces some arguments of an example's blocks, and leaves their conditions as they are.
func override(w *laketest.Workdir, s *laketest.Site, arguments string, blocks ...string) {
	var text strings.Builder
	for _, block := range blocks {
		fmt.Fprintf(&text, "%s {\ntable = \"$NS.{table}\"\n%s\n}\n", block, arguments)
	}
	w.Write("override.tf", s.Expand(text.String())[0])
}

const (
	resourceBlock = `resource "iceberg_file_registration" "lake"`
	reportBlock   = `data "iceberg_registration_report" "lake"`
)

var complaint = regexp.MustCompile(`\.(\w+) (?:is out of sync:|holds \d+ rows)`)

// flagged returns the tables that the examples' postconditions complain of.
func flagged(t *testing.T, result laketest.Result) (names []string) {
	t.Helper()
	for _, match := range complaint.FindAllStringSubmatch(check.Flat(result.Errors()+result.Stderr), -1) {
		names = append(names, match[1])
	}
	if (result.Code == 0) != (names == nil) {
		t.Fatalf("the run exits with %d, and complains of %q:\n%s", result.Code, names, result)
	}
	return slices.Compact(sorted(names))
}

func TestDrift(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()
	for _, d := range drifts {
		var all, stuck []string
		for name, paths := range d.mirrored {
			all = append(all, name)
			if paths == nil {
				stuck = append(stuck, name)
			}
		}
		// afterDrift returns what the second of two runs complains of.
		afterDrift := func(t *testing.T, s *laketest.Site, run func(arguments string) laketest.Result) []string {
			s.Put(d.lake)
			check.Equal(t, "the complaints at first", flagged(t, run(d.before)), nil)
			d.happen(t, s)
			return flagged(t, run(d.after))
		}

		t.Run(d.name+"/the postcondition fails under append", func(t *testing.T) {
			t.Parallel()
			s := laketest.SQLiteAndDisk.Open(t)
			w := exampleAt(t, s, "postcondition")
			check.Equal(t, "the complaints", afterDrift(t, s, func(arguments string) laketest.Result {
				override(w, s, arguments, resourceBlock)
				return w.Apply()
			}), sorted(all))
			check.Equal(t, "the complaints of the next apply", flagged(t, w.Apply()), sorted(all))
		})

		t.Run(d.name+"/the CI job fails, though it keeps no state", func(t *testing.T) {
			t.Parallel()
			s := laketest.SQLiteAndDisk.Open(t)
			w := exampleAt(t, s, "guides/continuous")
			w.With("TERRAFORM="+w.CLI, "TF_CLI_ARGS=-no-color", "PATH="+filepath.Dir(laketest.Tool(t, "python"))+string(os.PathListSeparator)+os.Getenv("PATH"))
			check.Equal(t, "the complaints", afterDrift(t, s, func(arguments string) laketest.Result {
				override(w, s, arguments, resourceBlock, reportBlock)
				check.NoError(t, os.RemoveAll(w.Path("terraform.tfstate")))
				return w.Exec(w.Program(t.Context(), "./register.sh"))
			}), sorted(all))
		})

		t.Run(d.name+"/mirror follows", func(t *testing.T) {
			t.Parallel()
			s := laketest.SQLiteAndDisk.Open(t)
			w := exampleAt(t, s, "postcondition")
			check.Equal(t, "the complaints", afterDrift(t, s, func(arguments string) laketest.Result {
				override(w, s, arguments+"\n"+mirror, resourceBlock)
				return w.Apply()
			}), stuck)
			w.Converged()
			for name, paths := range d.mirrored {
				var content []laketest.File
				for _, path := range paths {
					content = append(content, s.Files[path])
				}
				laketest.SameRows(t, "the rows of "+name, s.Read(name).Rows, content...)
			}
			if d.mirrored["rewritten"] != nil {
				laketest.SameRows(t, "the rows that the new bounds admit", s.Catalog.Scan(t, s.Table("rewritten"), "id > 20"), s.Files["rewritten/latest"])
			}
		})
	}
}
