package proxy

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/rig/seaweed"
)

// Call is a request that reached a proxy.
type Call struct {
	Method string
	Host   string // passed on as it came, since signatures cover it
	URL    *url.URL
	Header http.Header
	Body   []byte
	At     time.Time
}

// Form returns a field of a body that is a form, or "".
func (c Call) Form(name string) string {
	fields, _ := url.ParseQuery(string(c.Body)) // Any other body has no such field.
	return fields.Get(name)
}

// Match picks calls.
type Match func(Call) bool

// On narrows a match to the calls whose path ends in suffix, such as a table's or a file's name.
func (m Match) On(suffix string) Match {
	return func(c Call) bool { return m(c) && strings.HasSuffix(c.URL.Path, suffix) }
}

// Calls matches the calls with a method whose path holds part.
func Calls(method, part string) Match {
	return func(c Call) bool { return c.Method == method && strings.Contains(c.URL.Path, part) }
}

// HasHeader matches the calls with a header of this value.
func HasHeader(name, value string) Match {
	return func(c Call) bool { return c.Header.Get(name) == value }
}

// The kinds of call to a REST catalog, and then to S3.
var (
	AnyCall   Match = func(Call) bool { return true }
	Loads           = Calls(http.MethodGet, "/tables/")
	Commits         = Calls(http.MethodPost, "/tables/")
	Creations       = Calls(http.MethodPost, "/namespaces/").On("/tables")
	NewSpaces       = Calls(http.MethodPost, "").On("/namespaces")

	Listings       Match = func(c Call) bool { return c.URL.Query().Has("list-type") }
	LaterPages     Match = func(c Call) bool { return c.URL.Query().Has("continuation-token") || c.URL.Query().Has("start-after") }
	FooterReads    Match = func(c Call) bool { return Calls(http.MethodGet, "/"+seaweed.LakeBucket+"/")(c) && !Listings(c) }
	MetadataReads        = Calls(http.MethodGet, "/metadata/")
	MetadataWrites       = Calls(http.MethodPut, "/metadata/")
)

// toCatalog tells the Iceberg REST protocol from an object store's, under whatever root it is served.
func toCatalog(c Call) bool {
	return strings.Contains(c.URL.Path, "/v1/") && !strings.Contains(c.URL.Path, "/storage/v1/")
}
