// Package memcatalog is a catalog and its warehouse in memory, for tests. What
// it opens is the real catalog.Catalog. A test can make it fail, and can change
// its tables as another engine would, through iceberg-go.
package memcatalog
