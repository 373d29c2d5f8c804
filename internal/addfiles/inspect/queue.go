package inspect

import (
	"cmp"
	"context"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

const (
	// mostWaiting bounds the bytes of the files that wait for an earlier one, whose read is slow.
	mostWaiting = 8 << 20
	fileSize    = 256
	// largestBatch is enough for the queue's lock to cost nothing beside the reads of local files.
	largestBatch = 32
	mostSpare    = 64
)

// queue hands out the files that lack facts, and writes all files in their order however the reads overtake one another.
type queue struct {
	// exhausted is closed once there is nothing left to claim, and room is signalled when waiting files have been written.
	exhausted, room chan struct{}

	mu sync.Mutex
	in *spill.Cursor[diff.File]
	// recall fills in the facts that need no read.
	recall func(*File) error
	out    *spill.Writer[File]
	stats  *spill.BlobWriter
	// variety is nil unless it is limited.
	variety *variety
	// waiting are in the order of their files. The spare ones have been written, and are used again.
	waiting, spare []*batch
	// size is that of the complete batches among those that wait, and claims counts the files handed out.
	size, claims int
	ended        bool
	err          error
}

// batch is consecutive files between being claimed and being written. Until it is complete, it belongs to its reader.
type batch struct {
	files []File
	// stats holds the files' statistics, which come in buffers that are used again.
	stats    []byte
	complete bool
}

func (b *batch) keepStats(f *File) {
	start := len(b.stats)
	b.stats = append(b.stats, f.Facts.Stats...)
	f.Facts.Stats = b.stats[start:]
}

func (b *batch) size() int { return fileSize*len(b.files) + len(b.stats) }

func newQueue(space, scratch *spill.Space, files spill.Run[diff.File], recall func(*File) error) *queue {
	return &queue{
		in: files.Cursor(), recall: recall, out: spill.NewWriter[File](scratch), stats: spill.NewBlobWriter(space),
		exhausted: make(chan struct{}), room: make(chan struct{}, 1),
	}
}

// claim returns a batch in which at least one file lacks facts, and at most so many. It returns nil if no file is left, or if too many wait.
func (q *queue) claim(most int) *batch {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.ended && q.size < mostWaiting {
		b := q.newBatch()
		if lacking := q.fill(b, most); lacking > 0 {
			q.claims += lacking
			return b
		}
		q.write(b)
	}
	return nil
}

func (q *queue) newBatch() *batch {
	var b *batch
	if last := len(q.spare) - 1; last >= 0 {
		b, q.spare = q.spare[last], q.spare[:last]
		*b = batch{files: b.files[:0], stats: b.stats[:0]}
	} else {
		b = &batch{}
	}
	q.waiting = append(q.waiting, b)
	return b
}

func (q *queue) fill(b *batch, most int) (lacking int) {
	for lacking < most && len(b.files) < largestBatch {
		next := q.in.Next()
		if next == nil || q.err != nil {
			q.ended = true
			close(q.exhausted)
			break
		}
		b.files = append(b.files, File{File: *next})
		f := &b.files[len(b.files)-1]
		q.err = q.recall(f)
		if f.wantsFacts() {
			lacking++
		} else {
			b.keepStats(f)
		}
	}
	return lacking
}

// complete takes a batch back, with its facts.
func (q *queue) complete(b *batch) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.write(b)
	return q.err
}

// write marks a batch as complete, and writes those that no longer wait for an earlier one.
func (q *queue) write(b *batch) {
	b.complete = true
	q.size += b.size()
	wasFull := q.size >= mostWaiting
	for len(q.waiting) > 0 && q.waiting[0].complete {
		first := q.waiting[0]
		q.waiting[0], q.waiting = nil, q.waiting[1:]
		q.size -= first.size()
		for i := 0; i < len(first.files) && q.err == nil; i++ {
			q.err = q.store(&first.files[i])
		}
		if len(q.spare) < mostSpare {
			q.spare = append(q.spare, first)
		}
	}
	if wasFull && q.size < mostWaiting {
		select {
		case q.room <- struct{}{}:
		default:
		}
	}
}

func (q *queue) store(f *File) (err error) {
	if len(f.Facts.Stats) > 0 {
		f.Stats, err = q.stats.Put(f.Facts.Stats)
	}
	return cmp.Or(err, q.variety.add(f.Facts.Schema), q.out.Add(*f))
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
