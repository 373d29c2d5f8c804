package laketest

import (
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

// Site is where a test runs: a lake, a catalog, and a namespace there that no other test uses. Its methods
// take a table's name without the namespace, and a file's path without the lake.
//
// A copy of a site is another user of the same lake and catalog, who may be configured differently.
type Site struct {
	Lake      Lake
	Warehouse Lake // holds all that is stored for the namespace
	Namespace string
	Catalog   Catalog  // as PyIceberg reaches it
	Via       Catalog  // as the provider is configured, which may be through a proxy
	Settings  []string // more arguments of the provider block
	Files     Files    // what has been put in the lake

	t   testing.TB
	ids *atomic.Int64
}

// NewSite returns a site with a new namespace. A Backend does that for the usual catalogs and stores.
func NewSite(t testing.TB, catalog Catalog, lake Lake) *Site {
	return &Site{
		Lake: lake, Warehouse: Lake{URL: strings.TrimPrefix(catalog.Warehouse, "file://")}, Namespace: Unique("ns"),
		Catalog: catalog, Via: catalog.With(nil), Files: Files{}, t: t, ids: new(atomic.Int64),
	}
}

// ProxyCatalog puts a new proxy between the provider and a REST catalog.
func (s *Site) ProxyCatalog() *Proxy {
	s.t.Helper()
	p := StartProxy(s.t, s.Catalog.URI)
	s.Via.URI = p.URL
	return p
}

// ProxyS3 puts a new proxy between the provider and the S3 server.
func (s *Site) ProxyS3() *Proxy {
	s.t.Helper()
	p := StartProxy(s.t, S3(s.t).Endpoint)
	s.Via = s.Via.With(map[string]string{"s3.endpoint": p.URL})
	return p
}

// Table returns a table's full name.
func (s *Site) Table(name string) string { return s.Namespace + "." + name }

// Path turns a location that the provider wrote back into a path in the lake.
func (s *Site) Path(location string) string {
	return strings.TrimPrefix(strings.TrimPrefix(location, "file://"), s.Lake.URL+"/")
}

// Expand fills in $LAKE, the lake's location, and $NS, the namespace.
func (s *Site) Expand(texts ...string) []string {
	replacer := strings.NewReplacer("$LAKE", s.Lake.URL, "$NS", s.Namespace)
	expanded := make([]string, len(texts))
	for i, text := range texts {
		expanded[i] = replacer.Replace(text)
	}
	return expanded
}

// Put writes files, over any that are there.
func (s *Site) Put(files Files) {
	s.t.Helper()
	s.Lake.Put(s.t, files)
	maps.Copy(s.Files, files)
}

// NextID returns a number that no file of PutRows has.
func (s *Site) NextID() int { return int(s.ids.Add(1)) }

// PutRows writes files, such as "a/1", of one row each that no other file has.
func (s *Site) PutRows(paths ...string) {
	s.t.Helper()
	for _, path := range paths {
		s.Put(Files{path: IDs(s.NextID())})
	}
}

// Remove deletes files.
func (s *Site) Remove(paths ...string) {
	s.t.Helper()
	s.Lake.Remove(s.t, paths...)
	for _, path := range paths {
		delete(s.Files, path)
	}
}

// PathsOf returns the sorted paths of the files in a table's folder.
func (s *Site) PathsOf(name string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Files)), func(path string) bool { return !strings.HasPrefix(path, name+"/") })
}

// Blocks returns the provider block and then these, expanded.
func (s *Site) Blocks(blocks string) string {
	return s.Via.Provider(s.Settings...) + s.Expand(blocks)[0]
}

// Registration returns a resource that sends each folder of the lake to the table of its name. Its
// arguments are expanded.
func (s *Site) Registration(arguments ...string) string {
	return terraform.Registration(s.Lake.URL, s.Table("{table}"), s.Expand(arguments...)...)
}

// Config returns the provider block and Registration.
func (s *Site) Config(arguments ...string) string { return s.Blocks(s.Registration(arguments...)) }

// Workdir returns a new working folder with Config, in which init has run.
func (s *Site) Workdir(arguments ...string) *Workdir {
	s.t.Helper()
	return NewWorkdir(s.t, s.Config(arguments...))
}

// Codes maps the path of each error row to its code.
func (s *Site) Codes(rows []ErrorRow) map[string]string {
	s.t.Helper()
	codes := map[string]string{}
	for _, row := range rows {
		codes[s.Path(row.File)] = row.Code
	}
	check.Equal(s.t, "the number of error rows, which is one a file", len(rows), len(codes))
	return codes
}
