package listing

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

const bucket = "s3://b/"

var modified = time.Unix(1000, 0)

func storeWith(paths ...string) *memstore.Store {
	s := memstore.New()
	s.SetPageSize(2)
	for _, p := range paths {
		s.Put(bucket+p, []byte("x"), modified)
	}
	return s
}

func lakeOn(stores store.Opener, pattern string) Lake {
	return Lake{
		Router: must(route.NewRouter(must(route.ParsePattern(pattern, "/")), must(route.ParseTemplate("db.{t}")), nil)),
		Stores: stores, Space: spilltest.Space(), Listed: func(int) {},
	}
}

func foldersOn(stores store.Opener, pattern string) Folders {
	return Folders{Lake: lakeOn(stores, pattern), OwnFolders: func(_ context.Context, table string) (string, []string, error) {
		return map[string]string{"db.ours": "s3a://b/ours/metadata/"}[table], nil, map[string]error{"db.down": errors.New("503")}[table]
	}}
}

func failing(s *memstore.Store, op memstore.Op, err error, suffixes ...string) *memstore.Store {
	s.Fail(func(asked memstore.Op, path string) error {
		if asked == op && slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(path, suffix) }) {
			return err
		}
		return nil
	})
	return s
}

// found is all that a source has yielded. The last value of a name counts.
type found struct {
	order     []string
	tables    map[string]source.Table
	leftovers source.Leftovers
	err       error
}

func collect(t *testing.T, s source.Source, selection source.Selection) found {
	f := found{tables: map[string]source.Table{}}
	for table, err := range s.Tables(t.Context(), selection) {
		switch {
		case err != nil:
			f.err = err
		case table.Name == "":
			f.leftovers = table.Leftovers
		default:
			f.order, f.tables[table.Name] = append(f.order, table.Name), table
		}
	}
	return f
}

// describe has each table's file names, with ? after an incomplete list and the code of a refusal, and then the leftovers.
func (f found) describe(t *testing.T) string {
	var parts []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(f.order))) {
		table := f.tables[name]
		part := fmt.Sprint(name, spilltest.Map(t, table.Files, func(f source.File) string { return path.Base(f.Path) }))
		if !table.Complete {
			part += "?"
		}
		if table.Err != nil {
			part += " not kept"
		}
		if table.Refusal != nil {
			part += " " + string(table.Refusal.Code)
		}
		parts = append(parts, part)
	}
	parts = append(parts, spilltest.Map(t, f.leftovers.Unrouted, func(r finding.Row) string { return path.Base(r.File) + " " + string(r.Code) })...)
	if f.leftovers.Skipped+f.leftovers.Late > 0 {
		parts = append(parts, fmt.Sprintf("%d skipped, %d late", f.leftovers.Skipped, f.leftovers.Late))
	}
	for _, w := range f.leftovers.Warnings {
		parts = append(parts, string(w.Code))
	}
	if f.err != nil {
		return f.err.Error()
	}
	return strings.Join(parts, "; ")
}

func TestWhatAListingYields(t *testing.T) {
	unavailable, only := errors.New("503"), func(table, folder string) source.Selection {
		return source.Selection{Only: map[string]string{table: bucket + folder}}
	}
	for name, c := range map[string]struct {
		store     *memstore.Store
		pattern   string
		selection source.Selection
		want      string
	}{
		"each path has one fate": {
			store: storeWith("a/2", "a/1", "a/_SUCCESS", "b/k=1/3", "stray", "c.d/4"),
			want:  "db.a[1 2]; db.b[3]; 4 bad_table_name; stray unmatched_path; 1 skipped, 0 late",
		},
		"a table may lie in many folders": {store: storeWith("x/a/1", "x/b/2", "y/a/3"), pattern: "*/{t}/**", want: "db.a[1 3]; db.b[2]"},
		"the cut-off holds back only what has no table": {
			store: storeWith("a/1", "stray"), selection: source.Selection{AsOf: source.Cutoff{Time: modified.Add(-time.Second)}}, want: "db.a[1]; 0 skipped, 1 late",
		},
		"a remembered table is yielded without files":   {store: storeWith("a/1"), selection: source.Selection{Remembered: []string{"db.a", "db.b"}}, want: "db.a[1]; db.b[]"},
		"a selected table is yielded alone":             {store: storeWith("a/1", "b/2", "stray"), selection: only("db.b", "b/"), want: "db.b[2]"},
		"also when its folder is gone":                  {store: storeWith("a/1"), selection: only("db.b", "b/"), want: "db.b[]"},
		"and is incomplete if that cannot be listed":    {store: failing(storeWith("b/1"), memstore.OpList, unavailable, "b/b/"), selection: only("db.b", "b/"), want: "db.b[]? table_refused"},
		"a folder that cannot be listed is its own row": {store: failing(storeWith("a/1", "a/x/2", "b/3"), memstore.OpList, store.ErrDenied, "/x/"), want: "db.a[1 x]? table_refused; db.b[3]"},
		"one that could hold any table ends the run": {
			store: failing(storeWith("x/a/1", "y/a/2"), memstore.OpList, store.ErrDenied, "/y/", "/x/"), pattern: "*/{t}/**",
			want: "s3://b/x/ cannot be listed: access denied. Check the storage credentials, and that they may list that folder.",
		},
		"a log refuses its own table": {store: storeWith("a/1", "a/_delta_log/0.json", "b/2"), want: "db.a[1] foreign_table; db.b[2]; 1 skipped, 0 late"},
		"also when it is listed last": {
			store: storeWith("A/1", "A/2", "B/3", "B/4", "_delta_log/0.json"), want: "db.A[1 2] foreign_table; db.B[3 4] foreign_table; 1 skipped, 0 late",
		},
		"the log of the very table is skipped": {
			store: storeWith("ours/1", "ours/metadata/0.metadata.json", "other/2", "other/metadata/0.metadata.json"),
			want:  "db.other[2 0.metadata.json] foreign_table; db.ours[1]; 1 skipped, 0 late",
		},
		"whose it is cannot be told while the catalog fails": {
			store: storeWith("down/1", "down/metadata/0.metadata.json"), want: "db.down[1 0.metadata.json] table_refused",
		},
		"a folder that is merely called metadata is data": {store: storeWith("a/metadata/1"), want: "db.a[1]"},
		"a log above the pattern counts":                  {store: storeWith("t/_delta_log/0.json", "t/d=1/a/1"), pattern: "t/d=1/{t}/**", want: "db.a[1] foreign_table"},
		"a denial there only warns": {
			store: failing(storeWith("t/d=1/a/1"), memstore.OpPeek, store.ErrDenied, "/"), pattern: "t/d=1/{t}/**", want: "db.a[1]; log_unchecked",
		},
		"any other failure there refuses": {
			store: failing(storeWith("t/d=1/a/1"), memstore.OpPeek, unavailable, "_delta_log/"), pattern: "t/d=1/{t}/**", want: "db.a[1] table_refused",
		},
		"no match is a warning": {store: storeWith("a/1"), pattern: "{t}", want: "1 unmatched_path; nothing_matched"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.pattern == "" {
				c.pattern = "{t}/**"
			}
			if got := collect(t, foldersOn(c.store, bucket+c.pattern), c.selection).describe(t); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestARecordHasItsVersionAndThePartitionBelowThePlaceholder(t *testing.T) {
	lake := lakeOn(storeWith("env=1/a/day=x%20y/1"), bucket+"*/{t}/**")
	for _, s := range []source.Source{Folders{Lake: lake}, Files{Lake: lake, Paths: PathList{bucket + "env=1/a/day=x%20y/1"}}} {
		f := spilltest.All(t, collect(t, s, source.Selection{}).tables["db.a"].Files)[0]
		if fmt.Sprint(f.Partition.Values()) != "[{day x y false false}]" || f.Size != 1 || f.ModTime != modified.UnixNano() || f.ETag == "" {
			t.Errorf("%T gives %+v", s, f)
		}
	}
}

// reversed lists as a store does that finds folders in another order.
type reversed struct{ *memstore.Store }

func (r reversed) For(context.Context, string) (store.Store, error) { return r, nil }

func (r reversed) List(ctx context.Context, folder string, options store.ListOptions, emit func(store.Batch)) error {
	var all []store.Object
	err := r.Store.List(ctx, folder, options, func(b store.Batch) { all = append(all, b.Objects...) })
	slices.Reverse(all)
	emit(store.Batch{Objects: all})
	return err
}

func TestTheFirstUnlistedFolderGivesTheReasonInAnyOrder(t *testing.T) {
	s := failing(storeWith("a/x/1", "a/y/2", "a/z/3"), memstore.OpList, store.ErrDenied, "/x/", "/y/", "/z/")
	for _, stores := range []store.Opener{s, reversed{s}} {
		refusal := collect(t, foldersOn(stores, bucket+"{t}/**"), source.Selection{}).tables["db.a"].Refusal
		if !strings.HasPrefix(refusal.Cause, "s3://b/a/x/ cannot be listed") {
			t.Errorf("%T gives %s", stores, refusal.Cause)
		}
	}
}

// hasty calls a folder done after each batch of it.
type hasty struct{ *memstore.Store }

func (h hasty) For(context.Context, string) (store.Store, error) { return h, nil }

func (h hasty) List(ctx context.Context, folder string, options store.ListOptions, emit func(store.Batch)) error {
	return h.Store.List(ctx, folder, options, func(b store.Batch) { emit(store.Batch{Objects: b.Objects, Done: []string{bucket + "a/"}}) })
}

func TestATableIsYieldedAgainIfMoreOfItsFilesTurnUp(t *testing.T) {
	f := collect(t, foldersOn(hasty{storeWith("a/1", "a/2", "a/3", "b/4", "b/5")}, bucket+"{t}/**"), source.Selection{})
	if got := f.describe(t); got != "db.a[1 2 3]; db.b[4 5]" || fmt.Sprint(f.order) != "[db.a db.a db.b]" {
		t.Errorf("got %s, in the order %s", got, f.order)
	}
}

func TestAReaderThatStopsEarlyEndsTheListing(t *testing.T) {
	yielded := 0
	for range foldersOn(storeWith("a/1", "b/2", "c/3", "d/4", "e/5"), bucket+"{t}/**").Tables(t.Context(), source.Selection{}) {
		yielded++
		break
	}
	if yielded != 1 {
		t.Errorf("%d tables were yielded", yielded)
	}
}

func TestATableWhoseListCannotBeKeptIsRefusedAlone(t *testing.T) {
	t.Setenv("TMPDIR", path.Join(t.TempDir(), "missing"))
	s := storeWith("small/1")
	for i := range 100 {
		s.Put(fmt.Sprint(bucket, "large/", i), nil, modified)
	}
	folders := foldersOn(s, bucket+"{t}/**")
	folders.Space = spill.NewPool(500).NewSpace()
	if got := collect(t, folders, source.Selection{}).describe(t); got != "db.large[]? not kept; db.small[1]" {
		t.Errorf("got %s", got)
	}
}

func TestAListOfFilesIsTheWholeTruth(t *testing.T) {
	s := storeWith("a/1", "a/2", "a/_delta_log/0.json", "b/3")
	files := Files{Lake: lakeOn(s, bucket+"{t}/**"), Paths: PathList{bucket + "a/1", bucket + "a/9", bucket + "a/1", bucket + "stray"}}
	f := collect(t, files, source.Selection{})
	if got := f.describe(t); got != "db.a[1 9]; stray unmatched_path" || len(f.order) != 1 {
		t.Errorf("got %s, in the order %s", got, f.order)
	}
	if missing := spilltest.All(t, f.tables["db.a"].Files)[1]; missing.IsKnown() || missing.Problem.Code != finding.FileNotFound {
		t.Errorf("the missing file is %+v", missing)
	}
	files.Paths = PathList{}
	if got := collect(t, files, source.Selection{}).describe(t); got != "nothing_matched" {
		t.Errorf("an empty list gives %s", got)
	}
}
