package store

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	icebergio "github.com/apache/iceberg-go/io"
	_ "github.com/apache/iceberg-go/io/gocloud" // Registers the schemes of S3, GCS and Azure.
	"github.com/apache/iceberg-go/io/gocloud/blobfs"
	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
	"golang.org/x/oauth2"
	"google.golang.org/api/googleapi"
)

// blobStore is a GCS bucket or an Azure container, opened as iceberg-go opens a warehouse.
type blobStore struct {
	bucket  *blob.Bucket
	root    string
	retrier *retrier
}

func openBlob(ctx context.Context, root string, properties map[string]string, retrier *retrier) (Store, error) {
	// The client, and its token source, outlive this request.
	opened, err := icebergio.LoadFS(context.WithoutCancel(ctx), properties, root)
	if err != nil {
		return nil, err
	}
	fileIO, ok := opened.(*blobfs.FileIO)
	if !ok {
		return nil, fmt.Errorf("%s cannot be listed", root)
	}
	return &blobStore{bucket: fileIO.Bucket, root: root, retrier: retrier}, nil
}

func (s *blobStore) List(ctx context.Context, folder string, _ ListOptions, emit func(Batch)) error {
	folders := folderTracker{root: folder}
	for token := blob.FirstPageToken; len(token) > 0; {
		objects, next, err := s.page(ctx, folder, token)
		if err != nil {
			return err
		}
		for _, o := range objects {
			// Azure sorts a folder's own entry by its name without the slash, so "a-b/c" comes between it and "a/c".
			if !strings.HasSuffix(o.Path, "/") {
				folders.pass(o.Path)
			}
		}
		if len(next) == 0 {
			folders.leaveFor("")
		}
		emit(Batch{Objects: objects, Done: folders.take()})
		token = next
	}
	return nil
}

func (s *blobStore) page(ctx context.Context, folder string, token []byte) (objects []Object, next []byte, err error) {
	err = s.retrier.do(ctx, 0, func(ctx context.Context) error {
		page, following, err := s.bucket.ListPage(ctx, token, pageSize, &blob.ListOptions{Prefix: folder[len(s.root):], BeforeList: askAzureForMetadata})
		if err != nil {
			return blobError(err)
		}
		next = following
		for _, o := range page {
			if isAzureFolder(o) {
				o.Key += "/"
			}
			objects = append(objects, Object{Path: s.root + o.Key, Size: o.Size, ModTime: o.ModTime.UnixNano(), ETag: hex.EncodeToString(o.MD5)})
		}
		return nil
	})
	return objects, next, err
}

func askAzureForMetadata(as func(any) bool) error {
	var options *container.ListBlobsHierarchyOptions
	if as(&options) {
		options.Include.Metadata = true
	}
	return nil
}

// isAzureFolder tells a folder of a hierarchical account, or of Hadoop's driver, from the empty file that it is listed as.
func isAzureFolder(o *blob.ListObject) bool {
	var item container.BlobItem
	if o.Size > 0 || !o.As(&item) {
		return false
	}
	for key, value := range item.Metadata {
		if strings.EqualFold(key, "hdi_isfolder") && value != nil && *value == "true" {
			return true
		}
	}
	return false
}

func (s *blobStore) Peek(ctx context.Context, folder string) ([]string, error) {
	objects, _, err := s.page(ctx, folder, blob.FirstPageToken)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return paths(objects), err
}

func (s *blobStore) Resolve(path string) (string, error) { return path, nil }

func (s *blobStore) Stat(ctx context.Context, location string) (o Object, err error) {
	err = s.retrier.do(ctx, 0, func(ctx context.Context) error {
		a, err := s.bucket.Attributes(ctx, location[len(s.root):])
		if err != nil {
			return blobError(err)
		}
		o = Object{Path: location, Size: a.Size, ModTime: a.ModTime.UnixNano(), ETag: hex.EncodeToString(a.MD5)}
		return nil
	})
	return o, err
}

func (s *blobStore) Read(ctx context.Context, o Object, offset int64, buf []byte) error {
	return s.retrier.do(ctx, len(buf), func(ctx context.Context) error {
		r, err := s.bucket.NewRangeReader(ctx, o.Path[len(s.root):], offset, int64(len(buf)), nil)
		if err != nil {
			return blobError(err)
		}
		defer func() { _ = r.Close() }()
		// A read's Last-Modified has whole seconds.
		if r.Size() != o.Size || !r.ModTime().IsZero() && r.ModTime().Sub(time.Unix(0, o.ModTime)).Abs() >= time.Second {
			return ErrChanged
		}
		return fill(buf, r)
	})
}

// azureChain finds, in the message of Azure's default chain, what each of its credentials said.
// The chain's error for finding none has no exported type.
var azureChain = regexp.MustCompile(`(?s)DefaultAzureCredential: (.*)`)

// blobError goes by the HTTP status where there is one. gocloud's own codes miss an expired token on GCS and a
// missing role on Azure, and take a 403 from GCS or a failed DNS look-up for a missing file.
func blobError(err error) error {
	var (
		azure  *azcore.ResponseError
		google *googleapi.Error
		token  *oauth2.RetrieveError
		status int
	)
	answer := err
	said := azureChain.FindStringSubmatch(err.Error())
	switch {
	case errors.As(err, &azure):
		status = azure.StatusCode
		answer = fmt.Errorf("the Azure store answered %d %s", azure.StatusCode, azure.ErrorCode)
	case errors.As(err, &google):
		status = google.Code
		answer = google
	case errors.As(err, &token):
		status = token.Response.StatusCode
		answer = token
		// OAuth2 refuses a grant with 400.
		if status == http.StatusBadRequest {
			status = http.StatusUnauthorized
		}
	case said != nil:
		status = http.StatusUnauthorized
		answer = errors.New("the default credentials of Azure " + strings.ReplaceAll(said[1], "--", ""))
	}
	switch code := gcerrors.Code(err); {
	case status == http.StatusUnauthorized, status == http.StatusForbidden, code == gcerrors.PermissionDenied:
		return fmt.Errorf("%w: %w", ErrDenied, answer)
	case code == gcerrors.NotFound && !errors.As(err, new(*net.DNSError)):
		return fmt.Errorf("%w: %w", ErrNotFound, answer)
	case status == http.StatusRequestedRangeNotSatisfiable, code == gcerrors.FailedPrecondition:
		return ErrChanged
	case status == http.StatusBadRequest, code == gcerrors.InvalidArgument, code == gcerrors.Unimplemented:
		return answer
	}
	return transient{error: answer, throttled: status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable}
}
