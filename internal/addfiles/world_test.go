package addfiles

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog/memcatalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

const lakeURL = "s3://lake/"

// world is a lake and a catalog in memory. Tests run it in a synctest bubble, where waits take no time.
type world struct {
	t        *testing.T
	lake     *memstore.Store
	catalog  *memcatalog.Catalog
	args     config.Arguments
	identity source.Identity
	memory   int64
	cacheDir string
	// exactFiles is 0 for the default.
	exactFiles int
	// lakeProperties choose no other store here.
	lakeProperties map[string]string
}

func inWorld(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) {
		test(&world{
			t: t, lake: memstore.New(), catalog: memcatalog.New(), memory: spill.DefaultMemory,
			args: config.Arguments{PathPattern: new(lakeURL + "{t}/**"), Table: "db.{t}"},
		})
	})
}

// engine is new each time, as Terraform's processes are.
func (w *world) engine() *Engine {
	settings := config.Settings{Catalog: w.catalog.Address(), CacheDir: w.cacheDir, Lake: w.lakeProperties}
	return NewOn(settings, Ground{Catalog: w.catalog, Stores: w.lake, Pool: spill.NewPool(w.memory), ExactFiles: w.exactFiles})
}

func (w *world) job() Job { return Job{Spec: must(w.args.Spec()), Identity: w.identity} }

var oneRow = laketest.IDs(1)

// put writes files in a second of their own.
func (w *world) put(paths ...string) {
	time.Sleep(time.Second)
	for _, path := range paths {
		w.lake.Put(lakeURL+path, oneRow.Data, time.Now())
	}
	time.Sleep(time.Second)
}

// plan passes the review through JSON, as a saved plan does.
func (w *world) plan(remembered ...string) Preview {
	scan := must(w.engine().Plan(w.t.Context(), w.job(), remembered...))
	defer scan.Close()
	preview := Preview{Errors: scan.Errors}
	must(0, json.Unmarshal(must(json.Marshal(scan.Review)), &preview.Review))
	return preview
}

// apply returns the failures, as "table code: cause".
func (w *world) apply(reviewed *review.Review) string {
	return failuresOf(w.engine().Apply(w.t.Context(), w.job(), reviewed))
}

func failuresOf(outcomes Outcomes) string {
	var failures []string
	for _, name := range slices.Sorted(maps.Keys(outcomes)) {
		if f := outcomes[name].Failure; f != nil {
			failures = append(failures, fmt.Sprintf("%s %s: %s", name, f.Code, f.Cause))
		}
	}
	return strings.Join(failures, "\n")
}

func (w *world) register() {
	w.t.Helper()
	w.want("the failures", w.apply(w.plan().Review), "")
}

// live is a table's files, as iceberg-go reads them.
func (w *world) live(table string) string {
	return strings.ReplaceAll(strings.Join(must(w.catalog.Engine().LiveFiles(w.t.Context(), "db."+table)), " "), lakeURL, "")
}

// compactAndExpire has an engine replace all files of db.a, and lose the history of it.
func (w *world) compactAndExpire() {
	ctx, engine, name := w.t.Context(), w.catalog.Engine(), "db.a"
	own := func(what string) memcatalog.File {
		time.Sleep(time.Second)
		return memcatalog.File{Path: fmt.Sprint(must(engine.Table(ctx, name)).Location(), "/data/", what, time.Now().Unix()), Size: 1, Rows: 1}
	}
	// The manifest of the first still names what it removed.
	for range 2 {
		must(0, engine.Replace(ctx, name, must(engine.LiveFiles(ctx, name)), own("compacted")))
	}
	must(0, engine.Expire(ctx, name))
}

// rowsOf has the error rows as "a/1 read_failed".
func rowsOf(errors report.Errors) string {
	var rows []string
	must(0, errors.Each(func(row report.ErrorRow) error {
		rows = append(rows, strings.TrimPrefix(row.File, lakeURL)+" "+row.Code)
		return nil
	}))
	return strings.Join(rows, ", ")
}

// gist has each table's status, with the files that it has and gets.
func gist(r *review.Review) string {
	var tables []string
	for _, name := range slices.Sorted(maps.Keys(r.Tables)) {
		t := r.Tables[name]
		tables = append(tables, fmt.Sprintf("%s %s %d+%d", strings.TrimPrefix(name, "db."), t.Status, t.AlreadyRegistered.Files, t.Added.Files))
	}
	return strings.Join(tables, ", ")
}

// want compares values as they print.
func (w *world) want(what string, got, want any) {
	w.t.Helper()
	check.Equal(w.t, what, fmt.Sprint(got), fmt.Sprint(want))
}
