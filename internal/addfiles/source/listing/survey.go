package listing

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

const (
	// worthListing is the number of paths from which their folder is listed.
	worthListing = 32
	// A listing is given up once it has this many entries for each path sought, since look-ups are then cheaper.
	remoteEntriesPerPath, localEntriesPerPath = 100, 4
	// samples is the number of paths that stand for a folder which cannot be listed.
	samples = 16
)

// sighting is what a store says about a path.
type sighting uint8

const (
	unasked sighting = iota
	present
	gone
	denied
	failed
)

// survey looks for the paths of one store. It lists the folders that many of them share, and looks up the rest.
type survey struct {
	store   store.Store
	isLocal bool
	paths   spill.Run[sought]
	// sightings go by position. Goroutines write to spans that do not overlap.
	sightings []sighting

	mu sync.Mutex
	// failure is that of the first path in order that failed, which is at failedAt.
	failure  error
	failedAt int
}

func (s *survey) each(over span, visit func(at int, p *sought) error) error {
	at := over.from - 1
	return s.paths.Slice(over.from, over.to).Each(func(p *sought) error {
		at++
		return visit(at, p)
	})
}

func (s *survey) settle(over span, as sighting) {
	for at := over.from; at < over.to; at++ {
		s.sightings[at] = cmp.Or(s.sightings[at], as)
	}
}

// run goes down the folders level by level.
func (s *survey) run(ctx context.Context) error {
	for level := []span{{0, s.paths.Len()}}; len(level) > 0; {
		level = slices.DeleteFunc(level, func(part span) bool { return part.len() < worthListing })
		deeper := make([][]span, len(level))
		pool, ctx := errgroup.WithContext(ctx)
		pool.SetLimit(foldersAtOnce)
		for i, part := range level {
			pool.Go(finding.Guarded(func() (err error) {
				deeper[i], err = s.searchFolder(ctx, part)
				return cmp.Or(ctx.Err(), err)
			}))
		}
		if err := pool.Wait(); err != nil {
			return err
		}
		level = slices.Concat(deeper...)
	}
	return s.lookUpRest(ctx)
}

var errTooWide = errors.New("the folder holds too much else")

// searchFolder lists the folder that holds a span. If that does not work, it returns the spans of the sub-folders.
func (s *survey) searchFolder(ctx context.Context, over span) ([]span, error) {
	first, firstErr := s.paths.At(over.from)
	last, lastErr := s.paths.At(over.to - 1)
	if err := cmp.Or(firstErr, lastErr); err != nil {
		return nil, err
	}
	folder := location.CommonFolder(first.path, last.path)
	wanted, err := s.hashes(over)
	if err != nil {
		return nil, err
	}
	seen, whole, listErr := s.list(ctx, folder, wanted)
	if listErr == nil {
		return nil, s.each(over, func(at int, p *sought) error {
			if i, _ := slices.BinarySearch(wanted, xxh3.HashString(p.path)); seen[i] {
				s.sightings[at] = present
			} else if whole && s.wouldList(p.path) {
				s.sightings[at] = gone
			}
			return nil
		})
	}
	if !errors.Is(listErr, errTooWide) {
		// Only a denial may end at a sub-folder. After any other failure, more listings would only add to the wait.
		if settled, err := s.sample(ctx, over); settled || err != nil || !errors.Is(listErr, store.ErrDenied) {
			return nil, err
		}
	}
	parts, err := split(s.paths, over, func(path string) string {
		return path[:len(folder)+strings.IndexByte(path[len(folder):], '/')+1]
	})
	// The folder's own files are no sub-folder.
	parts = slices.DeleteFunc(parts, func(part span) bool {
		if part.len() < worthListing {
			return true
		}
		p, atErr := s.paths.At(part.from)
		err = cmp.Or(err, atErr)
		return location.Folder(p.path) == folder
	})
	return parts, err
}

// wouldList reports whether a whole listing is sure to have a file under this very name. A local one leaves out links that
// lead back up, and its disk may ignore case. Some object stores drop empty and dotted segments from a key.
func (s *survey) wouldList(path string) bool {
	key := "/" + path[len(rootOf(path)):]
	return !s.isLocal && !strings.Contains(key, "//") && !strings.Contains(key, "./")
}

func (s *survey) hashes(over span) ([]uint64, error) {
	hashes := make([]uint64, 0, over.len())
	err := s.each(over, func(_ int, p *sought) error {
		hashes = append(hashes, xxh3.HashString(p.path))
		return nil
	})
	slices.Sort(hashes)
	return hashes, err
}

// list tells which of the wanted hashes a folder has, and whether it could examine every entry.
func (s *survey) list(ctx context.Context, folder string, wanted []uint64) (seen []bool, whole bool, err error) {
	left := remoteEntriesPerPath * len(wanted)
	if s.isLocal {
		left = localEntriesPerPath * len(wanted)
		if location.Parent(folder) == "" {
			return nil, false, errTooWide
		}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var mu sync.Mutex
	seen, whole = make([]bool, len(wanted)), true
	err = s.store.List(ctx, folder, store.ListOptions{}, func(batch store.Batch) {
		mu.Lock()
		defer mu.Unlock()
		for _, o := range batch.Objects {
			if o.Err != nil {
				whole = false
			} else if i, found := slices.BinarySearch(wanted, xxh3.HashString(o.Path)); found {
				seen[i] = true
			}
		}
		left -= len(batch.Objects)
		if left < 0 {
			stop()
		}
	})
	switch {
	case left < 0:
		return nil, false, errTooWide
	case errors.Is(err, store.ErrNotFound):
		// A listing that broke off this way says nothing of what it had not reached.
		return seen, whole && !slices.Contains(seen, true), nil
	}
	return seen, whole, err
}
