package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// Lake is a new, empty folder in the store under test.
type Lake struct {
	Opener store.Opener
	// Folder ends in a slash, and has no symbolic link in it.
	Folder string
	// Put writes the file at an absolute location, over any that is there.
	Put func(location string, data []byte)
}

// Run runs the suite, with a new lake for each case.
func Run(t *testing.T, newLake func(*testing.T) Lake) {
	for name, check := range map[string]func(*testing.T, subject){
		"a listing has each file below the folder, and none beside it": listsEachFile,
		"a listing keeps odd names as they are":                        keepsOddNames,
		"the escapes in a Hive folder are not decoded":                 keepsEscapes,
		"a listing says when the folder of each table is done":         reportsFolders,
		"a listing of several pages has each file once":                listsSeveralPages,
		"a pruned folder is left out, and nothing else is":             prunes,
		"a folder that does not exist has no files":                    listsNothing,
		"a cancelled listing fails":                                    heedsCancellation,
		"a peek finds what is in a folder, and nothing in no folder":   peeks,
		"stat agrees with the listing, and misses a missing file":      stats,
		"a read gives exactly its range":                               readsRanges,
		"a read of a replaced or a missing file fails":                 readsOneVersion,
		"a path without links resolves to itself":                      resolves,
	} {
		t.Run(name, func(t *testing.T) {
			lake := newLake(t)
			opened, err := lake.Opener.For(t.Context(), lake.Folder)
			if err != nil {
				t.Fatal(err)
			}
			check(t, subject{lake, opened})
		})
	}
}

type subject struct {
	Lake
	store.Store
}

// put writes files that hold their own names.
func (s subject) put(names ...string) {
	for _, name := range names {
		s.Put(s.Folder+name, []byte(name))
	}
}

// wantListing lists a folder of the lake, which must hold exactly the named files.
func (s subject) wantListing(t *testing.T, folder string, names ...string) Listing {
	t.Helper()
	listing, err := List(t, s.Store, s.Folder+folder, store.ListOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(names)), listing.Paths(s.Folder)); diff != "" {
		t.Fatalf("the listing (-want +got):\n%s", diff)
	}
	return listing
}

func listsEachFile(t *testing.T, s subject) {
	s.put("t/a", "t/deep/er/b", "t-eu/c", "t.txt", "u/d")
	for _, o := range s.wantListing(t, "t/", "t/a", "t/deep/er/b").Objects {
		if o.Size != int64(len(o.Path)-len(s.Folder)) || o.ModTime <= 0 || o.Target != "" || o.Err != nil {
			t.Errorf("listed %+v", o)
		}
	}
}

func keepsOddNames(t *testing.T, s subject) {
	s.wantToReadBack(t, "a b/c d", "k=1/e+f", "é/ü", "_hidden/.g", "h&i", "j#k?l", `m"n`, "o__0x25__p")
}

func keepsEscapes(t *testing.T, s subject) {
	s.wantToReadBack(t, "k=a%2Fb/c", "at=12%3A00/d")
}

func (s subject) wantToReadBack(t *testing.T, names ...string) {
	t.Helper()
	s.put(names...)
	for _, o := range s.wantListing(t, "", names...).Objects {
		content := make([]byte, o.Size)
		if err := s.Read(t.Context(), o, 0, content); err != nil || s.Folder+string(content) != o.Path {
			t.Errorf("%s holds %q, with the error %v", o.Path, content, err)
		}
	}
}

func reportsFolders(t *testing.T, s subject) {
	names := []string{"orders/a", "orders/day=1/b", "orders/z", "orders-eu/c", "loose", "users/day=1/d"}
	s.put(names...)
	done := s.wantListing(t, "", names...).Done
	for _, folder := range []string{"orders/", "orders-eu/", "users/"} {
		if !slices.Contains(done, s.Folder+folder) {
			t.Errorf("%s is not among the finished folders %v", folder, done)
		}
	}
}

// SeaweedFS puts "orders/" before "orders-eu/", and S3 puts it after.
func listsSeveralPages(t *testing.T, s subject) {
	var names []string
	for folder, count := range map[string]int{"a": 1001, "orders": 3, "orders-eu": 3, "orders_us": 3, "z/deep": 3} {
		for n := range count {
			names = append(names, fmt.Sprintf("%s/part-%d", folder, n))
		}
	}
	s.put(names...)
	if done := s.wantListing(t, "", names...).Done; !slices.Contains(done, s.Folder+"a/") {
		t.Errorf("the folder that spans two pages is not among the finished folders %v", done)
	}
}

// Only a file system can tell a missing folder from an empty one.
func listsNothing(t *testing.T, s subject) {
	s.put("t/a")
	listing, err := List(t, s.Store, s.Folder+"u/", store.ListOptions{})
	if len(listing.Objects) > 0 || err != nil && !errors.Is(err, store.ErrNotFound) {
		t.Errorf("listed %v, with the error %v", listing.Objects, err)
	}
}

func heedsCancellation(t *testing.T, s subject) {
	s.put("t/a")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := s.List(ctx, s.Folder, store.ListOptions{}, func(batch store.Batch) {
		if len(batch.Done) > 0 {
			t.Errorf("%v were done without being listed", batch.Done)
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v, want a cancellation", err)
	}
}

func prunes(t *testing.T, s subject) {
	kept := []string{"db/loose", "db/t/a", "db/t/out/too deep", "é +/t/b", "loose"}
	s.put(append([]string{"out/a", "out/t/b", "db/out/c", "db/out/k=1/d"}, kept...)...)
	listing, err := List(t, s.Store, s.Folder, store.ListOptions{PruneDepth: 2, Prune: func(folder string) bool { return strings.HasSuffix(folder, "/out/") }})
	if diff := cmp.Diff(slices.Sorted(slices.Values(kept)), listing.Paths(s.Folder)); diff != "" || err != nil {
		t.Errorf("the listing, with the error %v (-want +got):\n%s", err, diff)
	}
	if !slices.Contains(listing.Done, s.Folder+"db/t/") {
		t.Errorf("db/t/ is not among the folders that are done: %v", listing.Done)
	}
}

func peeks(t *testing.T, s subject) {
	s.put("t/_delta_log/0.json", "t/metadata")
	for folder, want := range map[string][]string{
		"t/_delta_log/": {s.Folder + "t/_delta_log/0.json"}, "t/.hoodie/": nil, "t/metadata/": nil, "t/metadata/below/": nil,
	} {
		if got, err := s.Peek(t.Context(), s.Folder+folder); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s has %v, with the error %v; want %v", folder, got, err, want)
		}
	}
}

func stats(t *testing.T, s subject) {
	s.put("t/a")
	listed := s.wantListing(t, "", "t/a").Objects[0]
	got, err := s.Stat(t.Context(), listed.Path)
	// An answer's header gives the time in whole seconds.
	const second = 1e9
	if err != nil || got.Path != listed.Path || got.Size != listed.Size || got.ETag != listed.ETag || got.ModTime/second != listed.ModTime/second {
		t.Errorf("stat gave %+v, with the error %v; the listing gave %+v", got, err, listed)
	}
	if _, err := s.Stat(t.Context(), s.Folder+"t/b"); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("a missing file has the error %v", err)
	}
}

func readsRanges(t *testing.T, s subject) {
	const digits = "0123456789"
	s.put(digits)
	o := s.wantListing(t, "", digits).Objects[0]
	for _, want := range []string{digits, "0", "345", "789"} {
		got := make([]byte, len(want))
		if err := s.Read(t.Context(), o, int64(strings.Index(digits, want)), got); err != nil || string(got) != want {
			t.Errorf("read %q, with the error %v; want %q", got, err, want)
		}
	}
}

func readsOneVersion(t *testing.T, s subject) {
	s.put("t/part")
	o := s.wantListing(t, "", "t/part").Objects[0]
	for _, replacement := range []string{"a longer content", "less"} {
		s.Put(o.Path, []byte(replacement))
		if err := s.Read(t.Context(), o, 1, make([]byte, 2)); !errors.Is(err, store.ErrChanged) {
			t.Errorf("a file that now holds %q has the error %v", replacement, err)
		}
	}
	o.Path += "-gone"
	if err := s.Read(t.Context(), o, 1, make([]byte, 2)); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("a missing file has the error %v", err)
	}
}

func resolves(t *testing.T, s subject) {
	s.put("t/a")
	for _, path := range []string{s.Folder + "t/a", s.Folder + "t/"} {
		if got, err := s.Resolve(path); got != path || err != nil {
			t.Errorf("%s resolves to %s, with the error %v", path, got, err)
		}
	}
}
