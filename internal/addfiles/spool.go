package addfiles

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

const (
	// Statistics stay in memory up to spoolInMemory bytes, and after that go to disk a chunk at a time.
	spoolInMemory = 96 << 20
	spoolChunk    = 1 << 20
	// A handle has a record's offset above its length, which a footer's limit bounds.
	lengthBits = 28
)

// spool keeps the statistics of new files between reading and committing them.
// At half a kilobyte a file they would otherwise be most of a run's memory.
type spool struct {
	mu sync.RWMutex
	// chunks hold the first records, each at a multiple of spoolChunk. No record spans two.
	chunks [][]byte
	// Later records are in file, or in pending until that is worth a write. Their offsets follow spoolInMemory.
	file    *os.File
	written int64
	pending []byte
}

func handle(offset int64, length int) uint64 { return uint64(offset)<<lengthBits | uint64(length) }

// put stores a record and returns its handle.
func (s *spool) put(record []byte) (uint64, error) {
	if len(record) >= 1<<lengthBits {
		return 0, errors.New("a file's statistics are too large to keep")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	last := len(s.chunks) - 1
	if len(record) <= spoolChunk && (last < 0 || len(s.chunks[last])+len(record) > spoolChunk) && len(s.chunks) < spoolInMemory/spoolChunk {
		s.chunks, last = append(s.chunks, make([]byte, 0, spoolChunk)), last+1
	}
	if last >= 0 && len(s.chunks[last])+len(record) <= spoolChunk {
		at := int64(last*spoolChunk + len(s.chunks[last]))
		s.chunks[last] = append(s.chunks[last], record...)
		return handle(at, len(record)), nil
	}
	if len(s.pending) >= spoolChunk {
		if err := s.flush(); err != nil {
			return 0, fmt.Errorf("the statistics of its files cannot be kept in a temporary file: %w; free some space there, or set TMPDIR", err)
		}
	}
	at := spoolInMemory + s.written + int64(len(s.pending))
	s.pending = append(s.pending, record...)
	return handle(at, len(record)), nil
}

func (s *spool) flush() error {
	if s.file == nil {
		file, err := os.CreateTemp("", "iceberg-statistics-")
		if err != nil {
			return err
		}
		// Where a file can be removed while open, no crash leaves it behind.
		_ = os.Remove(file.Name())
		s.file = file
	}
	if _, err := s.file.WriteAt(s.pending, s.written); err != nil {
		return err
	}
	s.written, s.pending = s.written+int64(len(s.pending)), s.pending[:0]
	return nil
}

// get copies a record into buf.
func (s *spool) get(h uint64, buf []byte) ([]byte, error) {
	at, length := int64(h>>lengthBits), int(h&(1<<lengthBits-1))
	buf = slices.Grow(buf[:0], length)[:length]
	s.mu.RLock()
	defer s.mu.RUnlock()
	switch onDisk := at - spoolInMemory; {
	case length == 0:
	case onDisk < 0:
		copy(buf, s.chunks[at/spoolChunk][at%spoolChunk:])
	case onDisk >= s.written:
		copy(buf, s.pending[onDisk-s.written:])
	default:
		if _, err := s.file.ReadAt(buf, onDisk); err != nil {
			return nil, fmt.Errorf("the statistics of its files cannot be read back from a temporary file: %w", err)
		}
	}
	return buf, nil
}

// newReader returns a reader for one goroutine.
func (s *spool) newReader() plan.StatsReader {
	var (
		buf   []byte
		stats format.Stats
	)
	return func(f *plan.File) (_ *format.Stats, err error) {
		if buf, err = s.get(f.Stats, buf); err != nil {
			return nil, err
		}
		return &stats, stats.Decode(buf)
	}
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
