package objectstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/bench/lake"
	"terraform.local/terraform-provider-iceberg/internal/rig/checkout"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
	"terraform.local/terraform-provider-iceberg/internal/rig/seaweed"
	"terraform.local/terraform-provider-iceberg/internal/rig/server"
)

const (
	// One bucket holds data and tables, since iceberg-go cannot add files from another.
	bucket = "bench"
	// Root is the location of the bucket.
	Root = "s3://" + bucket
)

// The ports are fixed because SeaweedFS stores its own address beside the objects.
var ports = seaweed.Ports{18760, 18761, 18762, 18763, 18764, 18765, 18766, 18767}

// Store is a running server with its proxy.
type Store struct {
	dir     string
	weed    *server.Server
	front   *http.Server
	counter *counter
	client  *s3.Client
	delay   time.Duration
	shelf   atomic.Pointer[shelf]
}

// Start runs SeaweedFS over dir, whose objects outlive the run, and adds delay to each request.
func Start(ctx context.Context, dir string, delay time.Duration) (*Store, error) {
	weed, err := checkout.Tool(ctx, "weed")
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	handler, err := proxy.New(server.URL(ports[0]), false)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Store{dir: dir, counter: newCounter(handler, delay), client: seaweed.Client(server.URL(ports[0])), delay: delay}
	s.front = &http.Server{Addr: listener.Addr().String(), Handler: s.shelfOr(handler), ReadHeaderTimeout: time.Minute}
	spec := seaweed.Spec(weed, ports, 0)
	spec.Signal = os.Interrupt // so that it flushes its files
	if s.weed, err = server.Start(ctx, dir, spec); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	go s.front.Serve(listener) //nolint:errcheck // It ends with ErrServerClosed; any other failure fails the requests.
	if err := s.awaitBucket(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("SeaweedFS takes no object: %w\n%s", err, s.weed.Log()), s.Close())
	}
	return s, nil
}

func (s *Store) awaitBucket(ctx context.Context) (err error) {
	for start := time.Now(); time.Since(start) < 2*time.Minute && ctx.Err() == nil; time.Sleep(time.Second / 2) {
		_, _ = s.client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: aws.String(bucket)}) // It may exist.
		if err = s.put(ctx, "ready", []byte("ready")); err == nil {
			return nil
		}
	}
	return errors.Join(err, ctx.Err())
}

func (s *Store) put(ctx context.Context, key string, content []byte) error {
	_, err := s.client.PutObject(ctx, &s3.PutObjectInput{Bucket: aws.String(bucket), Key: &key, Body: bytes.NewReader(content)})
	return err
}

// Upload copies a local lake to the bucket, unless an earlier run has, and returns the copy.
func (s *Store) Upload(ctx context.Context, local lake.Lake) (lake.Lake, error) {
	name := filepath.Base(local.Root)
	remote, marker := local, filepath.Join(s.dir, name+".complete")
	remote.Root = Root + "/" + name
	if _, err := os.Stat(marker); err == nil {
		return remote, nil
	}
	fmt.Fprintln(os.Stderr, "uploading", local.Describe())
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for n := range local.Total() {
		group.Go(func() error {
			content, err := os.ReadFile(local.Path(n))
			if err != nil {
				return err
			}
			return s.put(ctx, remote.Path(n)[len(Root)+1:], content)
		})
	}
	if err := group.Wait(); err != nil {
		return remote, fmt.Errorf("uploading %s: %w", local.Root, err)
	}
	return remote, os.WriteFile(marker, nil, 0o644)
}

// Mount shows a local lake in the bucket, read-only, in place of any earlier one. SeaweedFS sees none of its requests.
func (s *Store) Mount(local lake.Lake) (lake.Lake, error) {
	const prefix = "mounted"
	mounted, err := newShelf(prefix, local.Root, s.delay)
	if err != nil {
		return local, err
	}
	s.shelf.Store(mounted)
	local.Root = Root + "/" + prefix
	return local, nil
}

func (s *Store) shelfOr(rest http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if mounted := s.shelf.Load(); mounted == nil || !mounted.serve(w, r) {
			rest.ServeHTTP(w, r)
		}
	}
}

// Environment returns the AWS variables that lead a client to the proxy.
func (s *Store) Environment() []string {
	return append(seaweed.Credentials(), "AWS_ENDPOINT_URL=http://"+s.front.Addr)
}

// Properties returns the Iceberg properties that lead to the proxy.
func (s *Store) Properties() map[string]string { return seaweed.Properties("http://" + s.front.Addr) }

// DirectProperties returns the Iceberg properties that lead past the proxy.
func (s *Store) DirectProperties() map[string]string { return seaweed.Properties(server.URL(ports[0])) }

// TakeRequests returns the requests since the last call.
func (s *Store) TakeRequests() Requests {
	taken := s.counter.take()
	if mounted := s.shelf.Load(); mounted != nil {
		taken.Gets += int(mounted.gets.Swap(0))
		taken.Heads += int(mounted.heads.Swap(0))
		taken.Lists += int(mounted.lists.Swap(0))
	}
	return taken
}

// Close stops the proxy and the server.
func (s *Store) Close() error {
	err := s.front.Close()
	s.weed.Stop()
	ports.RemoveSockets()
	return err
}
