package addfiles

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// lister sorts the paths of a lake into tables.
type lister struct {
	*Run
	scope *Scope
	own   []string
	meter *meter

	mu      sync.Mutex
	byName  map[string]*tableRun
	markers map[string]route.Marker
	// inMetadata may belong to an Iceberg table's log. They wait until it is known whose.
	inMetadata []store.Object
	// seen are a few paths to show if none matches.
	seen  []string
	fatal error
}

// list returns the tables that files route to, by name.
func (r *Run) list(ctx context.Context, scope *Scope) (map[string]*tableRun, error) {
	if err := awaitCutoff(ctx, scope.Cutoff); err != nil {
		return nil, err
	}
	l := &lister{Run: r, scope: scope, byName: map[string]*tableRun{}, markers: map[string]route.Marker{}}
	l.own = slices.DeleteFunc(append(slices.Clone(r.job.OwnFiles), r.engine.Address.SQLiteFile, string(r.engine.cache)),
		func(path string) bool { return path == "" || strings.HasPrefix(r.job.Router.Prefix(), path) })
	l.meter = startMeter(r.job.Progress, "listing", len(r.job.Files))
	defer l.meter.stop()

	var err error
	if r.job.Files != nil {
		err = l.statFiles(ctx)
	} else if err = l.listFolders(ctx); err == nil {
		l.lookAbove(ctx)
	}
	if err = errors.Join(err, l.fatal); err != nil {
		return nil, err
	}
	l.sortOutMetadata(ctx)
	if len(l.byName) == 0 && scope.Only == nil {
		r.Warnings = append(r.Warnings, l.nothingMatched())
	}
	for _, t := range l.byName {
		slices.SortFunc(t.files, func(a, b *plan.File) int { return strings.Compare(a.Path, b.Path) })
		t.files = slices.CompactFunc(t.files, func(a, b *plan.File) bool { return a.Path == b.Path })
	}
	l.markForeign()
	finding.SortRows(r.Unrouted)
	r.Unrouted = slices.CompactFunc(r.Unrouted, func(a, b finding.Row) bool { return a.File == b.File })
	return l.byName, nil
}

// awaitCutoff lets the cut-off's second pass, so that every listing sees the same files before it.
func awaitCutoff(ctx context.Context, cutoff time.Time) error {
	// File times come from a clock that ticks a little late. A cut-off well in the future holds nothing back.
	const lag, longest = 20 * time.Millisecond, 5 * time.Second
	if wait := time.Until(cutoff.Truncate(time.Second).Add(time.Second + lag)); !cutoff.IsZero() && wait > 0 && wait < longest {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
	return nil
}

// folders returns those to list, none inside another.
func (l *lister) folders() []string {
	// Past this many, a flat listing of everything takes fewer requests.
	const most = 200
	prefix := l.job.Router.Prefix()
	if l.scope.Only == nil || len(l.scope.Only) > most {
		return []string{prefix}
	}
	var folders []string
	for _, folder := range slices.Sorted(maps.Values(l.scope.Only)) {
		if !strings.HasPrefix(folder, prefix) {
			return []string{prefix}
		}
		if len(folders) == 0 || !strings.HasPrefix(folder, folders[len(folders)-1]) {
			folders = append(folders, folder)
		}
	}
	return folders
}

func (l *lister) listFolders(ctx context.Context) error {
	prefix := l.job.Router.Prefix()
	lake, err := l.engine.stores.For(ctx, prefix)
	if err != nil {
		return l.engine.lakeError(prefix, err)
	}
	pool, ctx := errgroup.WithContext(ctx)
	pool.SetLimit(tablesAtOnce)
	for _, folder := range l.folders() {
		pool.Go(func() error {
			err := lake.List(ctx, folder, store.ListOptions{Fate: l.job.Router.Fate}, func(b store.Batch) { l.take(b.Objects) })
			if err != nil && folder != prefix && ctx.Err() == nil {
				l.obstruct(folder, err)
			} else if err != nil {
				return l.engine.lakeError(folder, err)
			}
			return nil
		})
	}
	return pool.Wait()
}

// obstruct refuses the tables whose own folder could not be listed.
func (l *lister) obstruct(folder string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for name, own := range l.scope.Only {
		if strings.HasPrefix(own, folder) && !errors.Is(err, store.ErrNotFound) {
			l.table(name).obstacle = finding.New(finding.TableRefused, "%v", l.engine.lakeError(folder, err))
		}
	}
}

func (l *lister) statFiles(ctx context.Context) error {
	pool, ctx := errgroup.WithContext(ctx)
	pool.SetLimit(DefaultRemoteReads)
	for _, location := range l.job.Files {
		pool.Go(func() error {
			o := store.Object{Path: location}
			if to := l.job.Router.Route(location); to.Table != "" && l.wants(to.Table) {
				lake, err := l.engine.stores.For(ctx, location)
				if err == nil {
					o, err = lake.Stat(ctx, location)
				}
				o.Path, o.Err = location, err
			}
			l.take([]store.Object{o})
			return ctx.Err()
		})
	}
	return pool.Wait()
}

func (l *lister) wants(table string) bool {
	_, named := l.scope.Only[table]
	return named || l.scope.Only == nil
}

func (l *lister) table(name string) *tableRun {
	t := l.byName[name]
	if t == nil {
		t = &tableRun{name: name}
		l.byName[name] = t
	}
	return t
}

// take routes a batch of objects.
func (l *lister) take(objects []store.Object) {
	l.meter.add(len(objects))
	l.place(objects, l.job.Files == nil)
}

func (l *lister) place(objects []store.Object, holdMetadata bool) {
	destinations, markers := make([]route.Destination, len(objects)), []route.Marker(nil)
	sequence := l.job.Router.Sequence()
	for i, o := range objects {
		if o.Err != nil && strings.HasSuffix(o.Path, "/") {
			destinations[i] = l.job.Router.RouteFolder(o.Path)
		} else {
			destinations[i] = sequence.Route(o.Path)
		}
		if slices.ContainsFunc(l.own, func(own string) bool { return isOwn(o.Path, own) }) {
			destinations[i] = route.Destination{Skip: true}
		}
		acidFrom := destinations[i].HiveFrom
		if destinations[i].Table == "" {
			acidFrom = len(o.Path)
		}
		if m, ok := route.FindMarker(o.Path, acidFrom); ok && l.job.Files == nil {
			markers = append(markers, m)
		}
	}

	files := make([]plan.File, 0, len(objects))
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, m := range markers {
		l.noteMarker(m)
	}
	for i, o := range objects {
		switch to := destinations[i]; {
		case to.Skip:
			l.skip(o)
		case o.Err != nil && strings.HasSuffix(o.Path, "/"):
			l.unlisted(o, to)
		case holdMetadata && strings.Contains(o.Path, "/"+route.IcebergMetadata+"/"):
			l.inMetadata = append(l.inMetadata, o)
		case to.Problem != nil:
			if l.scope.Only == nil && !l.holdsBack(l.scope, o.ModTime) {
				l.Unrouted = append(l.Unrouted, finding.Row{File: o.Path, Finding: to.Problem})
				l.unroutedNewest = max(l.unroutedNewest, o.ModTime)
			}
		case l.wants(to.Table):
			files = append(files, plan.File{Path: o.Path, ETag: o.ETag, Size: o.Size, ModTime: o.ModTime, HiveFrom: int32(to.HiveFrom)})
			f := &files[len(files)-1]
			if o.Err != nil {
				f.Size, f.Problem = unknownSize, l.engine.readFailure(o.Err)
			}
			l.table(to.Table).add(f, o.Target)
		}
	}
}

// unknownSize marks a file that is named or listed, but could not be examined.
const unknownSize = -1

// isOwn also matches what SQLite and we keep beside a file, such as its journal.
func isOwn(path, own string) bool {
	rest, ok := strings.CutPrefix(path, own)
	return ok && (rest == "" || rest[0] == '/' || rest == "-journal" || rest == "-wal" || rest == "-shm")
}

func (l *lister) skip(o store.Object) {
	const shown = 3
	if l.Skipped++; len(l.Unrouted) == 0 && len(l.byName) == 0 {
		l.seen = append(l.seen, o.Path)
		slices.Sort(l.seen)
		l.seen = l.seen[:min(len(l.seen), shown)]
	}
}

// unlisted deals with a folder whose content is unknown: a partial listing is never taken for a whole one.
func (l *lister) unlisted(o store.Object, to route.Destination) {
	cause := l.engine.lakeError(o.Path, o.Err)
	switch {
	case to.Problem != nil:
		l.Unrouted = append(l.Unrouted, finding.Row{File: o.Path, Finding: to.Problem})
	case to.Table == "":
		l.fatal = cause
	case l.wants(to.Table):
		t := l.table(to.Table)
		t.obstacle = finding.New(finding.TableRefused, "%v", cause)
		t.add(&plan.File{Path: o.Path, Size: unknownSize, HiveFrom: int32(len(o.Path))}, "")
	}
}
