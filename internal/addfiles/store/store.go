package store

import (
	"context"
	"errors"
)

// The failures that callers tell apart.
var (
	ErrNotFound = errors.New("not found")
	ErrDenied   = errors.New("access denied")
	// ErrChanged means that a file is no longer the one that was listed.
	ErrChanged = errors.New("the file was replaced after it was listed")
)

// AnyRevision is the Revision of a file that a log names, and that was never listed. A read then checks only its size.
const AnyRevision = "*"

// isAt reports whether a local file is the version that o describes.
func (o Object) isAt(size, modTime int64) bool {
	return size == o.Size && (modTime == o.ModTime || o.Revision == AnyRevision)
}

// Object is a listed file.
type Object struct {
	// Path is the absolute location.
	Path string
	Size int64
	// ModTime is in Unix nanoseconds.
	ModTime int64
	// ETag follows from the content, as far as the store can say. Tables keep a hash of it, so its form must not change.
	ETag string
	// Revision tells each write of a path from the next, where ETag may not: the generation on GCS, and Azure's own ETag.
	Revision string
	// Archived is set if the file is in a class of storage from which it must be restored before it can be read.
	Archived bool
	// Target is the file's own path, if Path leads to it through a symbolic link.
	Target string
	// Err is set for an entry that could not be examined. If Path ends in a slash, it is a folder whose content is unknown.
	Err error
}

// Batch is a part of a listing.
type Batch struct {
	Objects []Object
	// Done names folders, ending in a slash and at any depth below the listed one, of which everything is
	// in this batch or in one whose emit call has returned. A store may leave out any folder.
	Done []string
}

// ListOptions are what a caller may say about a listing.
type ListOptions struct {
	// Fate is equal for two folders if the caller treats all paths below them alike. It bounds the
	// paths under which a folder is listed where symbolic links lead to one another. Nil takes all
	// folders for alike. It is called from several goroutines.
	Fate func(folder string) string
	// Prune, if set, is asked about each folder down to PruneDepth levels below the listed one, before anything in it
	// is listed. A folder for which it returns true is left out. It is called from several goroutines.
	Prune      func(folder string) bool
	PruneDepth int
}

// Opener finds the store that holds a location.
type Opener interface {
	For(ctx context.Context, path string) (Store, error)
}

// Store is one file system or bucket.
type Store interface {
	// List passes every file below folder to emit, in batches, in any order and
	// from several goroutines. Unless it returns an error, nothing is left out.
	List(ctx context.Context, folder string, options ListOptions, emit func(Batch)) error
	// Peek returns the locations of the first entries in a folder. If there is no such
	// folder it returns nothing, and no error.
	Peek(ctx context.Context, folder string) ([]string, error)
	Stat(ctx context.Context, path string) (Object, error)
	// Resolve returns a file's or folder's own path, without symbolic links, or ErrNotFound.
	// A store that has no links returns path, and does not ask whether it exists.
	Resolve(path string) (target string, err error)
	// Read fills buf from offset, out of the very version of the file that o describes.
	Read(ctx context.Context, o Object, offset int64, buf []byte) error
}

const pageSize = 1000
