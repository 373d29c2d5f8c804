package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// walk is one listing of a local tree.
type walk struct {
	pool   errgroup.Group
	emit   func(Batch)
	nested *nestedLinks
	prunes func(folder string) bool
}

// visit is a folder as it was reached.
type visit struct {
	// target is the folder's own path.
	path, target string
	// above is nil for the listed folder.
	above *visit
	// links counts those on the way from the listed folder to this one.
	links int
	// unfinished counts the reading of the folder, its pages and its sub-folders.
	unfinished atomic.Int32
	// incomplete is set if the folder was not read to its end.
	incomplete bool
}

// List follows symbolic links. One in the listed tree is always followed, and one that
// lies behind another link once for each fate: see nestedLinks.
func (local) List(ctx context.Context, folder string, options ListOptions, emit func(Batch)) error {
	target, err := resolve(folder)
	if err != nil {
		return err
	}
	w := &walk{emit: emit, nested: newNestedLinks(options.Fate)}
	w.prunes = func(below string) bool { return options.Prunes(folder, below) }
	w.pool.SetLimit(2 * runtime.GOMAXPROCS(0))
	root := &visit{path: folder, target: target}
	root.unfinished.Add(1)
	err = w.read(ctx, root)
	for {
		_ = w.pool.Wait() // No task fails.
		next, follow := w.nested.pop()
		switch {
		case ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case next == nil:
			if links := w.nested.inDoubt(); len(links) > 0 {
				w.emit(Batch{Objects: links})
			}
			for _, folder := range w.nested.held {
				w.finish(ctx, folder)
			}
			return err
		case follow:
			w.enter(ctx, next)
		default:
			w.finish(ctx, next.above)
		}
	}
}

// spawn runs task on the pool, or here if the pool is busy, so that nested tasks cannot deadlock.
func (w *walk) spawn(task func()) {
	if !w.pool.TryGo(func() error { task(); return nil }) {
		task()
	}
}

// enter lists a sub-folder. If that fails, the folder becomes an entry of the listing.
func (w *walk) enter(ctx context.Context, at *visit) {
	if w.prunes(at.path) {
		w.finish(ctx, at.above)
		return
	}
	at.unfinished.Add(1)
	err := w.read(ctx, at)
	at.incomplete = err != nil
	if err != nil && !errors.Is(err, ErrNotFound) {
		w.emit(Batch{Objects: []Object{{Path: at.path, Err: err}}})
	}
	w.finish(ctx, at)
}

// finish ends one part of a folder's work, and reports the folders that this completes.
func (w *walk) finish(ctx context.Context, at *visit) {
	var done []string
	for ; at.unfinished.Add(-1) == 0; at = at.above {
		if !at.incomplete {
			done = append(done, at.path)
		}
	}
	// After a cancellation, folders end without having been read.
	if len(done) > 0 && ctx.Err() == nil {
		w.emit(Batch{Done: done})
	}
}

func (w *walk) read(ctx context.Context, at *visit) error {
	// By its own path, since the system follows only some forty links in one.
	dir, err := os.Open(at.target)
	if err != nil {
		return localError(err)
	}
	// The pages look their entries up in the open folder, so the last of them to finish closes it.
	var users atomic.Int32
	leave := func() {
		if users.Add(-1) < 0 {
			_ = dir.Close()
		}
	}
	defer leave()
	for ctx.Err() == nil {
		entries, err := dir.ReadDir(pageSize)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return localError(err)
		}
		users.Add(1)
		at.unfinished.Add(1)
		w.spawn(func() {
			w.page(ctx, at, dir, entries)
			leave()
			w.finish(ctx, at)
		})
	}
	return nil
}

func (w *walk) page(ctx context.Context, at *visit, dir *os.File, entries []fs.DirEntry) {
	objects := make([]Object, 0, len(entries))
	for _, e := range entries {
		o := Object{Path: at.path + e.Name()}
		if at.target != at.path {
			o.Target = at.target + e.Name()
		}
		if quickStat(dir, e.Name(), &o) {
			objects = append(objects, o)
			continue
		}
		info, err := e.Info()
		if errors.Is(err, fs.ErrNotExist) {
			continue // It was removed just now.
		}
		if err == nil && isLink(e) {
			o.Target, err = resolve(at.target + e.Name())
			if err == nil {
				info, err = os.Stat(o.Target)
			}
		}
		switch {
		case err != nil && e.IsDir():
			objects = append(objects, Object{Path: o.Path + "/", Err: localError(err)})
		case err == nil && info.IsDir():
			w.descend(ctx, at, e, o)
		default:
			objects = append(objects, describe(o, info, err))
		}
	}
	if len(objects) > 0 {
		w.emit(Batch{Objects: objects})
	}
}

func isLink(e fs.DirEntry) bool { return e.Type()&fs.ModeSymlink != 0 }

func (w *walk) descend(ctx context.Context, from *visit, e fs.DirEntry, o Object) {
	next := &visit{path: o.Path + "/", target: o.Path + "/", above: from, links: from.links}
	if isLink(e) {
		next.links++
	}
	if o.Target != "" {
		next.target = strings.TrimSuffix(o.Target, "/") + "/"
	}
	for v := from; v != nil; v = v.above {
		if strings.HasPrefix(v.target, next.target) {
			// A link back up: what lies there is either being listed or outside the lake.
			w.nested.noteRefusal(from.target+e.Name(), next, v)
			return
		}
	}
	from.unfinished.Add(1)
	if from.links > 0 && isLink(e) {
		w.nested.push(from.target+e.Name(), next)
		return
	}
	w.spawn(func() { w.enter(ctx, next) })
}
