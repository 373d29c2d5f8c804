package inspect

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// reading is the reading of one table's new files.
type reading struct {
	Options
	request Request
	readers *readers
	queue   *queue
	tail    tailGuess
	// batchSize is the number of files that a reader claims at once.
	batchSize int
}

// readAll reads the files that the queue hands out.
func (t *reading) readAll(ctx context.Context) error {
	// The first footer tells how large a tail its siblings need. If it is a large one, that takes the second too.
	for range 2 {
		if t.tail.size() == 0 {
			if err := t.readOne(ctx); err != nil {
				return err
			}
		}
	}
	return t.readRest(ctx)
}

func (t *reading) readOne(ctx context.Context) error {
	next := t.queue.claim(1)
	if next == nil {
		return nil
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case r := <-t.readers.idle:
		defer func() { t.readers.idle <- r }()
		return t.readBatch(ctx, r, next)
	}
}

// readRest takes each reader that falls idle, and keeps it while there are files to claim. A goroutine
// that waited for a reader instead would hold, or grow anew, the deep stack that the AWS client needs.
func (t *reading) readRest(ctx context.Context) error {
	pool, poolCtx := errgroup.WithContext(ctx)
	for t.queue.awaitRoom(poolCtx) {
		select {
		case <-poolCtx.Done():
		case <-t.queue.exhausted:
		case r := <-t.readers.idle:
			first := t.queue.claim(t.batchSize)
			pool.Go(finding.Guarded(func() error {
				defer func() { t.readers.idle <- r }()
				for next := first; next != nil; next = t.queue.claim(t.batchSize) {
					if err := t.readBatch(poolCtx, r, next); err != nil {
						return err
					}
				}
				return nil
			}))
		}
	}
	err := pool.Wait()
	return cmp.Or(err, ctx.Err())
}

// readBatch returns an error only if the whole table cannot go on.
func (t *reading) readBatch(ctx context.Context, r *reader, b *batch) error {
	for i := range b.files {
		if f := &b.files[i]; f.wantsFacts() {
			if err := t.read(ctx, r, f); err != nil {
				return err
			}
			b.keepStats(f)
		}
	}
	return t.queue.complete(b)
}

func (t *reading) read(ctx context.Context, r *reader, f *File) error {
	defer r.release()
	r.decoder.CountAvroRows, r.decoder.TailNeeded = t.request.CountAvroRows, 0
	err := finding.Guarded(func() (err error) {
		err = r.open(ctx, t.Stores, f)
		if err == nil {
			f.Facts, err = r.decoder.Read(r, t.tailFor(f.Path))
		}
		if err == nil && f.Vector != nil && f.Facts.Schema != nil {
			if _, problem := f.ReadVector(ctx, t.Stores, t.Redactor); problem != nil {
				f.Facts = format.Facts{Format: f.Facts.Format, Problem: problem}
			}
		}
		return err
	})()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		f.Facts = format.Facts{Problem: store.Problem(err, t.Redactor)}
	}
	t.tail.learn(r.decoder.TailNeeded)
	if needed := r.decoder.TailNeeded; needed > 0 && needed <= cheapTail {
		t.readers.lastTail.Store(withRoom(needed))
	}
	t.request.Done(1)
	return nil
}

func (t *reading) tailFor(path string) int64 {
	learned := t.tail.size()
	switch local := location.IsLocal(path); {
	case local:
		return cmp.Or(learned, localTail)
	case learned > 0:
		return max(learned, remoteTail/4)
	}
	return max(remoteTail, t.readers.lastTail.Load())
}
