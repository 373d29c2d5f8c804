package spill

import (
	"errors"
	"fmt"
	"strings"
	"sync"
)

// blockSize is the number of bytes that are stored and read back together.
const blockSize = 64 << 10

// block is some records of a run, which can be decoded without the others.
type block struct {
	extent
	records int
	shared  []any
	// first and last are the keys at its ends.
	first, last string
}

// Run is records in the order of their keys. The zero Run is empty.
type Run[T any] struct {
	blocks []block
	// The run begins skip records into its first block.
	skip, length int
	// stored, if set, picks the part of a record that the blocks hold.
	stored func(*T) Record
}

// Widen returns a run as one of larger records, whose other fields are zero. It copies nothing.
func Widen[Part, Whole any, P pointerTo[Part], _ pointerTo[Whole]](r Run[Part], part func(*Whole) P) Run[Whole] {
	return Run[Whole]{blocks: r.blocks, skip: r.skip, length: r.length, stored: func(w *Whole) Record {
		if r.stored != nil {
			return r.stored(part(w))
		}
		return part(w)
	}}
}

// Len is the number of records.
func (r Run[T]) Len() int { return r.length }

// Slice is the records from one position up to another.
func (r Run[T]) Slice(from, to int) Run[T] {
	part := Run[T]{blocks: r.blocks, skip: r.skip + from, length: to - from, stored: r.stored}
	for len(part.blocks) > 0 && part.skip >= part.blocks[0].records {
		part.skip -= part.blocks[0].records
		part.blocks = part.blocks[1:]
	}
	return part
}

// Each visits the records in order, until visit fails. The pointer is valid during the call; a copy of the record stays valid.
func (r Run[T]) Each(visit func(*T) error) error {
	c := r.whole()
	for record := c.Next(); record != nil; record = c.Next() {
		if err := visit(record); err != nil {
			return err
		}
	}
	return c.Err()
}

// At returns the record at a position, which must be below Len.
func (r Run[T]) At(position int) (record T, err error) {
	err = r.Slice(position, position+1).Each(func(found *T) error {
		record = *found
		return nil
	})
	return record, err
}

// Find returns the first record that matches, or nil.
func (r Run[T]) Find(matches func(*T) bool) (*T, error) {
	c := r.Cursor()
	for record := c.Next(); record != nil; record = c.Next() {
		if matches(record) {
			return record, nil
		}
	}
	return nil, c.Err()
}

// Cursor reads a run one record at a time.
type Cursor[T any] struct {
	rest Run[T]
	// inBlock is the number of records left in the coder.
	inBlock int
	coder   Coder
	current T
	// record is current as the coder takes it.
	record Record
	err    error
}

// Cursor starts before the first record.
func (r Run[T]) Cursor() *Cursor[T] {
	c := &Cursor[T]{rest: r}
	if r.stored != nil {
		c.record = r.stored(&c.current)
	} else if r.length > 0 {
		c.record = recordOf(&c.current)
	}
	return c
}

// Next returns a record that the next call overwrites. It returns nil at the end and on a failure, which Err tells apart.
func (c *Cursor[T]) Next() *T {
	for c.rest.length > 0 && c.decode() {
		if c.rest.skip == 0 {
			c.rest.length--
			return &c.current
		}
		c.rest.skip--
	}
	return nil
}

// Err is the failure that ended the reading early, or nil.
func (c *Cursor[T]) Err() error { return c.err }

func (c *Cursor[T]) decode() bool {
	if c.err == nil && c.inBlock == 0 {
		next := c.rest.blocks[0]
		c.rest.blocks, c.inBlock = c.rest.blocks[1:], next.records
		c.coder = Coder{reading: true, shared: next.shared, previous: c.coder.previous[:0]}
		c.coder.in, c.err = next.read()
	}
	if c.err != nil {
		return false
	}
	var empty T
	c.current = empty
	c.coder.record(c.record)
	c.inBlock--
	if c.coder.damaged {
		c.err = &Error{cause: errors.New("it has been damaged")}
	}
	return c.err == nil
}

// recordOf cannot fail for the type of a run that has records, since NewWriter checked it.
func recordOf[T any](v *T) Record { return any(v).(Record) }

// Writer makes a run of records that come in order. It is for one goroutine.
type Writer[T any] struct {
	space   *Space
	run     Run[T]
	coder   Coder
	inBlock int
	current T
	// firstKey is that of the block in the making.
	firstKey, lastKey string
}

// buffers have room for a block and the record that fills it.
var buffers = sync.Pool{New: func() any { return new([2 * blockSize]byte) }}

// NewWriter starts a run in a space.
func NewWriter[T any, _ pointerTo[T]](space *Space) *Writer[T] { return &Writer[T]{space: space} }

// Add appends a record, whose key must not be below the last one.
func (w *Writer[T]) Add(v T) error {
	w.current = v
	record := recordOf(&w.current)
	key := record.Key()
	if key < w.lastKey {
		return fmt.Errorf("a bug in the provider put %q after %q", key, w.lastKey)
	}
	w.lastKey = key
	if w.inBlock == 0 {
		w.firstKey = key
	}
	if w.coder.buf == nil {
		w.coder.buf = buffers.Get().(*[2 * blockSize]byte)[:0]
	}
	w.coder.record(record)
	w.inBlock++
	if len(w.coder.buf) < blockSize {
		return nil
	}
	return w.flush()
}

func (w *Writer[T]) flush() error {
	if w.inBlock == 0 {
		return nil
	}
	kept, err := w.space.keep(w.coder.buf)
	if err != nil {
		return err
	}
	w.run.blocks = append(w.run.blocks, block{
		extent: kept, records: w.inBlock, shared: w.coder.shared, first: strings.Clone(w.firstKey), last: strings.Clone(w.lastKey),
	})
	w.run.length += w.inBlock
	w.coder, w.inBlock = Coder{buf: w.coder.buf[:0], previous: w.coder.previous[:0]}, 0
	return nil
}

// Finish returns the run.
func (w *Writer[T]) Finish() (Run[T], error) {
	err := w.flush()
	if cap(w.coder.buf) == 2*blockSize {
		buffers.Put((*[2 * blockSize]byte)(w.coder.buf[:cap(w.coder.buf)]))
	}
	w.coder.buf = nil
	return w.run, err
}

// Write makes a run of the records that fill adds.
func Write[T any, P pointerTo[T]](space *Space, fill func(add func(T) error) error) (Run[T], error) {
	w := NewWriter[T, P](space)
	if err := fill(w.Add); err != nil {
		return Run[T]{}, err
	}
	return w.Finish()
}

// Map makes a run of one record for each of from. It must keep their order.
func Map[From, To any, P pointerTo[To]](space *Space, from Run[From], convert func(*From) To) (Run[To], error) {
	return Write[To, P](space, func(add func(To) error) error {
		return from.Each(func(record *From) error { return add(convert(record)) })
	})
}
