package faulttest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// client is one user of a site, with fault proxies of its own. It drives the engine as the provider does.
type client struct {
	*laketest.Site
	arguments
	t *testing.T
	// catalog is nil before SQLite, and storage is nil without S3.
	catalog, storage *laketest.Proxy
}

// arguments are those of the provider and its resource that tests set when they call the engine directly.
type arguments struct {
	pattern, template     string // below the lake, and below the namespace
	files                 []string
	formatVersion         int
	tableProperties       map[string]string
	acceptPossiblyRetired bool
	cacheDir              string
}

func open(t *testing.T, on laketest.Backend) *client { return newClient(t, on.Open(t)) }

func newClient(t *testing.T, s *laketest.Site) *client {
	c := &client{Site: new(*s), arguments: arguments{pattern: "{table}/**", template: "{table}"}, t: t}
	c.Via = c.Catalog.With(nil)
	if strings.HasPrefix(c.Catalog.URI, "http") {
		c.catalog = c.ProxyCatalog()
	}
	if c.Catalog.Properties["s3.endpoint"] != "" {
		c.storage = c.ProxyS3()
	}
	return c
}

// impatient shortens the timeouts, so that a hang is soon over. On a busy machine a healthy request may
// then time out too.
func (c *client) impatient(seconds float64) {
	c.Via = c.Via.With(map[string]string{"rest.client.socket-timeout-ms": fmt.Sprint(int(1000 * seconds)), "s3.request-timeout": fmt.Sprint(seconds)})
}

func (c *client) proxies() []*laketest.Proxy {
	return slices.DeleteFunc([]*laketest.Proxy{c.catalog, c.storage}, func(p *laketest.Proxy) bool { return p == nil })
}

func (c *client) heal() {
	for _, p := range c.proxies() {
		p.Heal()
	}
}

func (c *client) plan() dryRun {
	c.t.Helper()
	d, err := c.tryPlan(c.t.Context())
	check.NoError(c.t, err)
	return d
}

// codes lists the error rows as "a/1 read_failed".
func (c *client) codes(d dryRun) (rows []string) {
	for _, row := range d.errors {
		rows = append(rows, c.Path(row.File)+" "+row.Code)
	}
	return rows
}

// apply returns the failures by short table name, each as "code: cause".
func (c *client) apply(d dryRun) map[string]string {
	failures := map[string]string{}
	for name, f := range c.tryApply(c.t.Context(), d) {
		if f != nil {
			failures[strings.TrimPrefix(name, c.Table(""))] = f.code + ": " + f.cause
		}
	}
	return failures
}

// register plans and applies, and nothing may go wrong.
func (c *client) register() {
	c.t.Helper()
	d := c.plan()
	for _, row := range d.errors {
		c.t.Fatalf("%s is %s: %s", row.File, row.Code, row.Error)
	}
	for name, cause := range c.apply(d) {
		c.t.Fatalf("%s failed: %s", name, cause)
	}
}

// recovers checks that one run without faults completes the tables, and leaves no work.
func (c *client) recovers(names ...string) {
	c.t.Helper()
	c.heal()
	healthy := newClient(c.t, c.Site)
	healthy.arguments = c.arguments
	healthy.register()
	c.HoldsAll(names...)
	check.Equal(c.t, "the work left", healthy.plan().additions, nil)
}
