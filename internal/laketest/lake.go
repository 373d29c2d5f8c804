package laketest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// Lake is a folder on disk, or a prefix on one of the shared object stores.
type Lake struct {
	URL string // an absolute path or a URL such as s3://bucket/prefix, without a trailing slash
}

// Store returns a new, empty place in a bucket of one store.
type Store func(t testing.TB, bucket string) Lake

// OnDisk is a Store, which has no buckets.
func OnDisk(t testing.TB, _ string) Lake { return DiskLake(t) }

// OnS3 is a Store.
func OnS3(_ testing.TB, bucket string) Lake {
	return Lake{URL: "s3://" + bucket + "/" + Unique("lake")}
}

// OnGCS is a Store.
func OnGCS(_ testing.TB, bucket string) Lake {
	return Lake{URL: "gs://" + bucket + "/" + Unique("lake")}
}

// OnAzure is a Store.
func OnAzure(_ testing.TB, container string) Lake {
	return Lake{URL: "abfss://" + container + "@" + AzureHost + "/" + Unique("lake")}
}

// DiskLake returns a new, empty folder.
func DiskLake(t testing.TB) Lake {
	t.Helper()
	return Lake{URL: SharedDir(t, "lake")}
}

// S3Lake returns a new prefix in LakeBucket.
func S3Lake(t testing.TB) Lake {
	t.Helper()
	S3(t)
	return OnS3(t, LakeBucket)
}

// objectStore is the server of a lake that is not on disk.
type objectStore interface {
	Put(t testing.TB, location string, data []byte)
	Properties() map[string]string
}

// server is nil for a lake on disk.
func (l Lake) server(t testing.TB) objectStore {
	t.Helper()
	switch scheme, _, _ := strings.Cut(l.URL, "://"); scheme {
	case "s3":
		return S3(t)
	case "gs":
		return GCS(t)
	case "abfss":
		return Azure(t)
	}
	l.mustBeOnDisk(t)
	return nil
}

// mustBeOnDisk keeps a URL from being taken for a folder that does not exist.
func (l Lake) mustBeOnDisk(t testing.TB) {
	t.Helper()
	if !filepath.IsAbs(l.URL) {
		t.Fatalf("laketest cannot do this in %q", l.URL)
	}
}

// Properties returns the Iceberg properties with which the provider and PyIceberg reach the lake.
func (l Lake) Properties(t testing.TB) map[string]string {
	t.Helper()
	if store := l.server(t); store != nil {
		return store.Properties()
	}
	return nil
}

// Location returns the absolute location of a path in the lake.
func (l Lake) Location(path string) string { return l.URL + "/" + path }

func (l Lake) object(path string) (bucket, key string, ok bool) {
	rest, ok := strings.CutPrefix(l.Location(path), "s3://")
	bucket, key, _ = strings.Cut(rest, "/")
	return bucket, key, ok
}

// Put writes files, over any that are there.
func (l Lake) Put(t testing.TB, files Files) {
	t.Helper()
	store := l.server(t)
	for path, file := range files {
		if store != nil {
			store.Put(t, l.Location(path), file.Data)
		} else {
			check.NoError(t, file.Save(l.Location(path)))
		}
	}
}

// Remove deletes files on disk or on S3.
func (l Lake) Remove(t testing.TB, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if bucket, key, ok := l.object(path); ok {
			_, err := S3(t).Client.DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: &bucket, Key: &key})
			check.NoError(t, err)
		} else {
			check.NoError(t, os.Remove(l.Location(path)))
		}
	}
}

// Inventory maps every path to its size and modification time, so that two inventories are equal only
// if nothing was written in between. On disk, folders are listed too, with a trailing slash.
// It knows only the disk and S3.
func (l Lake) Inventory(t testing.TB) map[string]string {
	t.Helper()
	found := map[string]string{}
	if bucket, prefix, ok := l.object(""); ok {
		for pages := s3.NewListObjectsV2Paginator(S3(t).Client, &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &prefix}); pages.HasMorePages(); {
			page, err := pages.NextPage(t.Context())
			check.NoError(t, err)
			for _, object := range page.Contents {
				found[strings.TrimPrefix(*object.Key, prefix)] = fmt.Sprint(*object.Size, " ", *object.LastModified, " ", *object.ETag)
			}
		}
		return found
	}
	l.mustBeOnDisk(t)
	err := filepath.WalkDir(l.URL, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			found[strings.TrimPrefix(path+"/", l.URL+"/")] = "folder"
			return nil
		}
		info, err := entry.Info()
		if err == nil {
			found[strings.TrimPrefix(path, l.URL+"/")] = fmt.Sprint(info.Size(), " ", info.ModTime())
		}
		return err
	})
	if !errors.Is(err, fs.ErrNotExist) {
		check.NoError(t, err)
	}
	return found
}
