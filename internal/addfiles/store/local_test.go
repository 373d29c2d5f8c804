package store_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/storetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t testing.TB, path string, data []byte) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o750))
	must(t, os.WriteFile(path, data, 0o600))
}

// onDisk makes a folder of files and of links, written "name -> target". Both are relative to the folder.
func onDisk(t testing.TB, entries ...string) (disk store.Store, folder string) {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	folder = filepath.ToSlash(dir) + "/"
	for _, entry := range entries {
		name, target, isLink := strings.Cut(entry, " -> ")
		if !isLink {
			save(t, folder+name, []byte(name))
			continue
		}
		must(t, os.MkdirAll(filepath.Dir(folder+name), 0o750))
		must(t, os.Symlink(folder+target, folder+name))
	}
	disk, err = store.New(nil, 1).For(t.Context(), folder)
	must(t, err)
	return disk, folder
}

func TestTheLocalDiskKeepsTheContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Lake {
		_, folder := onDisk(t)
		return storetest.Lake{Opener: store.New(nil, 1), Folder: folder, Put: func(path string, data []byte) { save(t, path, data) }}
	})
}

func TestResolveFollowsLinksOnDisk(t *testing.T) {
	disk, folder := onDisk(t, "real/a", "folder -> real", "file -> real/a", "broken -> nothing")
	for name, c := range map[string]struct {
		path, target string
		err          error
	}{
		"a linked folder keeps its slash":    {path: "folder/", target: "real/"},
		"a file in a linked folder":          {path: "folder/a", target: "real/a"},
		"a linked file":                      {path: "file", target: "real/a"},
		"a broken link is not found":         {path: "broken", err: store.ErrNotFound},
		"a missing file is not found":        {path: "real/b", err: store.ErrNotFound},
		"a path through a file is not found": {path: "real/a/b", err: store.ErrNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := disk.Resolve(folder + c.path)
			if !errors.Is(err, c.err) || strings.TrimPrefix(got, folder) != c.target {
				t.Errorf("got %q, with the error %v", got, err)
			}
		})
	}
}

func TestAPeekThatFailsOnDiskIsNotTakenForNoFolder(t *testing.T) {
	disk, folder := onDisk(t, "loop -> loop")
	if _, err := disk.Peek(t.Context(), folder+"loop/"); err == nil || errors.Is(err, store.ErrNotFound) {
		t.Errorf("error = %v, want that of a loop", err)
	}
}

func TestAFolderThatMayNotBeReadIsAnEntryAndIsNeverDone(t *testing.T) {
	if os.Geteuid() <= 0 {
		t.Skip("permissions do not hold for root, or on Windows")
	}
	disk, folder := onDisk(t, "t/a", "t/shut/b")
	must(t, os.Chmod(folder+"t/shut", 0))
	defer func() { must(t, os.Chmod(folder+"t/shut", 0o750)) }()
	listing, err := storetest.List(t, disk, folder, store.ListOptions{})
	must(t, err)
	if !slices.Equal(listing.Paths(folder), []string{"t/a", "t/shut/"}) || !errors.Is(listing.Objects[1].Err, store.ErrDenied) ||
		!slices.Equal(listing.Done, []string{folder + "t/"}) {
		t.Errorf("listed %+v", listing)
	}
	if _, err := disk.Peek(t.Context(), folder+"t/shut/"); !errors.Is(err, store.ErrDenied) {
		t.Errorf("a peek has the error %v", err)
	}
}

func TestNoFolderIsDoneOnceACancellationHasCutItShort(t *testing.T) {
	var entries []string
	for n := range 50 {
		entries = append(entries, fmt.Sprintf("t/%d/deep/a", n))
	}
	disk, folder := onDisk(t, entries...)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := disk.List(ctx, folder, store.ListOptions{}, func(batch store.Batch) {
		cancel()
		if slices.Contains(batch.Done, folder+"t/") {
			t.Error("the table's folder is done")
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v, want a cancellation", err)
	}
}
