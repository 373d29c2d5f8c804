package memstore_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/storetest"
)

const lake = "s3://lake/export/"

var noon = time.Date(2024, 1, 1, 12, 0, 0, 0, time.UTC)

func with(names ...string) *memstore.Store {
	memory := memstore.New()
	for _, name := range names {
		memory.Put(lake+name, []byte(name), noon)
	}
	return memory
}

func TestMemoryKeepsTheContract(t *testing.T) {
	for _, pageSize := range []int{1, 1000} {
		t.Run(fmt.Sprint("in pages of ", pageSize), func(t *testing.T) {
			storetest.Run(t, func(*testing.T) storetest.Lake {
				memory := memstore.New()
				memory.SetPageSize(pageSize)
				return storetest.Lake{Opener: memory, Folder: lake, Put: func(path string, data []byte) { memory.Put(path, data, noon) }}
			})
		})
	}
}

func TestASubFolderThatFailsIsListedAsAnEntryAndIsNeverDone(t *testing.T) {
	memory := with("t/a", "t/shut/b", "t/shut/deep/c", "u/d")
	memory.Fail(func(op memstore.Op, path string) error {
		if op == memstore.OpList && path == lake+"t/shut/" {
			return store.ErrDenied
		}
		return nil
	})
	listing, err := storetest.List(t, memory, lake, store.ListOptions{})
	if err != nil || !slices.Equal(listing.Paths(lake), []string{"t/a", "t/shut/", "u/d"}) || !errors.Is(listing.Objects[1].Err, store.ErrDenied) {
		t.Errorf("listed %+v, with the error %v", listing.Objects, err)
	}
	if want := []string{lake + "t/", lake + "u/"}; !slices.Equal(listing.Done, want) {
		t.Errorf("done = %v, want %v", listing.Done, want)
	}
	if _, err := storetest.List(t, memory, lake+"t/shut/", store.ListOptions{}); !errors.Is(err, store.ErrDenied) {
		t.Errorf("listing the folder itself has the error %v", err)
	}
}

func TestReadsAreLoggedAndNoticeNewContentOfTheSameSize(t *testing.T) {
	memory := with("part")
	o, err := memory.Stat(t.Context(), lake+"part")
	if err != nil {
		t.Fatal(err)
	}
	memory.Put(o.Path, []byte("PART"), noon)
	if err := memory.Read(t.Context(), o, 1, make([]byte, 2)); !errors.Is(err, store.ErrChanged) {
		t.Errorf("a replaced file has the error %v", err)
	}
	memory.Remove(o.Path)
	if err := memory.Read(t.Context(), o, 0, make([]byte, 4)); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("a removed file has the error %v", err)
	}
	want := []memstore.Read{{Path: o.Path, Offset: 1, Length: 2}, {Path: o.Path, Length: 4}}
	if got := memory.Reads(); !slices.Equal(got, want) {
		t.Errorf("the log is %v, want %v", got, want)
	}
}
