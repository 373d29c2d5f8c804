package addfiles

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/detect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

const (
	// The first guesses at a tail that holds the whole footer. A second request costs far more than bytes do.
	localTail, remoteTail = 8 << 10, 64 << 10
	largestTail           = 16 << 20
	// A read above largeRead waits for its share of largeReadBudget.
	largeRead       = 1 << 20
	largeReadBudget = format.MaxFooterSize + largestTail
)

// readers is the run's supply of footer readers. Taking one is what bounds the reads in flight.
type readers struct {
	idle  chan *reader
	large *semaphore.Weighted
	// lastTail carries a guess from one table to the next, which helps where tables are small.
	lastTail atomic.Int64
}

func newReaders(count int, schemas *detect.Schemas) *readers {
	r := &readers{idle: make(chan *reader, count), large: semaphore.NewWeighted(largeReadBudget)}
	for range count {
		r.idle <- &reader{decoder: detect.Reader{Schemas: schemas}, large: r.large}
	}
	return r
}

// reader reads one file at a time. It is the format.File of that file.
type reader struct {
	decoder detect.Reader
	buf     []byte
	large   *semaphore.Weighted
	held    int64

	ctx    context.Context //nolint:containedctx // Decoding is pure, and calls back without one.
	lake   store.Store
	object store.Object
}

func (r *reader) Size() int64 { return r.object.Size }

func (r *reader) Range(offset, n int64) ([]byte, error) {
	if n > largeRead {
		r.release()
		if err := r.large.Acquire(r.ctx, n); err != nil {
			return nil, err
		}
		r.held = n
	}
	r.buf = slices.Grow(r.buf[:0], int(n))[:n]
	return r.buf, r.lake.Read(r.ctx, r.object, offset, r.buf)
}

func (r *reader) release() {
	if r.held > 0 {
		r.large.Release(r.held)
		r.buf, r.held = nil, 0
	}
}

// tableReading is the reading of one table's new files.
type tableReading struct {
	*Run
	files     []*plan.File
	countAvro bool
	next      atomic.Int64
	// tail is the size that would have served every file so far, with some room.
	tail atomic.Int64
}

// readFooters fills in the footers of the table's new files.
func (t *tableRun) readFooters(ctx context.Context, run *Run) error {
	files := make([]*plan.File, 0, len(t.files))
	for _, f := range t.files {
		if f.Standing == plan.New && f.Problem == nil {
			files = append(files, f)
		}
	}
	run.meter.add(len(t.files) - len(files))
	if len(files) == 0 {
		return nil
	}
	reading := &tableReading{Run: run, countAvro: run.job.optionsFor(t.name).AcceptUnchecked}
	kept := run.footerCache(t.name, files[0].Path, reading.countAvro)
	var err error
	if reading.files, err = kept.fill(ctx, files); err != nil || len(reading.files) == 0 {
		return err
	}
	// The first footer tells how large a tail its siblings need.
	for _, end := range []int{1, len(reading.files)} {
		if err := reading.readUpTo(ctx, end); err != nil {
			return err
		}
	}
	kept.save(files)
	return nil
}

// readUpTo takes each reader that falls idle, and keeps it until no file before end is left. A goroutine
// that waited for a reader instead would hold, or grow anew, the deep stack that the AWS client needs.
func (t *tableReading) readUpTo(ctx context.Context, end int) error {
	pool, poolCtx := errgroup.WithContext(ctx)
	for first := t.claim(end); first != nil; first = t.claim(end) {
		select {
		case <-poolCtx.Done():
			return cmp.Or(pool.Wait(), ctx.Err())
		case r := <-t.readers.idle:
			pool.Go(finding.Guarded(func() error {
				defer func() { t.readers.idle <- r }()
				for f := first; f != nil && poolCtx.Err() == nil; f = t.claim(end) {
					if err := t.read(poolCtx, r, f); err != nil {
						return err
					}
					t.meter.add(1)
				}
				return poolCtx.Err()
			}))
		}
	}
	return pool.Wait()
}

// claim returns the next file before end that nobody is reading, or nil.
func (t *tableReading) claim(end int) *plan.File {
	for next := t.next.Load(); int(next) < end; next = t.next.Load() {
		if t.next.CompareAndSwap(next, next+1) {
			return t.files[next]
		}
	}
	return nil
}

// read returns an error only if the whole table cannot go on.
func (t *tableReading) read(ctx context.Context, r *reader, f *plan.File) (err error) {
	defer r.release()
	r.ctx, r.object = ctx, store.Object{Path: f.Path, Size: f.Size, ModTime: f.ModTime, ETag: f.ETag}
	r.decoder.CountAvroRows, r.decoder.TailNeeded = t.countAvro, 0
	var stats []byte
	err = finding.Guarded(func() (err error) {
		if r.lake, err = t.engine.stores.For(ctx, f.Path); err == nil {
			f.Facts, err = r.decoder.Read(r, t.tailFor(f))
			stats, f.Facts.Stats = f.Facts.Stats, nil
		}
		return err
	})()
	if err != nil {
		f.Facts = format.Facts{Problem: t.engine.readFailure(err)}
		return ctx.Err()
	}
	if needed := min(r.decoder.TailNeeded, largestTail); needed+needed/8 > t.tail.Load() {
		t.tail.Store(needed + needed/4 + 512)
		t.readers.lastTail.Store(t.tail.Load())
	}
	f.Stats, err = t.spool.put(stats)
	return err
}

func (t *tableReading) tailFor(f *plan.File) int64 {
	learned := t.tail.Load()
	switch local := location.IsLocal(f.Path); {
	case local && learned > 0:
		return learned
	case local:
		return localTail
	case learned > 0:
		return max(learned, remoteTail/4)
	}
	return max(remoteTail, t.readers.lastTail.Load())
}

func (e *Engine) readFailure(err error) *finding.Finding {
	code := finding.ReadFailed
	if errors.Is(err, store.ErrNotFound) {
		code = finding.FileNotFound
	} else if errors.Is(err, store.ErrDenied) {
		code = finding.AccessDenied
	}
	return finding.New(code, "it cannot be read: %s", e.redactor.Text(err))
}
