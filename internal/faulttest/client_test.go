package faulttest

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

// client is one user of a site, with fault proxies of its own. It drives the engine as the provider does.
type client struct {
	*site
	// catalog is nil before SQLite, and storage is nil without S3.
	catalog, storage *laketest.Proxy
	via              laketest.Catalog
	job              addfiles.Job
	cacheDir         string
}

func (s *site) client() *client {
	c := &client{site: s, via: s.direct.With(nil)}
	if strings.HasPrefix(s.direct.URI, "http") {
		c.catalog = laketest.StartProxy(s.t, s.direct.URI)
		c.via.URI = c.catalog.URL
	}
	if endpoint := s.direct.Properties["s3.endpoint"]; endpoint != "" {
		c.storage = laketest.StartProxy(s.t, endpoint)
		c.via.Properties["s3.endpoint"] = c.storage.URL
	}
	c.job.CreateNamespaces = true
	c.job.Options = plan.Options{Evolution: evolve.Options{Add: true, Relax: true, Promote: true}, HivePartitioning: true}
	c.route("{table}/**", "{table}")
	return c
}

// route sets the pattern below the lake, and the template below the namespace.
func (c *client) route(below, name string) {
	pattern, err := route.ParsePattern(c.lake.Location(below), "/")
	must(c.t, err)
	template, err := route.ParseTemplate(c.table(name))
	must(c.t, err)
	c.job.Router, err = route.NewRouter(pattern, template, nil)
	must(c.t, err)
}

// impatient shortens the timeouts, so that a hang is soon over. On a busy machine a healthy request may
// then time out too.
func (c *client) impatient(seconds float64) {
	c.via = c.via.With(map[string]string{"rest.client.socket-timeout-ms": fmt.Sprint(int(1000 * seconds)), "s3.request-timeout": fmt.Sprint(seconds)})
}

func (c *client) proxies() (all []*laketest.Proxy) {
	for _, p := range []*laketest.Proxy{c.catalog, c.storage} {
		if p != nil {
			all = append(all, p)
		}
	}
	return all
}

func (c *client) heal() {
	for _, p := range c.proxies() {
		p.Heal()
	}
}

// engine is new for each plan and each apply, as Terraform's processes are.
func (c *client) engine() *addfiles.Engine {
	e, err := addfiles.New(addfiles.Settings{
		Catalog: catalog.Config{URI: c.via.URI, Warehouse: c.via.Warehouse, Properties: c.via.Properties}, CacheDir: c.cacheDir,
	})
	if err != nil {
		panic(err)
	}
	return e
}

// dryRun is a finished plan.
type dryRun struct {
	*addfiles.Review
	additions map[string][]string
	errors    []finding.Row
}

func (c *client) tryPlan(ctx context.Context) (dryRun, error) {
	run, err := c.engine().Plan(ctx, c.job, addfiles.Scope{})
	if err != nil {
		return dryRun{}, err
	}
	defer run.Close()
	d := dryRun{additions: map[string][]string{}, errors: run.Errors()}
	for _, p := range run.Plans() {
		for _, a := range p.Additions {
			d.additions[p.Table] = append(d.additions[p.Table], a.Path)
		}
	}
	// The review reaches the apply as JSON, in the pin.
	encoded, err := json.Marshal(run.Review())
	if err != nil {
		return d, err
	}
	return d, json.Unmarshal(encoded, &d.Review)
}

func (c *client) plan() dryRun {
	c.t.Helper()
	d, err := c.tryPlan(c.t.Context())
	must(c.t, err)
	return d
}

// codes lists the error rows as "a/1 read_failed".
func (c *client) codes(d dryRun) (rows []string) {
	for _, row := range d.errors {
		rows = append(rows, strings.TrimPrefix(row.File, c.lake.URL+"/")+" "+string(row.Code))
	}
	return rows
}

// apply returns the failures by short table name, each as "code: cause".
func (c *client) apply(d dryRun) map[string]string {
	failures := map[string]string{}
	for name, outcome := range c.engine().Apply(c.t.Context(), c.job, d.Review) {
		if f := outcome.Failure; f != nil {
			failures[strings.TrimPrefix(name, c.table(""))] = string(f.Code) + ": " + f.Cause
		}
	}
	return failures
}

// register plans and applies, and nothing may go wrong.
func (c *client) register() {
	c.t.Helper()
	d := c.plan()
	for _, row := range d.errors {
		c.t.Fatalf("%s is %s: %s", row.File, row.Code, row.Cause)
	}
	same(c.t, "the failures", c.apply(d), map[string]string{})
}

// recovers checks that one run without faults completes the tables, and leaves no work.
func (c *client) recovers(names ...string) {
	c.t.Helper()
	c.heal()
	healthy := c.client()
	healthy.job, healthy.cacheDir = c.job, c.cacheDir
	healthy.register()
	c.holdsAll(names...)
	same(c.t, "the work left", healthy.plan().additions, map[string][]string{})
}
