package listing

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// foldersAtOnce is the number of tables' folders that are listed, or looked up in the catalog, side by side.
const foldersAtOnce = 24

// Folders is the source that lists the fixed part of a pattern.
type Folders struct {
	Lake
	// OwnFolders returns the folders for a table's Iceberg metadata and for the data that engines write. There are none if there is no such table.
	OwnFolders func(ctx context.Context, table string) (metadata string, data []string, err error)
}

// Tables implements source.Source. Where the pattern gives each table a folder of its own, a table is
// yielded as soon as the store has finished that folder. Any other waits for the end of the listing.
func (s Folders) Tables(ctx context.Context, selection source.Selection) iter.Seq2[source.Table, error] {
	return Stream(ctx, selection.AsOf, func(ctx context.Context, send func(source.Table)) error {
		lake, err := s.Stores.For(ctx, s.Router.Prefix())
		if err != nil {
			return s.cannotList(s.Router.Prefix(), err)
		}
		w := &walk{
			Folders: s, send: send, tables: newTables(s.Lake, selection), byFolder: map[string]*table{}, ofEngines: map[string]bool{},
			logs: newLogs(s.Logs), inMetadata: spill.NewSorter[source.File](s.Space.Child()),
		}
		w.reader = newLogReader(w, lake)
		if w.leavesFolder(s.Router.Prefix()) {
			send(source.Table{Leftovers: w.tables.leftovers})
			return nil
		}
		w.logs.lookAbove(ctx, lake, s.Lake)
		if err := w.list(ctx, lake); err != nil {
			return err
		}
		return w.finish(ctx)
	})
}

// walk is one listing.
type walk struct {
	Folders
	send   func(source.Table)
	reader *logReader

	mu     sync.Mutex
	tables *tables
	// byFolder has the tables that have a folder of their own.
	byFolder map[string]*table
	logs     *logs
	// inMetadata may belong to an Iceberg table's log. They wait until it is known whose.
	inMetadata *spill.Sorter[source.File]
	// ofEngines are the data folders of the tables that keep their metadata in the lake.
	ofEngines map[string]bool
	// failure ends the run. failedAt is the folder that it is about.
	failure  error
	failedAt string
}

// folders returns those to list, none inside another.
func (w *walk) folders() []string {
	// Past this many, a flat listing of everything takes fewer requests.
	const most = 200
	prefix, only := w.Router.Prefix(), w.tables.selection.Only
	if only == nil || len(only) > most {
		return []string{prefix}
	}
	var folders []string
	for _, folder := range slices.Sorted(maps.Values(only)) {
		if !strings.HasPrefix(folder, prefix) {
			return []string{prefix}
		}
		if len(folders) == 0 || !strings.HasPrefix(folder, folders[len(folders)-1]) {
			folders = append(folders, folder)
		}
	}
	return folders
}

func (w *walk) list(ctx context.Context, lake store.Store) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	pool, listing := errgroup.WithContext(ctx)
	pool.SetLimit(foldersAtOnce)
	for _, folder := range w.folders() {
		pool.Go(func() error {
			if w.reader.takesAnyAround(ctx, folder) {
				return nil
			}
			err := lake.List(listing, folder, w.reader.listOptions(ctx, folder), w.take)
			switch {
			case err == nil:
			case folder == w.Router.Prefix() || listing.Err() != nil:
				return w.cannotList(folder, err)
			case !errors.Is(err, store.ErrNotFound):
				w.failSelected(folder, err)
			}
			return nil
		})
	}
	err := pool.Wait()
	if err != nil {
		stop()
	}
	if err := cmp.Or(err, w.reader.finish(ctx)); err != nil {
		return err
	}
	return w.failure
}

// failSelected refuses the tables whose own folder could not be listed.
func (w *walk) failSelected(folder string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for name, own := range w.tables.selection.Only {
		if strings.HasPrefix(own, folder) {
			w.tables.named(name).noteGap(folder, w.cannotList(folder, err))
		}
	}
}

// take routes a batch, and sends the tables that it completes.
func (w *walk) take(batch store.Batch) {
	w.Listed(len(batch.Objects))
	files, r := make([]routed, len(batch.Objects)), w.newRouter()
	var (
		markers               []route.Marker
		lastFolder, lastTable string
	)
	for i, o := range batch.Objects {
		files[i] = r.route(w.Record(o))
		// A folder's files all give the same marker, except in a folder of metadata, where their names count.
		if folder := location.Folder(o.Path); folder != lastFolder || files[i].to.Table != lastTable || strings.HasSuffix(folder, "/"+route.IcebergMetadata+"/") {
			lastFolder, lastTable = folder, files[i].to.Table
			if m, found := markerIn(files[i]); found {
				markers = append(markers, m)
			}
		}
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	for _, m := range markers {
		w.logs.note(m)
	}
	for i, f := range files {
		if err := batch.Objects[i].Err; err != nil && !f.isFolder() && !errors.Is(err, store.ErrNotFound) && !errors.Is(err, store.ErrIrregular) {
			// An entry that cannot be examined may be a link to a folder.
			w.tables.doubt(w.Router.RouteFolder(f.Path + "/"))
		}
		switch {
		case f.to.Skip:
			w.tables.add(f)
		case f.isFolder():
			w.addUnlisted(f, batch.Objects[i].Err)
		case strings.Contains(f.Path, "/"+route.IcebergMetadata+"/"):
			w.logs.suspect(f.Path)
			if !w.tables.leaves(f) {
				w.failure = cmp.Or(w.failure, w.inMetadata.Add(f.File))
			}
		default:
			w.add(f)
		}
	}
	for _, folder := range batch.Done {
		if t := w.byFolder[folder]; t != nil && !t.current && w.logs.areAwayFrom(folder) && !w.isPinned(t) {
			w.send(w.value(t))
		}
	}
}

func (w *walk) add(f routed) {
	w.tables.add(f)
	if folder := w.Router.TableFolder(f.Path, f.to); folder != "" && w.byFolder[folder] == nil {
		w.byFolder[folder] = w.tables.byName[f.to.Table]
	}
}

// addUnlisted deals with a folder whose content is unknown: a partial listing is never taken for a whole one.
func (w *walk) addUnlisted(f routed, err error) {
	cause := w.cannotList(f.Path, err)
	if f.to.Problem == nil && f.to.Table == "" {
		if w.failure == nil || f.Path < w.failedAt {
			w.failure, w.failedAt = cause, f.Path
		}
		return
	}
	// The folder stands in the error rows for the files that it may hold.
	f.Problem = nil
	w.tables.add(f)
	if t := w.tables.byName[f.to.Table]; t != nil {
		t.noteGap(f.Path, cause)
	}
}

func (w *walk) value(t *table) source.Table {
	value := w.tables.value(t)
	value.Refusal = cmp.Or(value.Refusal, w.logs.unknown)
	return value
}

// finish sends the tables that had to wait, and again those that a log has turned out to claim.
func (w *walk) finish(ctx context.Context) error {
	if err := w.sortOutMetadata(ctx); err != nil {
		return err
	}
	for _, t := range w.tables.inOrder() {
		finish := w.finishPlain
		if len(t.logged) > 0 {
			finish = w.finishLogged
		}
		if err := finish(t); err != nil {
			return err
		}
	}
	leftovers, nothingMatched, err := w.tables.finish()
	if err == nil {
		leftovers, err = w.withoutOthersFiles(leftovers)
	}
	if err == nil && nothingMatched {
		var why finding.Warning
		why, err = w.tables.explainNoMatch(leftovers.Unrouted)
		leftovers.Warnings = leftovers.Warnings.With(why)
	}
	if err != nil {
		return err
	}
	leftovers.Warnings = leftovers.Warnings.With(w.logs.warnings...)
	w.send(source.Table{Leftovers: leftovers})
	return nil
}

func (w *walk) finishPlain(t *table) error {
	sent := t.current
	value := w.value(t)
	claim, err := w.logs.claimOn(value)
	if err != nil {
		return err
	}
	if w.isPinned(t) {
		claim = logIsGone
	}
	if claim != nil && t.gap == nil {
		value.Refusal, sent = claim, false
	}
	if !sent {
		w.send(value)
	}
	return nil
}

// Trace implements source.Source.
func (s Folders) Trace(ctx context.Context, space *spill.Space, query source.Query) (source.Traces, error) {
	if query.Table.Origin != nil {
		return s.traceLogged(ctx, space, query)
	}
	r := s.newRouter()
	traces, err := s.Identify(ctx, space, query, func(path string) source.Trace {
		f := r.route(source.File{Path: path})
		if f.to.Table != query.Table.Name || !strings.HasPrefix(path, query.Table.Folder) {
			return source.Trace{File: f.File}
		}
		return source.Trace{Whereabouts: source.Absent, File: f.File}
	})
	if err == nil && query.LookAgain && query.Table.Complete {
		traces.Files, err = s.lookAgain(ctx, space, traces.Files)
	}
	return traces, err
}
