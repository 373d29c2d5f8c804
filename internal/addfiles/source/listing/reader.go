package listing

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// logsAtOnce is the number of tables whose logs are read side by side.
const logsAtOnce = 16

// logReader finds the folders that are to be read by their logs. It asks for a log where the pattern expects one, before
// the folder is listed. A log that lies elsewhere is found by the listing, whose files there are then set aside.
type logReader struct {
	walk  *walk
	store store.Store
	pool  errgroup.Group

	mu sync.Mutex
	// probes has the answer for each folder that was asked about: whether its log is read.
	probes map[string]func() bool
	// taken are the folders that a log speaks for.
	taken map[string]bool
}

func newLogReader(w *walk, s store.Store) *logReader {
	r := &logReader{walk: w, store: s, probes: map[string]func() bool{}, taken: map[string]bool{}}
	r.pool.SetLimit(logsAtOnce)
	return r
}

// listOptions keep the listing of a folder out of those that are another shard's, or are read by their logs.
func (r *logReader) listOptions(ctx context.Context, folder string) store.ListOptions {
	router := r.walk.Router
	readsLogs, depth := len(r.walk.Logs) > 0, 0
	if r.walk.tables.selection.Shard.IsPart() {
		depth = r.walk.tables.homes.Depth
	}
	if readsLogs {
		depth = max(depth, router.RootDepth())
	}
	options := store.ListOptions{Fate: router.Fate}
	if depth > 0 {
		options.Prune = func(below string) bool { return r.walk.leavesFolder(below) || readsLogs && r.takes(ctx, below) }
		options.PruneDepth = max(depth-strings.Count(folder[len(router.Prefix()):], "/"), 0)
	}
	return options
}

// takesAnyAround reports whether a folder, or one above it within the pattern, is read by its log. The outermost counts.
func (r *logReader) takesAnyAround(ctx context.Context, folder string) bool {
	if len(r.walk.Logs) == 0 || len(folder) < len(r.walk.Router.Prefix()) {
		return false
	}
	return r.takesAnyAround(ctx, location.Parent(folder)) || r.takes(ctx, folder)
}

// takes reports whether a folder has a log that is to be read, and starts on it.
func (r *logReader) takes(ctx context.Context, folder string) bool {
	r.mu.Lock()
	probe := r.probes[folder]
	if probe == nil {
		probe = sync.OnceValue(func() bool {
			sample, to := r.walk.Router.RouteRoot(folder)
			return to.Table != "" && r.start(ctx, folder, r.findLog(ctx, folder), sample, to)
		})
		r.probes[folder] = probe
	}
	r.mu.Unlock()
	return probe()
}

// findLog returns the name of the log that counts in a folder, or "" if there is none.
func (r *logReader) findLog(ctx context.Context, folder string) string {
	for i, log := range readableLogs {
		if !slices.ContainsFunc(readableLogs[i:], func(l readableLog) bool { return r.walk.Logs[l.name] != nil }) {
			break
		}
		found, err := r.holds(ctx, folder+log.name)
		r.walk.mu.Lock()
		if found {
			r.walk.logs.note(route.Marker{Root: folder, Name: log.name, Format: route.LogFolders[log.name]})
		} else if err != nil {
			r.walk.logs.unchecked[folder] = r.walk.cannotList(folder+log.name+"/", err)
		}
		r.walk.mu.Unlock()
		if err != nil {
			return ""
		}
		if found {
			return log.name
		}
	}
	return ""
}

// holds reports whether there is a folder. On a disk it is empty while a writer works on its first commit.
func (r *logReader) holds(ctx context.Context, path string) (bool, error) {
	entries, err := r.store.Peek(ctx, path+"/")
	if err != nil || len(entries) > 0 || !location.IsLocal(path) {
		return len(entries) > 0, err
	}
	_, err = r.store.Stat(ctx, path)
	return errors.Is(err, store.ErrIrregular), nil
}

// start reports whether a log is one that table_logs names. It has it read if its table is wanted.
func (r *logReader) start(ctx context.Context, root, name, sample string, to route.Destination) bool {
	log := r.walk.Logs[name]
	if log == nil {
		return false
	}
	r.mu.Lock()
	r.taken[root] = true
	r.mu.Unlock()
	r.walk.mu.Lock()
	isLeft := r.walk.tables.leaves(routed{File: source.File{Path: sample}, to: to})
	r.walk.mu.Unlock()
	if !isLeft && r.walk.tables.selection.Wants(to.Table) {
		r.pool.Go(finding.Guarded(func() error { return r.walk.readLog(ctx, log, root, sample, to.Table) }))
	}
	return true
}

// finish reads the logs that only the listing has found, and waits for all. The listing must have ended.
func (r *logReader) finish(ctx context.Context) error {
	r.walk.mu.Lock()
	found := maps.Clone(r.walk.logs.readable)
	r.walk.mu.Unlock()
	for _, root := range slices.Sorted(maps.Keys(found)) {
		if sample, to := r.walk.Router.RouteRoot(root); to.Table != "" && !r.isTaken(root) && ctx.Err() == nil {
			r.start(ctx, root, found[root], sample, to)
		}
	}
	return cmp.Or(r.pool.Wait(), ctx.Err())
}

// isTaken reports whether a log speaks for a folder, or for one above it.
func (r *logReader) isTaken(folder string) bool {
	for ; folder != ""; folder = location.Parent(folder) {
		if r.taken[folder] {
			return true
		}
	}
	return false
}
