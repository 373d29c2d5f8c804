package faulttest

import (
	"context"
	"encoding/json"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

// This file alone calls the engine. The tests see plain values, by full table name.

// dryRun is a finished plan.
type dryRun struct {
	tables    map[string]tableReview
	additions map[string][]string // locations
	errors    []laketest.ErrorRow // each with its cause alone, and no remedy

	review *addfiles.Review
}

type tableReview struct {
	report, refusal string
	accounted       int // files that are registered, to be added, or error rows
}

// failure is why a table did not commit.
type failure struct{ code, cause string }

// engine is new for each plan and each apply, as Terraform's processes are. It panics, since the soak
// calls it from goroutines that cannot end a test.
func (c *client) engine() (*addfiles.Engine, addfiles.Job) {
	e := built(addfiles.New(addfiles.Settings{
		Catalog: catalog.Config{URI: c.Via.URI, Warehouse: c.Via.Warehouse, Properties: c.Via.Properties}, CacheDir: c.cacheDir,
	}))
	pattern, template := built(route.ParsePattern(c.Lake.Location(c.pattern), "/")), built(route.ParseTemplate(c.Table(c.template)))
	return e, addfiles.Job{
		Router: built(route.NewRouter(pattern, template, nil)), Files: c.files, CreateNamespaces: true,
		Options: plan.Options{
			Evolution: evolve.Options{Add: true, Relax: true, Promote: true}, HivePartitioning: true,
			FormatVersion: c.formatVersion, Properties: c.tableProperties, AcceptPossiblyRetired: c.acceptPossiblyRetired,
		},
	}
}

func built[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (c *client) tryPlan(ctx context.Context) (dryRun, error) {
	engine, job := c.engine()
	run, err := engine.Plan(ctx, job, addfiles.Scope{})
	if err != nil {
		return dryRun{}, err
	}
	defer run.Close()
	d := dryRun{tables: map[string]tableReview{}, additions: map[string][]string{}}
	for _, row := range run.Errors() {
		d.errors = append(d.errors, laketest.ErrorRow{File: row.File, Table: row.Table, Code: string(row.Code), Error: row.Cause})
	}
	for _, p := range run.Plans() {
		for _, a := range p.Additions {
			d.additions[p.Table] = append(d.additions[p.Table], a.Path)
		}
	}
	// The review reaches the apply as JSON, in the saved scan.
	if err := json.Unmarshal(built(json.Marshal(run.Review())), &d.review); err != nil {
		return d, err
	}
	for name, t := range d.review.Tables {
		d.tables[name] = tableReview{t.Report, t.Reason, int(t.Taken.Files+t.Added.Files) + t.Errors.Files()}
	}
	return d, nil
}

// tryApply returns the tables that had work, with nil for each that committed.
func (c *client) tryApply(ctx context.Context, d dryRun) map[string]*failure {
	engine, job := c.engine()
	outcomes := map[string]*failure{}
	for name, outcome := range engine.Apply(ctx, job, d.review) {
		outcomes[name] = nil
		if f := outcome.Failure; f != nil {
			outcomes[name] = &failure{string(f.Code), f.Cause}
		}
	}
	return outcomes
}
