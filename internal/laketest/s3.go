package laketest

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/seaweed"
	"terraform.local/terraform-provider-iceberg/internal/rig/server"
)

// The one identity that the test S3 server knows, and the two buckets or containers that every store has.
const (
	AccessKey       = seaweed.AccessKey
	SecretKey       = seaweed.SecretKey
	Region          = seaweed.Region
	LakeBucket      = seaweed.LakeBucket
	WarehouseBucket = seaweed.WarehouseBucket
)

// S3Server is SeaweedFS.
type S3Server struct {
	Endpoint   string
	CatalogURI string // SeaweedFS's own Iceberg REST catalog, which loses simultaneous commits
	Client     *s3.Client
}

// S3 returns the S3 server that all tests of the process share.
func S3(t testing.TB) *S3Server {
	t.Helper()
	return sharedS3(t)
}

var sharedS3 = Shared(func(t testing.TB) *S3Server {
	port, catalogPort := FreePort(t), FreePort(t)
	if dockerAnswers(t) {
		composeUp(t, "s3", fmt.Sprintf("S3_PORT=%d", port), fmt.Sprintf("S3_CATALOG_PORT=%d", catalogPort))
	} else {
		startWeed(t, port, catalogPort)
	}
	s := &S3Server{Endpoint: server.URL(port), CatalogURI: server.URL(catalogPort)}
	s.Client = seaweed.Client(s.Endpoint)
	s.CreateBucket(t, LakeBucket)
	s.CreateBucket(t, WarehouseBucket)
	return s
})

func startWeed(t testing.TB, port, catalogPort int) {
	ports := seaweed.Ports{port}
	for i := 1; i < len(ports); i++ {
		ports[i] = FreePort(t)
	}
	AtExit(ports.RemoveSockets)
	startServer(t, seaweed.Spec(Tool(t, "weed"), ports, catalogPort), AtExit)
}

// CreateBucket makes one more bucket.
func (s *S3Server) CreateBucket(t testing.TB, name string) {
	t.Helper()
	_, err := s.Client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &name})
	check.NoError(t, err)
}

// Put writes the object at an s3:// location.
func (s *S3Server) Put(t testing.TB, location string, data []byte) {
	t.Helper()
	bucket, key, _ := strings.Cut(strings.TrimPrefix(location, "s3://"), "/")
	_, err := s.Client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: bytes.NewReader(data)})
	check.NoError(t, err)
}

// Properties returns a new map of the Iceberg properties that reach this server.
func (s *S3Server) Properties() map[string]string { return seaweed.Properties(s.Endpoint) }
