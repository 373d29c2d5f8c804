package addfiles

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog/memcatalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestAnApplyCommitsWhatWasReviewedOrFailsThatTableAlone(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(w *world)
		// failure is that of table a, and live are its files.
		failure, live string
	}{
		"a file arrives": {func(w *world) { w.put("a/3") }, "", "a/1 a/2"},
		"a file vanishes": {
			func(w *world) { w.lake.Remove(lakeURL + "a/2") }, "1 file of the 1 reviewed vanished", "a/1",
		},
		"a file changes": {
			func(w *world) { w.lake.Put(lakeURL+"a/2", laketest.IDs(2).Data, time.Now()) }, "a/2 has changed since the plan", "a/1",
		},
		"another run registers the file": {func(w *world) { w.register() }, "", "a/1 a/2"},
		"another run registers it and a later one during the commit": {func(w *world) {
			var once sync.Once
			w.catalog.BeforeCommit(func(table string) {
				if table == "db.a" {
					once.Do(func() {
						w.put("a/3")
						size := int64(len(oneRow.Data))
						must(0, w.catalog.Engine().Append(w.t.Context(), table, memcatalog.File{Path: lakeURL + "a/2", Size: size}, memcatalog.File{Path: lakeURL + "a/3", Size: size}))
					})
				}
			})
		}, "", "a/1 a/2 a/3"},
		"the catalog rejects the commit": {func(w *world) { w.catalog.FailNextCommits("db.a", memcatalog.Rejection) }, "commit_failed: the catalog rejected", "a/1"},
		"the commit panics": {func(w *world) {
			w.catalog.BeforeCommit(func(table string) {
				if table == "db.a" {
					panic("a library gave up")
				}
			})
		}, "commit_unknown", "a/1"},
		"the table is made anew": {func(w *world) {
			w.catalog.Engine().Drop("db.a")
			must(0, w.catalog.Engine().Create(w.t.Context(), "db.a", iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.Int64})))
		}, "dropped and created anew", ""},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.put("a/1")
				w.register()
				w.put("a/2", "b/1")
				reviewed := w.plan().Review
				c.meanwhile(w)
				failures := w.apply(reviewed)
				if c.failure == "" {
					w.want("the failures", failures, "")
				} else {
					check.Contains(w.t, failures, "db.a ", c.failure)
				}
				w.want("the files", w.live("a")+", "+w.live("b"), c.live+", b/1")
			})
		})
	}
}

func TestAScanIsAppliedWithoutReadingTheLakeAgainEvenAfterAConflict(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put("a/1")
		w.register()
		w.put("a/2", "b/1")
		engine := w.engine()
		scan := must(engine.Plan(w.t.Context(), w.job()))
		defer scan.Close()
		w.compactAndExpire()
		w.catalog.FailNextCommits("db.b", memcatalog.Rejection)
		w.lake.ForgetReads()
		outcomes := engine.ApplyScan(w.t.Context(), w.job(), scan)
		check.Contains(w.t, w.live("a"), "a/2")
		w.want("the reads and the rows", fmt.Sprint(w.lake.Reads(), rowsOf(outcomes.Errors())), "[]b/1 commit_failed")

		w.catalog.FailOpen(errors.New("no connection"))
		check.Contains(w.t, failuresOf(engine.ApplyScan(w.t.Context(), w.job(), scan)), "db.b commit_failed")
	})
}

func TestAPlanAfterARefreshSeesTheLakeAsTheRefreshDid(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put("a/1", "b/1")
		w.lake.Put(lakeURL+"b/text", []byte("some plain text here"), time.Now())
		asOf := time.Now().Format(time.RFC3339)
		w.put("b/2", "c/1")
		refresh := Refresh{Preview: w.plan(), Began: source.Cutoff{Time: time.Now()}, Spec: w.job().Spec, SameSpec: true}
		w.put("a/new")
		w.lake.Put(lakeURL+"b/looks-old", oneRow.Data, time.Unix(0, 0))
		revised := func() string {
			preview := must(w.engine().Revise(w.t.Context(), w.job(), refresh))
			return gist(preview.Review) + "; " + rowsOf(preview.Errors)
		}
		const all = "a registered 0+1, b registered 0+2, c registered 0+1; b/text unknown_format"
		w.want("the same arguments", revised(), all)
		w.want("the rows found again", rowsOf(must(w.engine().ErrorsOf(w.t.Context(), w.job(), refresh.Review))), "b/text unknown_format")
		w.args.AsOf = &asOf
		w.want("an earlier as_of", revised(), "a registered 0+1, b registered 0+1; b/text unknown_format")
		w.args.AsOf, w.args.Exclude, refresh.SameSpec = nil, []string{"text"}, false
		w.want("other arguments", revised(), "a registered 0+1, b registered 0+2, c registered 0+1; ")
		w.want("the refresh's own review", gist(refresh.Review)+"; "+rowsOf(refresh.Errors), all)
	})
}

// Runs race each other and an engine's maintenance, and commits fail in every way. No file is then in a table twice, or back after it was retired.
func TestRandomRacesLoseAndDoubleNoFile(t *testing.T) {
	faults := []memcatalog.Fault{{}, {}, {}, memcatalog.Conflict, memcatalog.DeliveredTwice, memcatalog.RequestLost, memcatalog.AnswerLost, memcatalog.Rejection}
	for seed := range uint64(12) {
		inWorld(t, func(w *world) {
			random := rand.New(rand.NewPCG(seed, 0))
			w.catalog.SetTraits(catalog.Traits{MayConflictWithItself: true})
			w.memory = int64(random.IntN(2)) << 20
			var want []string
			for round := range 4 {
				var racers []func()
				for racer := range 1 + random.IntN(3) {
					want = append(want, fmt.Sprintf("a/%d-%d", round, racer))
					w.put(want[len(want)-1])
					reviewed := w.plan().Review
					racers = append(racers, func() { w.apply(reviewed) })
				}
				w.catalog.FailNextCommits("db.a", faults[random.IntN(len(faults))], faults[random.IntN(len(faults))], faults[random.IntN(len(faults))])
				var all sync.WaitGroup
				for _, racer := range racers {
					all.Go(racer)
				}
				all.Wait()
				w.catalog.FailCommits(nil)
				w.register()
				ours := slices.DeleteFunc(strings.Fields(w.live("a")), func(path string) bool { return strings.HasPrefix(path, "mem:") })
				w.want(fmt.Sprint("the files with seed ", seed), ours, want)
				if random.IntN(2) == 0 {
					w.compactAndExpire()
					want = nil
				}
			}
		})
	}
}
