package logfile

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// MaxValueSize is the most bytes in one JSON value of a log.
const MaxValueSize = 32 << 20

// pieceSize is what one request fetches.
const pieceSize = 4 << 20

// File reads one version of a file. It is for one goroutine.
type File struct {
	ctx    context.Context //nolint:containedctx // io.ReaderAt has no place for it.
	folder *Folder
	store.Object
	// tail is the file's last piece, once that was needed. For most files it is all.
	tail []byte
	// failure is the store's, which a decoder would pass off as damage.
	failure error
}

// File starts on a listed file.
func (f *Folder) File(ctx context.Context, o store.Object) *File {
	return &File{ctx: ctx, folder: f, Object: o}
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 || offset >= f.Size {
		return 0, io.EOF
	}
	n = int(min(int64(len(p)), f.Size-offset))
	tailAt := max(f.Size-pieceSize, 0)
	switch {
	case n == 0:
	case offset < tailAt, f.tail == nil && offset+int64(n) == f.Size && offset == tailAt:
		err = f.fetch(offset, p[:n])
	case f.tail == nil:
		f.tail = make([]byte, f.Size-tailAt)
		err = f.fetch(tailAt, f.tail)
		fallthrough
	default:
		copy(p, f.tail[offset-tailAt:])
	}
	if err = cmp.Or(err, f.failure); err != nil {
		return 0, err
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (f *File) fetch(offset int64, p []byte) error {
	if err := f.folder.Store.Read(f.ctx, f.Object, offset, p); err != nil {
		f.failure = cmp.Or(f.failure, f.ctx.Err(), f.folder.unreadable(f.Path, err))
	}
	return f.failure
}

// Blame turns what a decoder says of the file into the table's refusal.
func (f *File) Blame(err error) error {
	if err == nil || f.failure != nil {
		return f.failure
	}
	return Damaged(f.Path, err)
}

// Stream reads the file from its start.
func (f *File) Stream() *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(f, 0, f.Size), int(min(f.Size, pieceSize)))
}

// ErrEnough ends EachValue without an error.
var ErrEnough = errors.New("no more values are wanted")

// EachValue decodes the JSON values that follow one another in a stream.
func EachValue[T any](stream io.Reader, visit func(*T) error) error {
	bounded := &io.LimitedReader{R: stream}
	decoder := json.NewDecoder(bounded)
	for n := 1; ; n++ {
		var value T
		bounded.N = MaxValueSize
		err := decoder.Decode(&value)
		switch {
		case err != nil && bounded.N == 0:
			return fmt.Errorf("entry %d has more than %d bytes", n, MaxValueSize)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("entry %d cannot be decoded: %w", n, err)
		}
		if err := visit(&value); errors.Is(err, ErrEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// EachFile reads files side by side: many small ones, or a few large ones. Of several failures it returns the first in order.
func (f *Folder) EachFile(ctx context.Context, files []store.Object, read func(i int, file *File) error) error {
	const budget, least = 4 * pieceSize, pieceSize / 8
	var pool errgroup.Group
	room, failures := semaphore.NewWeighted(budget), make([]error, len(files))
	// A failure starts no more files, and stops none: an earlier one may fail too.
	starting, stop := context.WithCancel(ctx)
	defer stop()
	for i, o := range files {
		weight := min(max(o.Size, least), pieceSize)
		if room.Acquire(starting, weight) != nil {
			break
		}
		pool.Go(func() error {
			defer room.Release(weight)
			file := f.File(ctx, o)
			if failures[i] = file.Blame(finding.Guarded(func() error { return read(i, file) })()); failures[i] != nil {
				stop()
			}
			return nil
		})
	}
	_ = pool.Wait() // No task fails.
	return cmp.Or(ctx.Err(), cmp.Or(failures...))
}
