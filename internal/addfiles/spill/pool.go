package spill

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
)

const (
	// DefaultMemory is the size of an engine's pool.
	DefaultMemory = 96 << 20
	// A temporary file is closed, and so freed, once no run refers to it. Starting a new one now and then lets that happen.
	segmentSize = 256 << 20
)

// Pool is the memory and the temporary files that runs share. It is safe for concurrent use.
type Pool struct {
	memory int64

	mu   sync.Mutex
	used int64
	// Runs that last and runs that do not go to different files, so that the first do not keep the second on disk.
	lasting, scratch segment
}

type segment struct {
	file *os.File
	size int64
}

// NewPool returns a pool that keeps this many bytes in memory.
func NewPool(memory int64) *Pool { return &Pool{memory: memory} }

// Space is the share of a pool that one piece of work uses, such as one stage of one table.
//
// Once a temporary file has failed for any space of a family, runs that do not reach the disk stay in memory,
// and a space fails if it alone is larger than the whole pool. So which work fails does not depend on what
// else runs at the time, provided that the work which Overflowed before the failure is done again.
type Space struct {
	pool    *Pool
	segment *segment
	// ceiling is how full the pool may be for this space to use its memory.
	ceiling int64
	// root is the first of the family, and parent is nil for that.
	root, parent *Space
	// stopped is kept in the root.
	stopped atomic.Pointer[func() error]

	// The pool's lock guards the rest.
	size, inMemory int64
	children       []*Space
	// oversized is set if this space or one below it is larger than the pool. diskErr is kept in the root.
	oversized bool
	diskErr   error
}

// NewSpace starts a family with a space for runs that last, as from a plan to its apply. They leave some memory to the others.
func (p *Pool) NewSpace() *Space {
	s := &Space{pool: p, segment: &p.lasting, ceiling: p.memory * 2 / 3}
	s.root = s
	return s
}

// Child returns a space for runs that last, which is released with s at the latest.
func (s *Space) Child() *Space {
	child := s.pool.NewSpace()
	child.root, child.parent = s.root, s
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.children = append(s.children, child)
	return child
}

// Scratch returns a space for runs that are soon done with. The caller releases it.
func (s *Space) Scratch() *Space {
	return &Space{pool: s.pool, segment: &s.pool.scratch, ceiling: s.pool.memory, root: s.root, parent: s}
}

// Overflowed reports whether the work in this space and those below it would fail if it were done now.
func (s *Space) Overflowed() bool {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	return s.oversized && s.root.diskErr != nil
}

// Release lets other spaces use the memory. Runs that are still referred to stay readable.
func (s *Space) Release() {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.release()
}

func (s *Space) release() {
	s.pool.used -= s.inMemory
	for _, child := range s.children {
		child.release()
	}
	s.inMemory, s.children = 0, nil
}

// extent is some bytes, in memory or in a temporary file.
type extent struct {
	data   []byte
	file   *os.File
	offset int64
	length int
}

// keep stores a copy of data.
func (s *Space) keep(data []byte) (extent, error) {
	if err := s.Stopped(); err != nil {
		return extent{}, err
	}
	p, size := s.pool, int64(len(data))
	p.mu.Lock()
	defer p.mu.Unlock()
	s.size += size
	var kept extent
	if p.used+size > s.ceiling {
		var err error
		kept, err = s.segment.append(data)
		s.root.diskErr = cmp.Or(s.root.diskErr, err)
	}
	if s.size > p.memory {
		for above := s; above != nil; above = above.parent {
			above.oversized = true
		}
		if s.root.diskErr != nil {
			return extent{}, &Error{cause: s.root.diskErr}
		}
	}
	if kept.file == nil {
		kept.data = append([]byte(nil), data...)
		p.used += size
		s.inMemory += size
	}
	return kept, nil
}

func (s *segment) append(data []byte) (extent, error) {
	if s.file == nil || s.size >= segmentSize {
		file, err := createTemporary()
		if err != nil {
			return extent{}, err
		}
		*s = segment{file: file}
	}
	if _, err := s.file.WriteAt(data, s.size); err != nil {
		return extent{}, err
	}
	kept := extent{file: s.file, offset: s.size, length: len(data)}
	s.size += int64(len(data))
	return kept, nil
}

// read returns bytes that nothing will overwrite.
func (e extent) read() ([]byte, error) {
	if e.file == nil {
		return e.data, nil
	}
	data := make([]byte, e.length)
	if _, err := e.file.ReadAt(data, e.offset); err != nil {
		return nil, &Error{cause: err}
	}
	return data, nil
}

// Error is a failure of a temporary file.
type Error struct{ cause error }

// Error leaves out the file's random name, which would make two plans of one lake differ.
func (e *Error) Error() string {
	cause := e.cause
	var named *fs.PathError
	if errors.As(cause, &named) {
		cause = named.Err
	}
	return "the list and statistics of its files cannot be kept in a temporary file: " + cause.Error() + "; free some space there, or set TMPDIR"
}

func (e *Error) Unwrap() error { return e.cause }
