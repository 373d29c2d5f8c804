package addfiles

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/deltalog"
)

// Of two shards, the first has db.c, db.d, db.e and db.f, and the second db.a, db.b, db.g, db.h and db.t.
func (w *world) shard(index, count int) { w.args.Shard = &config.Shard{Index: index, Count: count} }

// shown is what some plans say between them, in an order that does not depend on which said it.
type shown struct {
	Tables, Errors []string
	Skipped        int
}

func (s *shown) add(p Preview) {
	for name, t := range p.Review.Tables {
		s.Tables = append(s.Tables, fmt.Sprintln(name, t.Status, t.Reason, t.Report))
	}
	s.Errors = append(s.Errors, strings.FieldsFunc(strings.ReplaceAll(rowsOf(p.Errors), ", ", ","), func(r rune) bool { return r == ',' })...)
	s.Skipped += p.Review.Skipped
	slices.Sort(s.Tables)
	slices.Sort(s.Errors)
}

// wantShardsToAddUp holds several splits against the plan without one, which it returns.
func (w *world) wantShardsToAddUp() string {
	w.t.Helper()
	var whole shown
	w.args.Shard = nil
	whole.add(w.plan())
	for _, count := range []int{1, 2, 3, 7} {
		var parts shown
		for index := range count {
			w.shard(index, count)
			parts.add(w.plan())
		}
		check.Equal(w.t, fmt.Sprint("the plans of ", count, " shards"), parts, whole)
	}
	w.args.Shard = nil
	return fmt.Sprint(whole)
}

func (w *world) putDelta(root string) {
	w.put(root+"/live", root+"/removed")
	file, content := deltalog.Commit(0, deltalog.Create("id long"), deltalog.Add("live", len(oneRow.Data)))
	w.lake.Put(lakeURL+root+"/"+file, []byte(content), time.Now())
}

var untidyLake = []string{
	"a/1.parquet", "a/x/2.parquet", "a/_SUCCESS", "a/notes.txt", "A/1.parquet", "c/1.parquet", "c/x/1.parquet", "c/x/.crc", "c/tmp/1.parquet", "e/x/1.parquet",
	"e/metadata/1.parquet", "g/1.parquet", "g/y/1.parquet", "G-1/1.parquet", "g_1/1.parquet", "bad name/1.parquet", "bad name/_SUCCESS", "_tmp/x/1.parquet",
	"a_1.parquet", "c_1.parquet", "c_2.parquet", "stray", "_SUCCESS",
}

func TestShardsTogetherShowWhatOneRunDoes(t *testing.T) {
	for name, c := range map[string]struct {
		pattern, table string
		prepare        func(w *world)
		says           string
	}{
		"a folder for each table":       {says: "stray unmatched_path"},
		"strays in the tables' folders": {pattern: "{t}/*.parquet", says: "a/notes.txt unmatched_path"},
		"a table in many folders":       {pattern: "*/{t}/**", says: "db.x registered"},
		"two levels":                    {pattern: "{d}/{t}/**", table: "{d}.{t}", says: "g.y registered"},
		"a placeholder below the table": {pattern: "{t}/{part}/*.parquet", says: "g/1.parquet unmatched_path"},
		"tables in the names of files":  {pattern: "{t}_*.parquet", says: "db.c registered"},
		"any depth after the name":      {pattern: "{t}_**", says: "db.g registered"},
		"one table":                     {pattern: "**.parquet", table: "db.t", says: "stray unmatched_path"},
		"exclusions":                    {prepare: func(w *world) { w.args.Exclude = []string{"**/tmp/**", "g/**", "stray"} }, says: "db.c registered"},
		"normalized names":              {prepare: func(w *world) { w.args.NormalizeTableNames = new(true) }, says: `both "G-1" and "g_1"`},
		"a catalog that ignores case":   {prepare: func(w *world) { w.catalog.SetTraits(catalog.Traits{FoldsCase: true}) }, says: `takes "db.A" and "db.a" for one table`},
		"a log above all tables":        {prepare: func(w *world) { w.put("_delta_log/0.json") }, says: "holds _delta_log"},
		"Iceberg's above all tables":    {prepare: func(w *world) { w.put("metadata/0.metadata.json") }, says: "db.c refused s3://lake/ holds metadata"},
		"a log above some tables":       {pattern: "{d}/{t}/**", table: "{d}.{t}", prepare: func(w *world) { w.put("c/.hoodie/x/0") }, says: "holds .hoodie"},
		"files": {says: "a/missing file_not_found", prepare: func(w *world) {
			for _, path := range append([]string{"a/missing"}, untidyLake...) {
				w.args.Files = append(w.args.Files, lakeURL+path)
			}
		}},
		"tables with logs": {says: "Delta version 0", prepare: func(w *world) {
			w.args.TableLogs = []string{"delta"}
			w.putDelta("b")
			w.putDelta("d")
			w.putDelta("h/deeper")
		}},
		"a folder that cannot be listed": {says: "s3://lake/c/x/ cannot be listed", prepare: func(w *world) {
			w.lake.Fail(func(_ memstore.Op, path string) error {
				return map[string]error{lakeURL + "c/x/": errors.New("status 503")}[path]
			})
		}},
		"locations that overlap": {says: "overlaps the location of db.c", prepare: func(w *world) {
			w.args.TableLocation = new("s3://tables/{t}")
			w.args.Overrides = map[string]config.Options{"db.g": {TableLocation: new("s3://tables/c/g")}}
		}},
		"a location in one that the catalog gives": {says: "overlaps the location of db.c", prepare: func(w *world) {
			w.catalog.SetWarehouse("s3://tables")
			w.args.Overrides = map[string]config.Options{"db.g": {TableLocation: new("s3://tables/db.db/c/g")}}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.put(untidyLake...)
				if c.pattern != "" {
					w.args.PathPattern = new(lakeURL + c.pattern)
				}
				if c.table != "" {
					w.args.Table = c.table
				}
				if c.prepare != nil {
					c.prepare(w)
				}
				check.Contains(t, w.wantShardsToAddUp(), c.says)
			})
		})
	}
}

func TestAShardKnowsTheMetadataOfAnotherInItsFolders(t *testing.T) {
	inWorld(t, func(w *world) {
		w.args.Overrides = map[string]config.Options{"db.a": {TableLocation: new("s3://lake/c/a")}}
		w.args.Exclude = []string{"c/a/data/**"}
		w.put("a/1")
		w.register()
		w.put("c/1", "c/a/metadata/0.metadata.json")
		check.Contains(t, w.wantShardsToAddUp(), "db.c registered")
	})
}

// touched has the first folders of all that a plan asks the lake about, and "/" for the lake itself.
func (w *world) touched() string {
	var mu sync.Mutex
	folders := map[string]bool{}
	w.lake.Fail(func(op memstore.Op, path string) error {
		mu.Lock()
		defer mu.Unlock()
		if folder, _, _ := strings.Cut(strings.TrimPrefix(path, lakeURL), "/"); op != memstore.OpOpen && folder != "_delta_log" {
			folders[folder+"/"] = true
		}
		return nil
	})
	w.plan()
	return strings.Join(slices.Sorted(maps.Keys(folders)), " ")
}

func TestAShardAsksOnlyAboutItsOwnFolders(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put("a/1", "c/1", "bad name/1")
		w.putDelta("b")
		w.putDelta("d")
		for _, logs := range [][]string{nil, {"delta"}} {
			w.args.TableLogs = logs
			w.shard(0, 2)
			w.want("what the first asks about", w.touched(), "/ bad name/ c/ d/")
			w.shard(1, 2)
			w.want("what the second asks about", w.touched(), "/ a/ b/")
		}
		w.args.TableLogs, w.args.Files = nil, []string{lakeURL + "a/1", lakeURL + "c/1"}
		w.want("what it asks about a list", w.touched(), "a/")
		w.args.Files, w.args.Table = nil, "db.c"
		w.want("what it asks about another's only table", w.touched(), "")
	})
}

func warningsOf(r *review.Review) (codes []string) {
	for _, warning := range r.Warnings {
		codes = append(codes, string(warning.Code))
	}
	return codes
}

func TestAShardDoesNotWarnOfWhatAnotherHas(t *testing.T) {
	inWorld(t, func(w *world) {
		w.shard(0, 2)
		w.want("the warnings of an empty lake", warningsOf(w.plan().Review), "[nothing_matched]")

		w.put("a/1", "a/old/1")
		w.args.Exclude = []string{"a/old/**"}
		w.args.Overrides = map[string]config.Options{"db.a": {Mode: new("mirror")}, "db.b": {}}
		w.want("the warnings of a shard without a table", warningsOf(w.plan().Review), "[]")
		w.shard(1, 2)
		w.want("those of the shard that would have db.b", warningsOf(w.plan().Review), "[unused_override empty_override]")

		w.put("c/1")
		w.args.Exclude, w.args.Overrides = []string{"old"}, nil
		check.Contains(t, fmt.Sprint(w.plan().Review.Warnings), "matches no file of this shard, so s3://lake/a/old/1 is not excluded")
	})
}

func TestAnAuditOfAShard(t *testing.T) {
	inWorld(t, func(w *world) {
		audit := func(index int) (found []string) {
			w.shard(index, 2)
			findings, _, err := must(w.engine().Audit(w.t.Context(), w.job(), "db.a")).Findings(10)
			check.NoError(t, err)
			for _, f := range findings {
				found = append(found, strings.TrimSpace(f.Table+" "+string(f.Code)))
			}
			return found
		}
		w.put("a/_SUCCESS")
		w.want("the findings without a table anywhere", audit(0), "[source_empty]")
		w.put("a/1")
		w.shard(1, 2)
		w.register()
		w.want("the findings of both", slices.Concat(audit(0), audit(1)), "[]")
		w.put("a/2", "stray")
		w.want("the first's findings", audit(0), "[unmatched_path]")
		check.Contains(t, fmt.Sprint(audit(1)), "[db.a ")
		w.args.PathPattern, w.args.Table = new(lakeURL+"a/**"), "db.a"
		w.want("the findings of the shard that a fixed table is not in", audit(0), "[]")
	})
}
