package catalog

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"

	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/io/gocloud/blobfs"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// delegation matches the keys with which a REST catalog gives access to a table's storage.
var delegation = regexp.MustCompile(`^(s3\.secret-access-key|s3\.remote-signing-enabled|gcs\.oauth2\.token|adls\.sas-token\..*)$`)

// vendingWatch notices that a catalog vends storage credentials, which iceberg-go uses but does not tell.
type vendingWatch struct {
	next http.RoundTripper
	seen *atomic.Bool
}

func (t vendingWatch) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil || t.seen.Load() || !strings.Contains(request.URL.Path, "/tables") {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	var answer struct {
		Config      map[string]string
		Credentials []json.RawMessage `json:"storage-credentials"`
	}
	// Whether the answer is well-formed is for iceberg-go to say.
	_ = json.Unmarshal(body, &answer)
	vends := len(answer.Credentials) > 0
	for key, value := range answer.Config {
		vends = vends || delegation.MatchString(key) && value != "false"
	}
	t.seen.CompareAndSwap(false, vends)
	return response, nil
}

// VendsCredentials reports whether some table came with credentials for its storage.
func (c *Catalog) VendsCredentials() bool { return c.vends.Load() }

// vendedFiles opens the table's storage for one call. With vended credentials iceberg-go keeps
// the first one it opened, bound for good to a context that may have ended since.
func (t *Table) vendedFiles(ctx context.Context) (icebergio.IO, error) {
	kept, err := t.loaded.FS(t.catalog.bind(context.WithoutCancel(ctx)))
	bucket, ok := kept.(*blobfs.FileIO)
	if !ok {
		return kept, err
	}
	_, own, _ := splitObject(t.loaded.MetadataLocation())
	return blobfs.New(ctx, bucket.Bucket, func(path string) (blobfs.ObjectLocation, error) {
		scheme, authority, key := splitObject(path)
		if authority != own {
			return blobfs.ObjectLocation{}, fmt.Errorf("%s lies outside %s, which holds the table's metadata", path, own)
		}
		return blobfs.NewObjectLocation(scheme, authority, key), nil
	}), nil
}

func splitObject(path string) (scheme, authority, key string) {
	scheme, rest, _ := strings.Cut(path, "://")
	authority, key, _ = strings.Cut(rest, "/")
	return scheme, authority, key
}

// Encloses reports whether a file lies below the table's location or its folder for data,
// which is as far as the catalogs that guard storage let a table reach.
func (t *Table) Encloses(file string) bool {
	m := t.Metadata()
	for _, folder := range []string{m.Location(), m.Properties()["write.data.path"]} {
		if folder != "" && strings.HasPrefix(file, strings.TrimSuffix(location.Respell(folder, file), "/")+"/") {
			return true
		}
	}
	return false
}
