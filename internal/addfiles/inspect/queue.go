package inspect

import (
	"bytes"
	"cmp"
	"context"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

const (
	// mostWaiting bounds the bytes of the files that wait for an earlier one, whose read is slow.
	mostWaiting = 8 << 20
	slotSize    = 256
)

// queue hands out the files that lack facts, and writes all files in their order however the reads overtake one another.
type queue struct {
	// exhausted is closed once there is nothing left to claim, and room is signalled when waiting files have been written.
	exhausted, room chan struct{}

	mu sync.Mutex
	in *spill.Cursor[diff.File]
	// recall fills in the facts that need no read.
	recall  func(*File) error
	out     *spill.Writer[File]
	stats   *spill.BlobWriter
	waiting []*slot
	// size is that of the complete files among those that wait, and claims counts the files handed out.
	size, claims int
	ended        bool
	err          error
}

// slot is a file between being claimed and being written. Until it is complete, it belongs to its reader.
type slot struct {
	file     File
	complete bool
}

func newQueue(space, scratch *spill.Space, files spill.Run[diff.File], recall func(*File) error) *queue {
	return &queue{
		in: files.Cursor(), recall: recall, out: spill.NewWriter[File](scratch), stats: spill.NewBlobWriter(space),
		exhausted: make(chan struct{}), room: make(chan struct{}, 1),
	}
}

// claim returns nil if no file is left, or if too many wait.
func (q *queue) claim() *slot {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.ended && q.size < mostWaiting {
		f := q.in.Next()
		if f == nil || q.err != nil {
			q.ended = true
			close(q.exhausted)
			break
		}
		s := &slot{file: File{File: *f}}
		q.waiting = append(q.waiting, s)
		q.err = q.recall(&s.file)
		if s.file.wantsFacts() {
			q.claims++
			return s
		}
		q.write(s)
	}
	return nil
}

// complete takes a slot back, with its facts.
func (q *queue) complete(s *slot) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.write(s)
	return q.err
}

// write marks a slot as complete, and writes those that no longer wait for an earlier one.
func (q *queue) write(s *slot) {
	weight := func(s *slot) int { return slotSize + len(s.file.Facts.Stats) }
	s.complete = true
	q.size += weight(s)
	wasFull := q.size >= mostWaiting
	for len(q.waiting) > 0 && q.waiting[0].complete {
		first := q.waiting[0]
		q.waiting[0], q.waiting = nil, q.waiting[1:]
		q.size -= weight(first)
		if q.err == nil {
			q.err = q.store(first.file)
		}
	}
	if len(q.waiting) > 0 && q.waiting[0].file.Path < s.file.Path {
		// It has to wait, and its statistics lie in a buffer that is used again.
		s.file.Facts.Stats = bytes.Clone(s.file.Facts.Stats)
	}
	if wasFull && q.size < mostWaiting {
		select {
		case q.room <- struct{}{}:
		default:
		}
	}
}

func (q *queue) store(f File) (err error) {
	if len(f.Facts.Stats) > 0 {
		f.Stats, err = q.stats.Put(f.Facts.Stats)
	}
	return cmp.Or(err, q.out.Add(f))
}

// awaitRoom waits until a claim may succeed. It returns false if none ever will.
func (q *queue) awaitRoom(ctx context.Context) bool {
	for ctx.Err() == nil {
		q.mu.Lock()
		ended, full := q.ended, q.size >= mostWaiting
		q.mu.Unlock()
		if ended || !full {
			return !ended
		}
		select {
		case <-ctx.Done():
		case <-q.room:
		}
	}
	return false
}

// finish is called once every claim is complete.
func (q *queue) finish() (spill.Run[File], error) {
	files, err := q.out.Finish()
	return files, cmp.Or(q.err, q.in.Err(), err, q.stats.Flush())
}
