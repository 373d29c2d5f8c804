package metastore

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// A metastore may call a table plain whose folder has a log. Only the log knows which files are live, so such a table is refused.

// noteMarker keeps the same marker of a folder whatever the order of the listing.
func (w *walk) noteMarker(path string, acidFrom int) {
	if m, found := route.FindMarker(path, acidFrom); found {
		if known, ok := w.markers[m.Root]; !ok || m.Name < known.Name {
			w.markers[m.Root] = m
		}
	}
}

// aboveAnyKeys is the folder of the table that a partition's or data folder would belong to, and else the folder itself.
func aboveAnyKeys(folder string) string {
	for above := location.Parent(folder); above != ""; folder, above = above, location.Parent(above) {
		if name := folder[len(above):]; name != "data/" && !strings.Contains(name, "=") {
			break
		}
	}
	return folder
}

// peek is what lies in the log folders of one folder.
type peek struct {
	paths []string
	err   error
}

// lookAbove finds the log of a table of which a listed folder is only a part. It asks once for all the partitions that lie there.
func (w *walk) lookAbove(ctx context.Context, lake store.Store, folder string) {
	above := aboveAnyKeys(folder)
	if above == folder {
		return
	}
	once, _ := w.peeks.LoadOrStore(above, sync.OnceValue(func() peek { return peekAtLogs(ctx, lake, above) }))
	found := once.(func() peek)()
	switch {
	case errors.Is(found.err, store.ErrDenied):
		// Credentials are often scoped to a table's folders, so this must not stop it.
		w.leftovers.warn(finding.Warn(finding.LogUnchecked, "The credentials may not list %s, so it is not known whether the folders below it belong to a "+
			"Delta Lake, Hudi or Iceberg table. If they do, files that it has removed are registered too. Make sure that they do not, or grant that access.", above))
	case found.err != nil:
		w.refuseAt(above, w.cannotList(above, found.err))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, path := range found.paths {
		w.noteMarker(path, len(path))
	}
}

func peekAtLogs(ctx context.Context, lake store.Store, folder string) (found peek) {
	for _, name := range append(slices.Sorted(maps.Keys(route.LogFolders)), route.IcebergMetadata) {
		paths, err := lake.Peek(ctx, folder+name+"/")
		if err != nil {
			found.err = err
			break
		}
		found.paths = append(found.paths, paths...)
	}
	return found
}

// checkLogs refuses the table if a log lies in or above one of its folders. One in a folder that is no partition does not count.
func (w *walk) checkLogs() *finding.Finding {
	for _, root := range slices.Sorted(maps.Keys(w.markers)) {
		m := w.markers[root]
		fate, _ := w.fateOf(root+"file", w.placeOf(root))
		if strings.HasPrefix(w.root, root) || fate == data || w.leadsToPartition(root, passedOver) {
			return finding.New(finding.ForeignTable, "is entered as a table of plain files, but %s holds %s, so it belongs to a table of %s, "+
				"whose log may have removed files that are still there. Register that folder through a second resource with path_pattern", m.Root, m.Name, m.Format)
		}
	}
	return nil
}
