package logfile

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"time"
	"unicode/utf8"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// MaxPathLength is the most bytes in a path that a log names.
const MaxPathLength = 16 << 10

// Decode undoes the escapes of a URI, once. A plus stands for itself.
func Decode(uri string) (string, error) {
	if len(uri) > MaxPathLength {
		return "", fmt.Errorf("a path has %d bytes, and the limit is %d", len(uri), MaxPathLength)
	}
	decoded, err := url.PathUnescape(uri)
	if err != nil || uri == "" || !utf8.ValidString(decoded) || strings.ContainsRune(decoded, 0) {
		return "", fmt.Errorf("the path %q is no valid URI", uri)
	}
	return decoded, nil
}

// Locate returns the location that a URI in the log stands for, spelled as the table's folder is.
func (f *Folder) Locate(uri string) (string, error) {
	decoded, err := Decode(uri)
	if err != nil {
		return "", err
	}
	var located string
	switch {
	case strings.HasPrefix(uri, "/"):
		located = bucketOf(f.Root) + decoded
	case !location.IsAbsolute(uri):
		if isClean(decoded) {
			return f.Root + decoded, nil
		}
		located = f.Root + decoded
	default:
		if _, err := location.Absolute(decoded, ""); err != nil {
			return "", fmt.Errorf("it names %s, but %w", decoded, err)
		}
		located = location.Respell(decoded, f.Root)
	}
	if location.IsLocal(located) && !location.IsLocal(f.Root) {
		return "", errors.New("it names " + decoded + ", which lies on the local disk of whoever wrote it")
	}
	// Hadoop, with which most logs are read, resolves dots and double slashes in every store.
	bucket := bucketOf(located)
	located = bucket + path.Clean(located[len(bucket):])
	if below, inside := strings.CutPrefix(located, f.target); inside {
		return f.Root + below, nil
	}
	return located, nil
}

func isClean(relative string) bool {
	return path.Clean(relative) == relative && relative[0] != '.' && relative[0] != '/'
}

// bucketOf is the start of a location, before the slash at which its key begins. It is "" on the local disk.
func bucketOf(located string) string {
	if location.IsLocal(located) {
		return ""
	}
	scheme, rest, _ := strings.Cut(located, "://")
	bucket, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + bucket
}

// Record is the file at a location, of the size and the time in milliseconds that the log gives.
func (f *Folder) Record(located string, size, modified int64) source.File {
	file := source.File{Path: located, Version: source.Version{Size: size, ModTime: Nanoseconds(modified), Revision: store.AnyRevision}}
	if below, inside := strings.CutPrefix(located, f.Root); inside && f.target != f.Root {
		file.Target = f.target + below
	}
	return file
}

// Nanoseconds converts a log's time in milliseconds. One that does not fit becomes the nearest that does.
func Nanoseconds(milliseconds int64) int64 {
	const most = (1<<63 - 1) / int64(time.Millisecond)
	return min(max(milliseconds, -most), most) * int64(time.Millisecond)
}
