package store

import (
	"context"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// foldersAtOnce is the number that a pruned listing has in hand.
const foldersAtOnce = 32

// Prunes reports whether the listing of top is to leave out a folder below it.
func (o ListOptions) Prunes(top, folder string) bool {
	return o.Prune != nil && strings.Count(folder[len(top):], "/") <= o.PruneDepth && o.Prune(folder)
}

// level is one page of what lies directly in a folder.
type level struct {
	objects []Object
	folders []string
	// next is the token of the following page, or "".
	next string
}

// pruner lists a remote store, which has no folders to pass by. It goes level by level as far as Prune is asked, and lists each folder below that flat.
type pruner struct {
	flat  func(ctx context.Context, folder string, emit func(Batch)) error
	level func(ctx context.Context, folder, token string) (level, error)
}

func (p pruner) list(ctx context.Context, top string, options ListOptions, emit func(Batch)) error {
	if options.Prune == nil || options.PruneDepth == 0 {
		return p.flat(ctx, top, emit)
	}
	folders, err := p.listLevel(ctx, top, emit)
	for depth := 1; err == nil && len(folders) > 0; depth++ {
		var (
			pool   errgroup.Group
			mu     sync.Mutex
			deeper []string
		)
		pool.SetLimit(foldersAtOnce)
		for _, folder := range folders {
			pool.Go(func() error {
				if ctx.Err() == nil && !options.Prune(folder) {
					below := p.enter(ctx, folder, depth == options.PruneDepth, emit)
					mu.Lock()
					defer mu.Unlock()
					deeper = append(deeper, below...)
				}
				return ctx.Err()
			})
		}
		err = pool.Wait()
		folders = deeper
	}
	return err
}

// enter returns the folders that are left to list. If the listing fails, the folder becomes an entry of it.
func (p pruner) enter(ctx context.Context, folder string, isLast bool, emit func(Batch)) (below []string) {
	var err error
	if isLast {
		err = p.flat(ctx, folder, emit)
	} else {
		below, err = p.listLevel(ctx, folder, emit)
	}
	switch {
	case err != nil:
		emit(Batch{Objects: []Object{{Path: folder, Err: err}}})
	case isLast:
		emit(Batch{Done: []string{folder}})
	}
	return below
}

func (p pruner) listLevel(ctx context.Context, folder string, emit func(Batch)) (folders []string, err error) {
	for token := ""; ; {
		page, err := p.level(ctx, folder, token)
		if err != nil {
			return nil, err
		}
		emit(Batch{Objects: page.objects})
		for _, below := range page.folders {
			if len(below) > len(folder) {
				folders = append(folders, below)
			}
		}
		if token = page.next; token == "" {
			return folders, nil
		}
	}
}
