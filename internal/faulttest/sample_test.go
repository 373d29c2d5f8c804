package faulttest

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

// A sample is all that one release stored, and is never written again: each later release must open it.
// It is a folder of testdata with a configuration, its state, a SQLite catalog, and a folder for each of the
// test buckets, whose locations are the same on every machine.
type sample struct {
	name, namespace string
	upload          func(testing.TB) bool
}

func newSample(name, namespace string) sample {
	s := sample{name: name, namespace: namespace}
	s.upload = laketest.Shared(func(t testing.TB) bool {
		for _, bucket := range []string{laketest.LakeBucket, laketest.WarehouseBucket} {
			folder := os.DirFS(filepath.Join("testdata", name, bucket))
			check.NoError(t, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					s.in(bucket).Put(t, files{path: laketest.Raw(s.read(t, bucket+"/"+path))})
				}
				return err
			}))
		}
		return true
	})
	return s
}

func (s sample) in(bucket string) laketest.Lake {
	return laketest.Lake{URL: "s3://" + bucket + "/" + s.name}
}

func (s sample) read(t testing.TB, name string) string {
	return laketest.ReadFile(t, "testdata", s.name, name)
}

// open returns a new working folder with the sample's configuration, state and catalog, and their site.
func (s sample) open(t *testing.T) (*laketest.Workdir, *laketest.Site) {
	laketest.Acceptance(t)
	t.Parallel()
	s.upload(t)
	w := laketest.EmptyWorkdir(t)
	site := laketest.NewSite(t, laketest.SQLite(w.Dir), s.in(laketest.LakeBucket))
	site.Namespace = s.namespace
	site.MoveWarehouse(s.in(laketest.WarehouseBucket))
	w.Configure(site.Via.Provider() + s.read(t, "resource.tf"))
	w.Init()
	for _, name := range []string{"catalog.db", terraform.StateFile} {
		w.Write(name, s.read(t, name))
	}
	return w, site
}
