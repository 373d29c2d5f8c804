package addfiles

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// noteMarker keeps one marker a folder, the same one whatever the order of the listing.
func (l *lister) noteMarker(m route.Marker) {
	if known, ok := l.markers[m.Root]; !ok || m.Name < known.Name {
		l.markers[m.Root] = m
	}
}

// lookAbove finds the log of a table of which the pattern lists only a partition or the data folder.
// It is a courtesy: credentials often cannot see above the lake, so a failure is no error.
func (l *lister) lookAbove(ctx context.Context) {
	folder := l.job.Router.Prefix()
	lake, err := l.engine.stores.For(ctx, folder)
	if err != nil {
		return
	}
	for above := location.Parent(folder); above != ""; folder, above = above, location.Parent(above) {
		if name := folder[len(above):]; name != "data/" && !strings.Contains(name, "=") {
			return
		}
		for _, log := range append(slices.Collect(maps.Keys(route.LogFolders)), route.IcebergMetadata) {
			paths, _ := lake.Peek(ctx, above+log+"/")
			for _, path := range paths {
				if m, ok := route.FindMarker(path, len(path)); ok {
					l.noteMarker(m)
				}
			}
		}
	}
}

// sortOutMetadata skips the logs of the tables that we register into, and routes the other files that were held back.
func (l *lister) sortOutMetadata(ctx context.Context) {
	var ours map[string]string
	if slices.ContainsFunc(slices.Collect(maps.Values(l.markers)), func(m route.Marker) bool { return m.Format == route.FormatIceberg }) {
		ours = l.metadataFolders(ctx)
	}
	l.place(slices.DeleteFunc(l.inMetadata, func(o store.Object) bool {
		if ours[location.Folder(o.Path)] == "" {
			return false
		}
		l.Skipped++
		return true
	}), false)
	for root, m := range l.markers {
		if owner := ours[root+m.Name+"/"]; owner != "" {
			m.Owner = owner
			l.markers[root] = m
		}
	}
}

// metadataFolders maps the metadata folder of each routed table that exists to its name.
func (l *lister) metadataFolders(ctx context.Context) map[string]string {
	names := map[string]bool{}
	for name := range l.byName {
		names[name] = true
	}
	for _, o := range l.inMetadata {
		names[l.job.Router.Route(o.Path).Table] = true
	}
	delete(names, "")

	var (
		mu      sync.Mutex
		pool    errgroup.Group
		folders = map[string]string{}
	)
	pool.SetLimit(tablesAtOnce)
	for name := range names {
		pool.Go(finding.Guarded(func() error {
			t, err := l.catalog.Load(ctx, name)
			if t != nil {
				mu.Lock()
				defer mu.Unlock()
				folders[location.Respell(t.MetadataFolder(), l.job.Router.Prefix())] = name
			}
			return err
		}))
	}
	// A table that fails here fails again, and is refused, when it is planned.
	_ = pool.Wait()
	return folders
}

// markForeign refuses each table that has a file in the folder of another table, of any format.
func (l *lister) markForeign() {
	if len(l.markers) == 0 {
		return
	}
	for _, t := range l.byName {
		last := ""
		for _, f := range t.files {
			if folder := location.Folder(f.Path); folder != last && t.obstacle == nil {
				last, t.obstacle = folder, l.foreignTo(t.name, folder)
			}
		}
	}
}

func (l *lister) foreignTo(table, folder string) *finding.Finding {
	for ; folder != ""; folder = location.Parent(folder) {
		if m, ok := l.markers[folder]; ok && m.Owner != table {
			return finding.New(finding.ForeignTable, "%s holds %s, so it belongs to a table of %s, whose log may have removed files that are still there",
				m.Root, m.Name, m.Format)
		}
	}
	return nil
}
