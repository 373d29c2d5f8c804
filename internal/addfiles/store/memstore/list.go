package memstore

import (
	"context"
	"errors"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// below returns the files in a folder as they are now, ordered by path, and the size of a page.
func (s *Store) below(folder string) (objects []store.Object, pageSize int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for path, f := range s.files {
		if strings.HasPrefix(path, folder) {
			objects = append(objects, f.Object)
		}
	}
	slices.SortFunc(objects, func(a, b store.Object) int { return strings.Compare(a.Path, b.Path) })
	return objects, s.pageSize
}

// List goes in the order of paths, on the caller's goroutine. A sub-folder that fails is listed as an entry with Err.
func (s *Store) List(ctx context.Context, folder string, options store.ListOptions, emit func(store.Batch)) error {
	if err := s.admit(ctx, OpList, folder); err != nil {
		return err
	}
	objects, pageSize := s.below(folder)
	l := listing{store: s, emit: emit, pageSize: pageSize}
	l.prunes = func(below string) bool { return options.Prunes(folder, below) }
	l.folder(ctx, folder, objects)
	if ctx.Err() == nil {
		emit(l.page)
	}
	return ctx.Err()
}

type listing struct {
	store    *Store
	emit     func(store.Batch)
	prunes   func(folder string) bool
	pageSize int
	page     store.Batch
}

// folder lists objects, which are all that lie below path.
func (l *listing) folder(ctx context.Context, path string, objects []store.Object) {
	for len(objects) > 0 && ctx.Err() == nil {
		if len(l.page.Objects) >= l.pageSize {
			l.emit(l.page)
			l.page = store.Batch{}
			continue
		}
		name, _, deeper := strings.Cut(objects[0].Path[len(path):], "/")
		if !deeper {
			l.page.Objects = append(l.page.Objects, objects[0])
			objects = objects[1:]
			continue
		}
		sub := path + name + "/"
		end := 1
		for end < len(objects) && strings.HasPrefix(objects[end].Path, sub) {
			end++
		}
		if !l.prunes(sub) {
			l.enter(ctx, sub, objects[:end])
		}
		objects = objects[end:]
	}
}

func (l *listing) enter(ctx context.Context, path string, objects []store.Object) {
	if err := l.store.admit(ctx, OpList, path); err != nil {
		l.page.Objects = append(l.page.Objects, store.Object{Path: path, Err: err})
		return
	}
	l.folder(ctx, path, objects)
	l.page.Done = append(l.page.Done, path)
}

func (s *Store) Peek(ctx context.Context, folder string) ([]string, error) {
	err := s.admit(ctx, OpPeek, folder)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	objects, pageSize := s.below(folder)
	var paths []string
	for _, o := range objects[:min(len(objects), pageSize)] {
		paths = append(paths, o.Path)
	}
	return paths, nil
}
