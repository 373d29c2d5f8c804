package listing

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// question is one path of a survey, with its position.
type question struct {
	at   int
	path string
}

// sample looks up paths from all over a span. If each is denied, or each fails, that is taken for the answer of the rest.
func (s *survey) sample(ctx context.Context, over span) (settled bool, err error) {
	batch := make([]question, samples)
	for i := range batch {
		at := over.from + i*(over.len()-1)/(samples-1)
		p, err := s.paths.At(at)
		if err != nil {
			return false, err
		}
		batch[i] = question{at, p.path}
	}
	if err := s.lookUp(ctx, batch); err != nil {
		return false, err
	}
	for _, answer := range []sighting{denied, failed} {
		if s.allAre(batch, answer) {
			s.settle(over, answer)
			return true, nil
		}
	}
	return false, nil
}

// lookUpRest asks for each path that no listing has settled. It gives up once a whole batch fails.
func (s *survey) lookUpRest(ctx context.Context) error {
	var batch []question
	whole := span{0, s.paths.Len()}
	err := s.each(whole, func(at int, p *sought) error {
		if s.sightings[at] != unasked {
			return nil
		}
		batch = append(batch, question{at, p.path})
		if len(batch) < statsAtOnce {
			return nil
		}
		err := s.lookUp(ctx, batch)
		if s.allAre(batch, failed) {
			s.settle(whole, failed)
		}
		batch = batch[:0]
		return err
	})
	if err != nil {
		return err
	}
	return s.lookUp(ctx, batch)
}

func (s *survey) allAre(batch []question, answer sighting) bool {
	return !slices.ContainsFunc(batch, func(q question) bool { return s.sightings[q.at] != answer })
}

func (s *survey) lookUp(ctx context.Context, batch []question) error {
	var pool errgroup.Group
	for _, q := range batch {
		pool.Go(finding.Guarded(func() error {
			_, err := s.store.Stat(ctx, q.path)
			s.sightings[q.at] = sightingOf(err)
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.sightings[q.at] == failed && (s.failure == nil || q.at < s.failedAt) {
				s.failure, s.failedAt = err, q.at
			}
			return nil
		}))
	}
	return cmp.Or(pool.Wait(), ctx.Err())
}

func sightingOf(err error) sighting {
	switch {
	case err == nil:
		return present
	// A folder may have taken a file's name, or a file a folder's.
	case errors.Is(err, store.ErrNotFound), errors.Is(err, store.ErrIrregular), errors.Is(err, syscall.ENOTDIR):
		return gone
	case errors.Is(err, store.ErrDenied):
		return denied
	}
	return failed
}
