package storetest

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// Listing is all that a List call emitted, ordered by path.
type Listing struct {
	Objects []store.Object
	Done    []string
}

// List lists a folder, and fails the test if the store is wrong about a folder being done.
func List(t testing.TB, s store.Store, folder string, options store.ListOptions) (Listing, error) {
	t.Helper()
	var (
		mu      sync.Mutex
		listing Listing
		done    = map[string]bool{}
	)
	err := s.List(t.Context(), folder, options, func(batch store.Batch) {
		mu.Lock()
		defer mu.Unlock()
		for _, o := range batch.Objects {
			for above := location.Folder(o.Path); len(above) > len(folder); above = location.Parent(above) {
				if done[above] {
					t.Errorf("%s came after %s was done", o.Path, above)
				}
			}
		}
		for _, name := range batch.Done {
			if done[name] || name == folder || !strings.HasPrefix(name, folder) || !strings.HasSuffix(name, "/") {
				t.Errorf("%s is done twice, or is no folder below %s", name, folder)
			}
			done[name] = true
		}
		listing.Objects = append(listing.Objects, batch.Objects...)
		listing.Done = append(listing.Done, batch.Done...)
	})
	slices.SortFunc(listing.Objects, func(a, b store.Object) int { return strings.Compare(a.Path, b.Path) })
	slices.Sort(listing.Done)
	return listing, err
}

// Paths returns the objects' paths below folder.
func (l Listing) Paths(folder string) []string {
	var paths []string
	for _, o := range l.Objects {
		paths = append(paths, strings.TrimPrefix(o.Path, folder))
	}
	return paths
}
