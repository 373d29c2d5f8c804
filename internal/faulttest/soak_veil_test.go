package faulttest

import (
	"context"
	"errors"
	"strings"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// veil makes listings incomplete on any ground. The zero veil hides nothing.
type veil struct {
	// path is a folder without its slash, or a file.
	path string
	// asFolder is set if it is known to be a folder. Otherwise it is an entry that cannot be examined, as a broken mount or link is.
	asFolder bool
}

var errVeiled = errors.New("stale file handle")

func (v veil) hides(path string) bool {
	return v.path != "" && (path == v.path || strings.HasPrefix(path, v.path+"/"))
}

type veiledStores struct {
	store.Opener
	veil veil
}

func (s veiledStores) For(ctx context.Context, path string) (store.Store, error) {
	opened, err := s.Opener.For(ctx, path)
	return veiledStore{opened, s.veil}, err
}

type veiledStore struct {
	store.Store
	veil veil
}

func (s veiledStore) List(ctx context.Context, folder string, options store.ListOptions, emit func(store.Batch)) error {
	if s.veil.hides(folder) {
		return errVeiled
	}
	standIn := store.Object{Path: s.veil.path, Err: errVeiled}
	if s.veil.asFolder {
		standIn.Path += "/"
	}
	var (
		mu    sync.Mutex
		shown bool
	)
	return s.Store.List(ctx, folder, options, func(batch store.Batch) {
		mu.Lock()
		defer mu.Unlock()
		var seen store.Batch
		for _, o := range batch.Objects {
			if !s.veil.hides(o.Path) {
				seen.Objects = append(seen.Objects, o)
			} else if !shown {
				seen.Objects, shown = append(seen.Objects, standIn), true
			}
		}
		for _, done := range batch.Done {
			if !s.veil.hides(done) {
				seen.Done = append(seen.Done, done)
			}
		}
		emit(seen)
	})
}

func (s veiledStore) Stat(ctx context.Context, path string) (store.Object, error) {
	if s.veil.hides(path) {
		return store.Object{}, errVeiled
	}
	return s.Store.Stat(ctx, path)
}

func (s veiledStore) Read(ctx context.Context, o store.Object, offset int64, buf []byte) error {
	if s.veil.hides(o.Path) {
		return errVeiled
	}
	return s.Store.Read(ctx, o, offset, buf)
}
