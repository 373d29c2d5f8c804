package store

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// The failures that callers tell apart.
var (
	ErrNotFound = errors.New("not found")
	ErrDenied   = errors.New("access denied")
	// ErrChanged means that a file is no longer the one that was listed.
	ErrChanged = errors.New("the file was replaced after it was listed")
)

// Object is a listed file.
type Object struct {
	// Path is the absolute location.
	Path string
	Size int64
	// ModTime is in Unix nanoseconds.
	ModTime int64
	ETag    string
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

// Stores opens each bucket once. It is safe for concurrent use.
type Stores struct {
	properties  map[string]string
	connections int
	// AWS is the configuration that all S3 clients share, with its connection pool and cached credentials.
	AWS func() (*aws.Config, error)

	mu     sync.Mutex
	opened map[string]Store
}

// New takes Iceberg's storage properties, and the number of requests that will be in flight at most.
func New(properties map[string]string, connections int) *Stores {
	s := &Stores{properties: properties, connections: connections, opened: map[string]Store{}}
	s.AWS = sync.OnceValues(func() (*aws.Config, error) { return awsConfig(properties, connections) })
	return s
}

// For returns the store that holds a location.
func (s *Stores) For(ctx context.Context, path string) (Store, error) {
	if location.IsLocal(path) {
		return local{}, nil
	}
	scheme, rest, _ := strings.Cut(path, "://")
	bucket, _, _ := strings.Cut(rest, "/")
	root := path[:len(scheme)+len("://")+len(bucket)]

	s.mu.Lock()
	defer s.mu.Unlock()
	if opened := s.opened[root]; opened != nil {
		return opened, nil
	}
	timeout, err := requestTimeout(s.properties)
	if err != nil {
		return nil, err
	}
	var opened Store
	retrier := newRetrier(s.connections, timeout)
	if scheme == "s3" {
		opened, err = s.openS3(bucket, retrier)
	} else {
		opened, err = openBlob(ctx, root+"/", s.properties, retrier)
	}
	if err == nil {
		s.opened[root] = opened
	}
	return opened, err
}
