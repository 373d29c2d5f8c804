package laketest

import (
	"path/filepath"
	"testing"
)

// Backend is a kind of site: a catalog with its warehouse, and a store for the lake.
type Backend struct {
	Name string
	open func(t testing.TB) *Site
}

// Open returns a new site. Without TF_ACC it skips the test, as Acceptance does.
func (b Backend) Open(t testing.TB) *Site {
	t.Helper()
	Acceptance(t)
	return b.open(t)
}

// The usual backends.
var (
	RESTAndS3     = Backend{"REST catalog, lake on S3", func(t testing.TB) *Site { return restSite(t, S3Lake(t)) }}
	RESTAndDisk   = Backend{"REST catalog, lake on disk", func(t testing.TB) *Site { return restSite(t, DiskLake(t)) }}
	RESTAllOnDisk = Backend{"REST catalog, lake and warehouse on disk", func(t testing.TB) *Site {
		warehouse := DiskLake(t)
		catalog, _ := StartREST(t, "file://"+warehouse.URL)
		s := NewSite(t, catalog, DiskLake(t))
		s.Warehouse = warehouse
		return s
	}}
	SQLiteAndDisk = Backend{"SQLite catalog, lake on disk", func(t testing.TB) *Site { return SQLiteSite(t, DiskLake(t)) }}
	SQLiteAndS3   = Backend{"SQLite catalog, lake and warehouse on S3", func(t testing.TB) *Site {
		s := SQLiteSite(t, S3Lake(t))
		s.MoveWarehouse(OnS3(t, WarehouseBucket))
		return s
	}}
)

func restSite(t testing.TB, lake Lake) *Site {
	s := NewSite(t, REST(t), lake)
	s.Warehouse.URL = "s3://" + WarehouseBucket + "/rest/" + s.Namespace
	return s
}

// SQLiteSite returns a site for a lake in any store, with a catalog and a warehouse of its own on disk.
func SQLiteSite(t testing.TB, lake Lake) *Site {
	t.Helper()
	home := DiskLake(t)
	s := NewSite(t, SQLite(home.URL).With(lake.Properties(t)), lake)
	s.Warehouse = home
	return s
}

// EmbeddedSite returns the site that a provider without settings uses when it runs in dir.
func EmbeddedSite(t testing.TB, dir string, lake Lake) *Site {
	s := NewSite(t, SQLite(filepath.Join(dir, "iceberg-catalog")), lake)
	s.Via, s.Warehouse = Catalog{}, Lake{URL: dir}
	return s
}

// MoveWarehouse has a catalog that is told where its warehouse is keep new tables in another place.
func (s *Site) MoveWarehouse(to Lake) {
	s.t.Helper()
	s.Catalog = s.Catalog.With(to.Properties(s.t))
	s.Catalog.Warehouse, s.Warehouse = to.URL, to
	s.Via = s.Catalog.With(nil)
}
