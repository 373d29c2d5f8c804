package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"google.golang.org/api/googleapi"
	"google.golang.org/api/storage/v1"
)

// emulatorVariable points Google's own clients at an emulator, without credentials.
const emulatorVariable = "STORAGE_EMULATOR_HOST"

// gcsStore uses the plain client of the JSON API, which repeats nothing by itself.
type gcsStore struct {
	pages
	objects      *storage.ObjectsService
	bucket, root string
	retrier      *retrier
	// options go with every request.
	options []googleapi.CallOption
	// expiry is that of a token in the properties, in Unix milliseconds, or 0.
	expiry int64
}

func (s *Stores) openGCS(root, name string, retrier *retrier) (bucket, error) {
	tokens, tokensErr := s.gcsTokens()
	project, projectErr := s.properties.userProject()
	if err := cmp.Or(tokensErr, projectErr); err != nil {
		return nil, err
	}
	service, err := storage.NewService(context.Background(), s.googleOptions(tokens, s.properties.gcsEndpoint())...)
	if err != nil {
		return nil, err
	}
	b := &gcsStore{objects: service.Objects, bucket: name, root: root, retrier: retrier}
	b.pages = b.page
	b.expiry, _ = strconv.ParseInt(s.properties["gcs.oauth2.token-expires-at"], 10, 64)
	if project != "" {
		b.options = append(b.options, googleapi.QueryParameter("userProject", project))
	}
	return b, nil
}

func (p settings) gcsEndpoint() string {
	endpoint := cmp.Or(p.first("gcs.service.host", "gcs.endpoint"), os.Getenv(emulatorVariable))
	if endpoint != "" && !strings.Contains(endpoint, "://") && endpoint == os.Getenv(emulatorVariable) {
		endpoint = "http://" + endpoint
	}
	// The standard names a host, and the client wants the root of the API.
	if u, err := url.Parse(endpoint); err == nil && u.Host != "" && strings.Trim(u.Path, "/") == "" {
		return u.JoinPath("storage/v1/").String()
	}
	return endpoint
}

// userProject is the project that pays, or "" for the bucket's owner.
func (p settings) userProject() (string, error) {
	if !p.is("gcs.requester-pays", true) {
		return p["gcs.user-project"], nil
	}
	if project := p.first("gcs.user-project", "gcs.project-id"); project != "" {
		return project, nil
	}
	return "", errors.New("the property gcs.requester-pays needs the project that pays; set gcs.user-project")
}

func (s *gcsStore) key(location string) string { return location[len(s.root):] }

// object takes the time at which this generation was written. "updated" also moves with a change of metadata or of storage class.
// No class counts as archived, since GCS serves all of them at once.
func (s *gcsStore) object(listed *storage.Object) (Object, error) {
	written, timeErr := time.Parse(time.RFC3339, cmp.Or(listed.TimeCreated, listed.Updated))
	// A composite object has no MD5.
	sum, sumErr := base64.StdEncoding.DecodeString(listed.Md5Hash)
	if cmp.Or(timeErr, sumErr) != nil || listed.Name == "" {
		return Object{}, transient{error: errors.New("GCS described an object incompletely")}
	}
	o := Object{Path: s.root + listed.Name, Size: int64(listed.Size), ModTime: written.UnixNano(), ETag: hex.EncodeToString(sum)} //nolint:gosec // 5 TiB at most.
	if listed.Generation != 0 {
		o.Revision = strconv.FormatInt(listed.Generation, 10)
	}
	return o, nil
}

func (s *gcsStore) List(ctx context.Context, folder string, options ListOptions, emit func(Batch)) error {
	byLevel := func(ctx context.Context, folder, token string) (level, error) { return s.ask(ctx, folder, token, "/") }
	return pruner{s.listFlat, byLevel}.list(ctx, folder, options, emit)
}

func (s *gcsStore) page(ctx context.Context, folder, token string) (objects []Object, next string, err error) {
	found, err := s.ask(ctx, folder, token, "")
	return found.objects, found.next, err
}

// ask fetches a page. Without a delimiter it has the objects at any depth.
func (s *gcsStore) ask(ctx context.Context, folder, token, delimiter string) (found level, err error) {
	err = s.retrier.do(ctx, 0, func(ctx context.Context) error {
		call := s.objects.List(s.bucket).Prefix(s.key(folder)).MaxResults(pageSize).Fields("nextPageToken", "prefixes", "items(name,size,timeCreated,updated,generation,md5Hash)")
		if token != "" {
			call.PageToken(token)
		}
		if delimiter != "" {
			call.Delimiter(delimiter)
		}
		page, err := call.Context(ctx).Do(s.options...)
		if err != nil {
			return s.explain(err)
		}
		found = level{objects: make([]Object, len(page.Items)), next: page.NextPageToken}
		for i, item := range page.Items {
			if found.objects[i], err = s.object(item); err != nil {
				return err
			}
		}
		for _, prefix := range page.Prefixes {
			found.folders = append(found.folders, s.root+prefix)
		}
		return nil
	})
	return found, err
}

func (s *gcsStore) Stat(ctx context.Context, location string) (o Object, err error) {
	err = s.retrier.do(ctx, 0, func(ctx context.Context) error {
		found, err := s.objects.Get(s.bucket, s.key(location)).Context(ctx).Do(s.options...)
		if err != nil {
			return s.explain(err)
		}
		o, err = s.object(found)
		return err
	})
	return o, err
}

func (s *gcsStore) Read(ctx context.Context, o Object, offset int64, buf []byte) error {
	return s.retrier.do(ctx, len(buf), func(ctx context.Context) error {
		call := s.objects.Get(s.bucket, s.key(o.Path)).Context(ctx)
		call.Header().Set("Range", "bytes="+span(offset, buf))
		answer, err := call.Download(s.options...) //nolint:bodyclose // fill does.
		if err != nil {
			return s.explain(err)
		}
		return ranged{answer.Body, answer.Header.Get("Content-Range"), answer.ContentLength, answer.Header.Get("X-Goog-Generation"), o.Revision}.fill(o, offset, buf)
	})
}

func (s *gcsStore) get(ctx context.Context, path string) (content []byte, err error) {
	err = s.retrier.do(ctx, 0, func(ctx context.Context) error {
		answer, err := s.objects.Get(s.bucket, s.key(path)).Context(ctx).Download(s.options...) //nolint:bodyclose // readAll does.
		if err != nil {
			return s.explain(err)
		}
		content, err = s.retrier.readAll(ctx, answer.Body, answer.ContentLength)
		return err
	})
	return content, err
}

func (s *gcsStore) put(ctx context.Context, path string, content []byte) error {
	return s.retrier.do(ctx, len(content), func(ctx context.Context) error {
		// Without chunks it is one request.
		_, err := s.objects.Insert(s.bucket, &storage.Object{Name: s.key(path), Md5Hash: md5Of(content)}).
			Media(bytes.NewReader(content), googleapi.ChunkSize(0), googleapi.ContentType("application/octet-stream")).Context(ctx).Do(s.options...)
		return s.explain(err)
	})
}

func (s *gcsStore) create(ctx context.Context, path string, content Content) error {
	whole := func() io.Reader { return io.NewSectionReader(content, 0, content.Size()) }
	sum := md5.New()
	if _, err := io.Copy(sum, whole()); err != nil {
		return err
	}
	object := &storage.Object{Name: s.key(path), Md5Hash: base64.StdEncoding.EncodeToString(sum.Sum(nil))}
	return s.retrier.do(ctx, int(content.Size()), func(ctx context.Context) error {
		_, err := s.objects.Insert(s.bucket, object).IfGenerationMatch(0).
			Media(whole(), googleapi.ChunkSize(0), googleapi.ContentType("application/octet-stream")).Context(ctx).Do(s.options...)
		if api := new(googleapi.Error); errors.As(err, &api) && api.Code == http.StatusPreconditionFailed {
			return nil
		}
		return s.explain(err)
	})
}

func (s *gcsStore) remove(ctx context.Context, path string) error {
	return s.retrier.do(ctx, 0, func(ctx context.Context) error {
		return s.explain(s.objects.Delete(s.bucket, s.key(path)).Context(ctx).Do(s.options...))
	})
}

func (s *gcsStore) explain(err error) error {
	var (
		identity identityError
		api      *googleapi.Error
	)
	switch {
	case err == nil:
		return nil
	case errors.As(err, &identity):
		return identity.verdict()
	case !errors.As(err, &api):
		return transient{error: err}
	}
	// The answer to a download is plain text.
	answer := fmt.Errorf("GCS answered %d %s", api.Code, cmp.Or(api.Message, strings.TrimSpace(api.Body)))
	if api.Code == http.StatusUnauthorized && s.expiry > 0 && s.expiry < time.Now().UnixMilli() {
		answer = fmt.Errorf("%w; gcs.oauth2.token has expired", answer)
	}
	return byStatus(api.Code, answer)
}
