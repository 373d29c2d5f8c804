package addfiles

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	icebergcatalog "github.com/apache/iceberg-go/catalog"
	icebergtable "github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestAPlanWritesNothingAndASecondOneHasNoWork(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put("a/k=1/1", "a/k=2/2", "b/1", "b/_SUCCESS", "stray")
		first := w.plan()
		w.want("the plan", fmt.Sprint(gist(first.Review), "; ", rowsOf(first.Errors), "; ", first.Review.Skipped), "a registered 0+2, b registered 0+1; stray unmatched_path; 1")
		w.want("what it wrote", w.catalog.Files(), "[]")
		w.want("the failures", w.apply(first.Review), "")
		w.want("the files", w.live("a"), "a/k=1/1 a/k=2/2")
		w.lake.ForgetReads()
		w.want("the second plan", gist(w.plan().Review), "a registered 2+0, b registered 1+0")
		w.want("its reads", w.lake.Reads(), "[]")
	})
}

func TestATableIsPlannedWhileTheListingGoesOn(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put("a/1", "b/1", "b/2", "c/1")
		w.lake.SetPageSize(1)
		readEarly := 0
		w.lake.Fail(func(op memstore.Op, path string) error {
			if op == memstore.OpList && path == lakeURL+"c/" {
				time.Sleep(time.Minute)
				readEarly = len(w.lake.Reads())
			}
			return nil
		})
		w.want("the plan", gist(w.plan().Review), "a registered 0+1, b registered 0+2, c registered 0+1")
		w.want("whether a file was read before the listing ended", readEarly > 0, true)
	})
}

func TestTheSameLakeGivesTheSameReviewWhateverTheTimingAndTheMemory(t *testing.T) {
	inWorld(t, func(w *world) {
		for i := range 120 {
			w.put(fmt.Sprintf("t%d/k=%d/%d", i%6, i%20, i))
		}
		w.register()
		for i := range 120 {
			w.lake.Put(fmt.Sprintf("%st%d/k=%d/more-%d", lakeURL, i%6, i%20, i), laketest.Parquet(fmt.Sprintf("id long, c%d int", i%7), laketest.Row{1, 1}).Data, time.Now())
		}
		w.lake.Fail(func(op memstore.Op, path string) error {
			time.Sleep(rand.N(time.Second))
			if op == memstore.OpList && strings.Contains(path, "t0/k=") || op == memstore.OpRead && strings.HasSuffix(path, "7") {
				return store.ErrDenied
			}
			return nil
		})
		var first string
		for i := range 6 {
			w.memory = []int64{1 << 20, 0}[i%2]
			w.lake.SetPageSize(1 + 7*i)
			preview := w.plan()
			if got := string(must(json.Marshal(preview.Review))) + rowsOf(preview.Errors); i == 0 {
				first = got
			} else {
				w.want("a later review", got, first)
			}
		}
	})
}

func TestFilesInAFolderThatCannotBeListedAreNotMissing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put("a/x/1", "a/y/2", "b/1", "b/2")
		w.register()
		w.lake.Remove(lakeURL + "b/2")
		w.lake.Fail(func(op memstore.Op, path string) error {
			return map[string]error{"list" + lakeURL + "a/x/": store.ErrDenied}[string(op)+path]
		})
		preview := w.plan()
		w.want("the plan", gist(preview.Review), "a refused 2+0, b registered 1+0")
		w.want("the rows", rowsOf(preview.Errors), "a/x/ table_refused, b/2 file_missing")
	})
}

func TestOnlyTheTableThatNeedsATemporaryFileIsRefusedWithoutOne(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	// Each size is too small for another of the large table's stages.
	for _, memory := range []int64{4 << 10, 24 << 10, 64 << 10} {
		inWorld(t, func(w *world) {
			w.memory = memory
			wide := laketest.Parquet("a string, b string, c string", laketest.Row{strings.Repeat("a", 30), strings.Repeat("b", 30), strings.Repeat("c", 30)})
			for i := range 400 {
				w.lake.Put(fmt.Sprintf("%slarge/%d-%040d", lakeURL, i, i), wide.Data, time.Now())
				w.lake.Put(fmt.Sprintf("%ssmall%d/%d", lakeURL, i%50, i), oneRow.Data, time.Now())
			}
			first := w.plan().Review
			check.Contains(w.t, first.Tables["db.large"].Reason, "temporary file: no such file or directory; free some space there, or set TMPDIR")
			w.want("the tables with work", len(first.Work()), 50)
			w.want("the failures", w.apply(first), "")
			second := w.plan().Review
			w.want("the work left", second.Work(), "map[]")
			w.want("the refused table", second.Tables["db.large"], first.Tables["db.large"])
		})
	}
}

func TestAFileFromTheFutureNeitherComesBackNorHoldsBackOthers(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put("a/1")
		w.lake.Put(lakeURL+"a/2096", oneRow.Data, time.Date(2096, 1, 1, 0, 0, 0, 0, time.UTC))
		w.register()
		rows := "a/1 possibly_retired, a/2096 possibly_retired"
		for _, later := range []string{"a/3", "a/4"} {
			w.compactAndExpire()
			w.put(later)
			preview := w.plan()
			w.want("the rows", rowsOf(preview.Errors), rows)
			w.want("the failures", w.apply(preview.Review), "")
			check.Contains(w.t, w.live("a"), later)
			rows += ", " + later + " possibly_retired"
		}
	})
}

func TestANamedFileThatDoesNotExistIsNotFoundAfterExpiryToo(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put("a/1")
		w.register()
		w.compactAndExpire()
		w.args.Files = []string{lakeURL + "a/1", lakeURL + "a/typo"}
		w.want("the rows", rowsOf(w.plan().Errors), "a/1 possibly_retired, a/typo file_not_found")
	})
}

func TestARememberedTableReportsItsLostFiles(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put("a/1", "b/1")
		w.register()
		w.lake.Remove(lakeURL + "a/1")
		w.want("the rows without a memory of it", rowsOf(w.plan().Errors), "")
		w.want("the rows with one", rowsOf(w.plan("db.a", "db.b", "db.never").Errors), "a/1 file_missing")
	})
}

func TestACatalogsFailureRefusesOneTableUnlessItIsDown(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put("a/1", "b/1")
		down := &net.OpError{Op: "dial", Err: errors.New("connection refused")}
		w.catalog.FailLoads("db.a", down)
		preview := w.plan()
		w.want("the plan", fmt.Sprint(gist(preview.Review), "; ", rowsOf(preview.Errors), "; ", preview.Review.Tables["db.a"].LoadFailed),
			"a refused 0+0, b registered 0+1; a/1 table_refused; true")
		w.catalog.FailLoads("db.b", down)
		_, err := w.engine().Plan(w.t.Context(), w.job())
		check.Contains(w.t, fmt.Sprint(err), "cannot be used: dial: connection refused")
	})
}

func TestTheTraitsOfACatalogShowInThePlan(t *testing.T) {
	inWorld(t, func(w *world) {
		w.catalog.SetTraits(catalog.Traits{FoldsCase: true, UnsafeCommits: "Unsafe.", ForbidsOutsideFiles: "Inside."})
		w.args.Overrides = map[string]config.Options{"db.typo": {}}
		w.put("A/1", "a/1", "b/1")
		r := w.plan().Review
		w.want("the plan", gist(r), "A refused 0+0, a refused 0+0, b registered 0+1")
		w.want("the warnings", fmt.Sprint(r.Warnings[0].Code, " ", r.Warnings[1].Code, r.Warnings[2:]), fmt.Sprint("unused_override empty_override",
			finding.Warnings{{Code: "files_outside_table", Text: "All tables: Inside."}, {Code: "unsafe_catalog", Text: "All tables: Unsafe."}}))
	})
}

func TestAnInterruptedPlanIsAnErrorAndNotAShorterPlan(t *testing.T) {
	for requests := range int64(8) {
		inWorld(t, func(w *world) {
			w.put("a/1", "a/2", "b/1")
			ctx, interrupt := context.WithCancel(w.t.Context())
			defer interrupt()
			var seen atomic.Int64
			w.lake.Fail(func(memstore.Op, string) error {
				if seen.Add(1) > requests {
					interrupt()
				}
				return nil
			})
			_, err := w.engine().Plan(ctx, w.job())
			w.want("the error", err, "the plan was cut short: context canceled")
		})
	}
}

func TestAWatermarkOfAnEarlierReleaseIsKeptWhileAnyFileIsOutOfSight(t *testing.T) {
	inWorld(t, func(w *world) {
		ctx, engine := w.t.Context(), w.catalog.Engine()
		schema := iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.Int64})
		must(0, engine.Create(ctx, "db.a", schema, icebergcatalog.WithLocation(lakeURL+"a")))
		w.lake.Put(lakeURL+"a/2096", oneRow.Data, time.Date(2096, 1, 1, 0, 0, 0, 0, time.UTC))
		w.register()
		_, _, err := engine.CommitTable(ctx, []string{"db", "a"}, nil, []icebergtable.Update{icebergtable.NewRemovePropertiesUpdate([]string{history.FutureTimesKey})})
		check.NoError(w.t, err)
		w.put("a/2")
		w.args.Exclude = []string{"2096"}
		w.register()
		w.compactAndExpire()
		w.args.Exclude = []string{"a/data/**"}
		w.want("the rows", rowsOf(w.plan().Errors), "a/2 possibly_retired, a/2096 possibly_retired")
	})
}

func TestProgressCountsEveryFileOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put("a/1")
		w.register()
		w.put("a/2", "b/1", "b/_delta_log/0.json", "c/1")
		w.catalog.FailLoads("db.c", errors.New("denied"))
		engine := NewOn(config.Settings{CacheDir: w.t.TempDir()}, w.engine().ground)
		for _, cache := range []string{"cold", "warm"} {
			ends := make(chan report.Progress, 2)
			must(engine.Plan(w.t.Context(), Job{Spec: w.job().Spec, Progress: func(p report.Progress) { ends <- p }})).Close()
			listing, planning := <-ends, <-ends
			w.want("the ends with a "+cache+" cache", fmt.Sprint(listing.Done, planning.Done, planning.Total), "5 4 4")
		}
	})
}
