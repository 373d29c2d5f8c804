package listing

import (
	"context"
	"iter"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// sortOutMetadata skips the logs of the tables that we register into, and routes the other files that waited.
func (w *walk) sortOutMetadata(ctx context.Context) error {
	waiting, err := w.inMetadata.Finish()
	if err != nil {
		return err
	}
	var owners map[string]string
	if slices.ContainsFunc(slices.Collect(maps.Values(w.logs.byRoot)), func(m route.Marker) bool { return m.Format == route.FormatIceberg }) {
		owners, err = w.metadataOwners(ctx, waiting)
		if err != nil {
			return err
		}
	}
	for root, m := range w.logs.byRoot {
		m.Owner = owners[root+m.Name+"/"]
		w.logs.byRoot[root] = m
	}
	r := w.newRouter()
	return waiting.Each(func(f *source.File) error {
		if owners[location.Folder(f.Path)] != "" {
			w.tables.leftovers.Skipped++
		} else {
			w.add(r.route(*f))
		}
		return nil
	})
}

// metadataOwners maps the metadata folder of each routed table that exists to its name.
func (w *walk) metadataOwners(ctx context.Context, waiting spill.Run[source.File]) (map[string]string, error) {
	names := map[string]bool{}
	for name := range w.tables.byName {
		names[name] = true
	}
	err := waiting.Each(func(f *source.File) error {
		names[w.Router.Route(f.Path).Table] = true
		return nil
	})
	delete(names, "")
	owners := map[string]string{}
	w.askForFolders(ctx, maps.Keys(names), owners)
	for root, m := range w.logs.byRoot {
		if m.Format == route.FormatIceberg && owners[root+m.Name+"/"] == "" {
			// A table of another shard may keep its metadata in a folder of this one.
			w.askForFolders(ctx, maps.Keys(w.tables.leftovers.Elsewhere), owners)
			break
		}
	}
	return owners, err
}

// askForFolders adds the metadata folders of some tables to owners, and notes their data folders.
func (w *walk) askForFolders(ctx context.Context, names iter.Seq[string], owners map[string]string) {
	var (
		mu   sync.Mutex
		pool errgroup.Group
	)
	pool.SetLimit(foldersAtOnce)
	for name := range names {
		pool.Go(func() error {
			var (
				folder string
				data   []string
			)
			err := finding.Guarded(func() (err error) {
				folder, data, err = w.OwnFolders(ctx, name)
				return err
			})()
			mu.Lock()
			defer mu.Unlock()
			if err != nil {
				w.logs.unloaded[name] = w.Redactor.Text(err)
			} else if folder != "" {
				folder = location.Respell(folder, w.Router.Prefix())
				owners[folder] = max(owners[folder], name)
				for _, folder := range data {
					w.ofEngines[location.Respell(folder, w.Router.Prefix())] = true
				}
			}
			return nil
		})
	}
	_ = pool.Wait() // No task fails.
}

// withoutOthersFiles skips the paths that do not match the pattern because an engine wrote them for a table, or that lie beside a log which was read.
func (w *walk) withoutOthersFiles(leftovers source.Leftovers) (_ source.Leftovers, err error) {
	if len(w.ofEngines)+len(w.reader.taken) == 0 {
		return leftovers, nil
	}
	rows := leftovers.Unrouted
	leftovers.Unrouted, err = spill.Write(w.Space.Child(), func(add func(finding.Row) error) error {
		return rows.Each(func(row *finding.Row) error {
			// A data folder that holds the whole lake says nothing about a file.
			for folder := location.Folder(row.File); len(folder) > len(w.Router.Prefix()); folder = location.Parent(folder) {
				if w.ofEngines[folder] || w.reader.taken[folder] {
					leftovers.Skipped++
					return nil
				}
			}
			return add(*row)
		})
	})
	return leftovers, err
}
