package store_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/storetest"
)

// routed lists top/lake/ with the fates of a pattern below it.
func routed(t *testing.T, disk store.Store, top, pattern string, exclude ...string) (*route.Router, storetest.Listing) {
	t.Helper()
	parsed, err := route.ParsePattern("lake/"+pattern, top)
	must(t, err)
	template, err := route.ParseTemplate("db.{table}")
	must(t, err)
	var globs []*route.Glob
	for _, text := range exclude {
		glob, err := route.ParseGlob(text, top)
		must(t, err)
		globs = append(globs, glob)
	}
	router, err := route.NewRouter(parsed, template, globs)
	must(t, err)
	listing, err := storetest.List(t, disk, router.Prefix(), store.ListOptions{Fate: router.Fate})
	must(t, err)
	return router, listing
}

// registered returns the path under which each table takes each file: its own, or else the first.
func registered(router *route.Router, objects []store.Object) []string {
	winners := map[[2]string]string{}
	for _, o := range objects {
		table := router.Route(o.Path).Table
		key := [2]string{table, cmp.Or(o.Target, o.Path)}
		rival, contested := winners[key]
		if table != "" && (!contested || o.Target == "" || rival != key[1] && o.Path < rival) {
			winners[key] = o.Path
		}
	}
	var paths []string
	for _, path := range winners {
		paths = append(paths, strings.TrimPrefix(path, router.Prefix()))
	}
	slices.Sort(paths)
	return paths
}

func TestLinksLeaveEachFileItsPath(t *testing.T) {
	for name, c := range map[string]struct {
		pattern          string
		exclude, entries []string
		want             []string
		listed           int
	}{
		"a link beside its folder is listed too, and loses": {
			entries: []string{"lake/t/2024/a", "lake/t/0latest -> lake/t/2024"}, want: []string{"t/2024/a"}, listed: 2,
		},
		"a link back up is not followed": {entries: []string{"lake/t/d/a", "lake/t/d/up -> lake/t"}, want: []string{"t/d/a"}, listed: 1},
		"a link wins if only its path matches": {
			pattern: "{table}/data/*", entries: []string{"lake/t/v2/a", "lake/t/data -> lake/t/v2"}, want: []string{"t/data/a"}, listed: 2,
		},
		"a link into a hidden folder wins, with the links behind it": {
			entries: []string{"lake/t/_s/a", "out/b", "lake/t/_s/more -> out", "lake/t/shown -> lake/t/_s"},
			want:    []string{"t/shown/a", "t/shown/more/b"}, listed: 4,
		},
		"two tables each get a folder that both link to": {
			entries: []string{"x/a", "y/b", "x/y -> y", "lake/t/x -> x", "lake/u/x -> x"},
			want:    []string{"t/x/a", "t/x/y/b", "u/x/a", "u/x/y/b"}, listed: 4,
		},
		"an excluded path does not use up a link": {
			exclude: []string{"t/a/y/**"}, entries: []string{"y/b", "x/y -> y", "lake/t/a -> x", "lake/t/b -> x"},
			want: []string{"t/b/y/b"}, listed: 2,
		},
		"a link that leads back up on its first path is followed on another": {
			entries: []string{"x/a", "x/sub/y -> y", "y/z -> z", "z/x -> x", "lake/t/1 -> x/sub", "lake/t/2 -> w", "w/y -> y"},
			want:    []string{"t/2/y/z/x/a"}, listed: 1,
		},
		"a link that two others lead to is followed under the first path only": {
			entries: []string{"y/b", "x/y -> y", "lake/t/a -> x", "lake/t/a-1 -> x"}, want: []string{"t/a-1/y/b"}, listed: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			disk, top := onDisk(t, c.entries...)
			router, listing := routed(t, disk, top, cmp.Or(c.pattern, "{table}/**"), c.exclude...)
			if got := registered(router, listing.Objects); !slices.Equal(got, c.want) || len(listing.Objects) != c.listed {
				t.Errorf("registered %v out of %v; want %v out of %d", got, listing.Paths(top), c.want, c.listed)
			}
			if !slices.Contains(listing.Done, top+"lake/t/") {
				t.Errorf("the table's folder is not among the finished folders %v", listing.Done)
			}
		})
	}
}

func TestFoldersThatAllLinkToEachOtherAreListedABoundedNumberOfTimes(t *testing.T) {
	const folders, links = 12, 12 * 11
	for name, c := range map[string]struct {
		parent string
		tables int
	}{"in one table": {"lake/t/", 1}, "as a table each": {"lake/", folders}} {
		t.Run(name, func(t *testing.T) {
			var entries []string
			for from := range folders {
				entries = append(entries, fmt.Sprintf("%sf%d/part", c.parent, from))
				for to := range folders {
					entries = append(entries, fmt.Sprintf("%sf%d/to%d -> %[1]sf%[3]d", c.parent, from, to))
				}
			}
			disk, top := onDisk(t, entries...)
			router, listing := routed(t, disk, top, "{table}/**")
			if got, most := len(listing.Objects), folders+links+links*c.tables; got > most {
				t.Errorf("listed %d paths, want at most %d", got, most)
			}
			if got := registered(router, listing.Objects); len(got) != folders*c.tables {
				t.Errorf("registered %d files, want %d", len(got), folders*c.tables)
			}
			_, again := routed(t, disk, top, "{table}/**")
			if diff := gocmp.Diff(listing, again); diff != "" {
				t.Errorf("two listings differ:\n%s", diff)
			}
		})
	}
}

func TestALinkThatMayLeadToUnlistedFilesIsAnError(t *testing.T) {
	// Only the last of these paths to y/z has not passed x, and so may follow the link to it.
	entries := []string{"x/a", "x/sub/y -> y", "y/z -> z", "z/x -> x", "lake/t/last -> w", "w/y -> y"}
	for i := range 20 {
		entries = append(entries, fmt.Sprintf("x/sub/y%d -> y", i))
	}
	disk, top := onDisk(t, append(entries, "lake/t/first -> x/sub")...)
	_, listing := routed(t, disk, top, "{table}/**")
	if o := listing.Objects; len(o) != 1 || o[0].Path != top+"lake/t/first/y/z/x/" || !strings.Contains(fmt.Sprint(o[0].Err), "remove the links that lead back up") {
		t.Errorf("got %+v", o)
	}
}

// everyPath follows every link that does not lead back up, however long that takes.
func everyPath(t *testing.T, folder string, chain []string) (objects []store.Object) {
	own, err := filepath.EvalSymlinks(folder)
	must(t, err)
	own += "/"
	if slices.ContainsFunc(chain, func(above string) bool { return strings.HasPrefix(above, own) }) {
		return nil
	}
	entries, err := os.ReadDir(folder)
	must(t, err)
	for _, e := range entries {
		o := store.Object{Path: folder + e.Name()}
		if own != folder {
			o.Target = own + e.Name()
		}
		if e.Type().IsRegular() {
			objects = append(objects, o)
		} else {
			objects = append(objects, everyPath(t, o.Path+"/", append(slices.Clip(chain), own))...)
		}
	}
	return objects
}

func TestRandomLinksRegisterThePathsThatAWalkOfEveryPathWould(t *testing.T) {
	folders := []string{"lake/t", "lake/t/a", "lake/t/a/b", "lake/t/_h", "lake/u", "lake/u/data", "out/x", "out/x/a", "out/y", "out/z"}
	names := []string{"data", "l", "l-1", "_m", "tmp"}
	patterns := []string{"{table}/**", "{table}/**/data/*", "{table}/*/*/*"}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(from []string) string { return from[random.IntN(len(from))] }
		var entries []string
		for _, folder := range folders {
			entries = append(entries, folder+"/part")
		}
		taken := map[string]bool{"lake/u/data": true}
		for range 12 {
			if link := pick(folders) + "/" + pick(names); !taken[link] {
				taken[link] = true
				entries = append(entries, link+" -> "+pick(folders))
			}
		}
		disk, top := onDisk(t, entries...)
		pattern := pick(patterns)
		router, listing := routed(t, disk, top, pattern, "**/tmp/l/**")
		want := registered(router, everyPath(t, router.Prefix(), nil))
		if diff := gocmp.Diff(want, registered(router, listing.Objects)); diff != "" {
			t.Errorf("seed %d, %s in %q (-want +got):\n%s", seed, pattern, entries[len(folders):], diff)
		}
	}
}
