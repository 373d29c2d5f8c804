package addfiles

import (
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func (w *world) summary() report.Summary { return w.plan().Review.Summary(w.args.Written()) }

func (w *world) said() string {
	s := w.summary()
	return check.Flat(s.Title() + "\n" + s.Text())
}

func TestBadlyNamedFoldersAreBlockedTablesAndNoMismatch(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put("a.b/1", "a.b/2", "c d/1")
		w.want("the warnings", w.plan().Review.Warnings, "[]")
		check.Contains(w.t, w.said(), "2 tables: 0 ready, 0 need a look, 2 blocked", "(3 files) a.b, c d: normalize_table_names = true")

		// Normalizing would give a table that exists a second name.
		w.put("Orders/1")
		w.register()
		check.Contains(w.t, w.said(), "if the tables that exist under other names may be registered anew", "# normalize_table_names = true")
	})
}

func TestNormalizingIsAChoiceIfItWouldMergeTwoFolders(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put("my.t/1", "my_t/1")
		check.Contains(w.t, w.said(), "one of the folders that would share the table db.my_t", "# normalize_table_names = true")
	})
}

func TestARefusalHasEachReasonOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put("a/0")
		w.register()
		for _, other := range []string{"x", "y", "z"} {
			w.lake.Put(lakeURL+"a/"+other, laketest.Parquet("id string, "+other+" long", []any{"a", 1}).Data, time.Now())
		}
		reason := w.plan().Review.Tables["db.a"].Reason
		check.Contains(w.t, reason, "in 3 files (first: s3://lake/a/x)")
		check.Equal(w.t, "the times", strings.Count(reason, "is string"), 1)
	})
}

func TestEachCauseHasItsArgumentOrItsRemedy(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put("gone/1", "gone/2")
		w.register()
		w.lake.Remove(lakeURL + "gone/1")
		w.put("stray", "delta/1", "delta/_delta_log/0.json", "text/1", "cut/1")
		for _, path := range []string{"text/1.csv", "text/2.csv", "text/3.csv", "text/4.csv"} {
			w.lake.Put(lakeURL+path, []byte("a,b\n1,2\n3,4\n5,6\n"), time.Now())
		}
		w.lake.Put(lakeURL+"cut/2", oneRow.Data[:40], time.Now())
		check.Contains(w.t, w.said(), "4 tables: 0 ready, 3 need a look, 1 blocked",
			`The folder belongs to a table with its own log db.delta: table_logs = ["delta"]`,
			`Registered files are gone from storage (1 file) db.gone, if the table should follow the lake's overwrites and deletions: mode = "mirror"`,
			`(4 files) db.text, if no file of that kind is wanted: exclude = ["*.csv"]`, `db.cut, if you do not want those files: exclude = ["cut/2"]`,
			`Files that path_pattern does not match (1 file) If you do not want those files: exclude = ["s3://lake/stray"]`)
	})
}

func TestCreatingTablesSaysOnceThatMaintenanceCanDeleteFiles(t *testing.T) {
	for name, c := range map[string]struct {
		set   func(*world)
		times int
	}{
		"by default":      {func(*world) {}, 1},
		"under mirror":    {func(w *world) { w.args.Mode = new("mirror") }, 0},
		"with gc off":     {func(w *world) { w.args.TableProperties = map[string]string{"gc.enabled": "false"} }, 0},
		"once they exist": {func(w *world) { w.register(); w.put("a/2") }, 0},
	} {
		inWorld(t, func(w *world) {
			w.put("a/1", "b/1", "c/1", "d/1")
			c.set(w)
			w.want(name, strings.Count(w.said(), "can delete the lake's files All 4 new tables"), c.times)
			check.Contains(w.t, w.said(), "4 tables: 4 ready")
		})
	}
}

func TestTheSummaryCountsBytesAndWaitingFilesNameTheirTables(t *testing.T) {
	inWorld(t, func(w *world) {
		w.args.Mode = new("mirror")
		w.put("a/1", "a/2", "a/3")
		w.register()
		w.lake.Remove(lakeURL + "a/1")
		w.lake.Put(lakeURL+"b/1", laketest.IDs(1, 2).Data, time.Now())
		w.args.AsOf = new(time.Now().Format(time.RFC3339))
		w.put("c/late")
		tables := w.summary().Tables
		w.want("the bytes", []int64{tables[0].Changes.RemovedBytes, tables[1].AddedBytes}, []int{len(oneRow.Data), len(laketest.IDs(1, 2).Data)})
		check.Contains(w.t, w.summary().Warnings[0].Text, "1 file modified after", "in db.c.")
	})
}
