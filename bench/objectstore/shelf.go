package objectstore

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// shelf serves a local folder as a read-only part of the bucket, at a small part of SeaweedFS's cost. Its answers have the
// headers and elements that S3's have, since a client pays for each. It checks no signature.
type shelf struct {
	// prefix is that of every key, and ends in a slash, as dir does.
	prefix, dir string
	delay       time.Duration
	// objects are in the order of their keys.
	objects            []object
	gets, heads, lists atomic.Int64
}

type object struct {
	key, etag string
	size      int64
	modified  time.Time
}

func newShelf(prefix, dir string, delay time.Duration) (*shelf, error) {
	s := &shelf{prefix: prefix + "/", dir: dir + "/", delay: delay}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		sum := sha256.Sum256([]byte(path))
		s.objects = append(s.objects, object{s.prefix + path[len(s.dir):], fmt.Sprintf(`"%x"`, sum[:16]), info.Size(), info.ModTime().UTC()})
		return nil
	})
	slices.SortFunc(s.objects, func(a, b object) int { return strings.Compare(a.key, b.key) })
	return s, err
}

// find returns where a key is, or would be.
func (s *shelf) find(key string) (int, bool) {
	return slices.BinarySearchFunc(s.objects, key, func(o object, key string) int { return strings.Compare(o.key, key) })
}

// serve answers a request, unless that is about another part of the bucket.
func (s *shelf) serve(w http.ResponseWriter, r *http.Request) bool {
	key := strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/"+bucket), "/")
	if !strings.HasPrefix(key, s.prefix) && (key != "" || !strings.HasPrefix(r.URL.Query().Get("prefix"), s.prefix)) {
		return false
	}
	time.Sleep(s.delay)
	h := w.Header()
	h["Server"], h["X-Amz-Request-Id"], h["X-Amz-Id-2"] = serverName, requestID, hostID
	switch {
	case r.Method == http.MethodGet && key == "":
		s.lists.Add(1)
		s.list(w, r.URL.Query())
	case r.Method == http.MethodGet:
		s.gets.Add(1)
		s.read(w, r, key)
	case r.Method == http.MethodHead:
		s.heads.Add(1)
		s.read(w, r, key)
	default:
		refuse(w, http.StatusForbidden, "AccessDenied")
	}
	return true
}

var (
	serverName, requestID, hostID = []string{"AmazonS3"}, []string{strings.Repeat("R", 16)}, []string{strings.Repeat("H", 76)}
	buffers                       = sync.Pool{New: func() any { return new([]byte) }}
)

func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code) // A client that has gone needs no answer.
}

func (s *shelf) read(w http.ResponseWriter, r *http.Request, key string) {
	at, found := s.find(key)
	if !found {
		refuse(w, http.StatusNotFound, "NoSuchKey")
		return
	}
	o, asked := s.objects[at], r.Header.Get("Range")
	start, end, ok := span(asked, o.size)
	if !ok {
		refuse(w, http.StatusRequestedRangeNotSatisfiable, "InvalidRange")
		return
	}
	body := buffers.Get().(*[]byte)
	defer buffers.Put(body)
	*body = (*body)[:0]
	if r.Method == http.MethodGet {
		*body = slices.Grow(*body, int(end-start))[:end-start]
		if readAt(s.dir+key[len(s.prefix):], *body, start) != nil {
			refuse(w, http.StatusInternalServerError, "InternalError")
			return
		}
	}
	h := w.Header()
	h.Set("Etag", o.etag)
	h.Set("Last-Modified", o.modified.Format(http.TimeFormat))
	h.Set("X-Amz-Server-Side-Encryption", "AES256")
	h.Set("Accept-Ranges", "bytes")
	h.Set("Content-Type", "application/octet-stream")
	h.Set("Content-Length", strconv.FormatInt(end-start, 10))
	if asked != "" {
		h.Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", start, end-1, o.size))
		w.WriteHeader(http.StatusPartialContent)
	}
	_, _ = w.Write(*body) // As in refuse.
}

// span returns the bytes that a Range header asks for, without the one at end. No header asks for all.
func span(header string, size int64) (start, end int64, ok bool) {
	if header == "" {
		return 0, size, true
	}
	first, last, _ := strings.Cut(strings.TrimPrefix(header, "bytes="), "-")
	from, fromErr := strconv.ParseInt(first, 10, 64)
	to, toErr := strconv.ParseInt(last, 10, 64)
	switch {
	case first == "" && toErr == nil:
		start, end = max(size-to, 0), size
	case fromErr == nil && last == "":
		start, end = from, size
	case fromErr == nil && toErr == nil:
		start, end = from, min(to+1, size)
	}
	return start, end, start < end
}

func readAt(path string, into []byte, offset int64) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.ReadAt(into, offset)
	return err
}
