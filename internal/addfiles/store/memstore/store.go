package memstore

import (
	"context"
	"fmt"
	"hash/crc64"
	"io"
	"slices"
	"sync"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// Op is a kind of request.
type Op string

// The requests that can be made to fail.
const (
	OpOpen Op = "open"
	// OpList is asked about the listed folder, and then about each folder below it as the listing gets there.
	OpList Op = "list"
	OpPeek Op = "peek"
	OpStat Op = "stat"
	OpRead Op = "read"
)

// Read is one entry of the log.
type Read struct {
	Path   string
	Offset int64
	Length int
}

type file struct {
	store.Object
	data []byte
}

// Store is both a store.Opener and the store.Store of every path. It is safe for concurrent use.
type Store struct {
	mu       sync.Mutex
	files    map[string]file
	fail     func(Op, string) error
	reads    []Read
	pageSize int
}

// New returns an empty lake.
func New() *Store { return &Store{files: map[string]file{}, pageSize: 1000} }

// Put creates or replaces a file. Its ETag follows from its content, as on S3.
func (s *Store) Put(path string, data []byte, modTime time.Time) {
	etag := fmt.Sprintf("%016x", crc64.Checksum(data, crc64.MakeTable(crc64.ECMA)))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[path] = file{
		Object: store.Object{Path: path, Size: int64(len(data)), ModTime: modTime.UnixNano(), ETag: etag},
		data:   slices.Clone(data),
	}
}

// Remove deletes a file, if there is one.
func (s *Store) Remove(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.files, path)
}

// Fail has each request ask decide first, and fail with its error. Nil ends that. decide is
// called from several goroutines with no lock held, so it may also block, or change the lake.
func (s *Store) Fail(decide func(op Op, path string) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fail = decide
}

// SetPageSize sets the most entries in a batch of a listing.
func (s *Store) SetPageSize(entries int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pageSize = max(entries, 1)
}

// Reads returns the reads so far in the order of their arrival, failed ones too.
func (s *Store) Reads() []Read {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.reads)
}

// ForgetReads empties the log.
func (s *Store) ForgetReads() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reads = nil
}

func (s *Store) admit(ctx context.Context, op Op, path string) error {
	s.mu.Lock()
	decide := s.fail
	s.mu.Unlock()
	if decide != nil {
		if err := decide(op, path); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (s *Store) find(ctx context.Context, op Op, path string) (file, error) {
	if err := s.admit(ctx, op, path); err != nil {
		return file{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	f, exists := s.files[path]
	if !exists {
		return file{}, store.ErrNotFound
	}
	return f, nil
}

func (s *Store) For(ctx context.Context, path string) (store.Store, error) {
	if err := s.admit(ctx, OpOpen, path); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Store) Resolve(path string) (string, error) { return path, nil }

func (s *Store) Stat(ctx context.Context, path string) (store.Object, error) {
	f, err := s.find(ctx, OpStat, path)
	return f.Object, err
}

func (s *Store) Read(ctx context.Context, o store.Object, offset int64, buf []byte) error {
	s.mu.Lock()
	s.reads = append(s.reads, Read{Path: o.Path, Offset: offset, Length: len(buf)})
	s.mu.Unlock()
	f, err := s.find(ctx, OpRead, o.Path)
	switch {
	case err != nil:
		return err
	case f.Size != o.Size || o.ETag != "" && f.ETag != o.ETag:
		return store.ErrChanged
	case offset < 0 || offset+int64(len(buf)) > f.Size:
		return io.ErrUnexpectedEOF
	}
	copy(buf, f.data[offset:])
	return nil
}
