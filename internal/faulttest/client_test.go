package faulttest

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

// The tests see the engine's results as plain values, by full table name.

// dryRun is a finished plan.
type dryRun struct {
	tables    map[string]tableReview
	additions map[string][]string // locations
	removals  map[string][]string // locations
	errors    []laketest.ErrorRow // each with its cause alone, and no remedy

	review *review.Review
}

type tableReview struct {
	report, refusal string
}

// failure is why a table did not commit.
type failure struct{ code, cause string }

// engine is new for each plan and each apply, as Terraform's processes are. It panics, since the soak
// calls it from goroutines that cannot end a test.
func (c *client) engine() (*addfiles.Engine, addfiles.Job) {
	provider := config.Provider{CatalogURI: &c.Via.URI, Warehouse: &c.Via.Warehouse, Properties: c.Via.Properties, CacheDir: &c.cacheDir}
	args := config.Arguments{
		PathPattern: new(c.Lake.Location(c.pattern)), Table: c.Table(c.template), Files: c.files,
		Options: config.Options{TableProperties: c.tableProperties},
	}
	if c.formatVersion != 0 {
		args.FormatVersion = &c.formatVersion
	}
	if c.acceptPossiblyRetired {
		args.OnPossiblyRetiredFile = new(config.Accept)
	}
	return addfiles.New(built(provider.Settings())), addfiles.Job{Spec: built(args.Spec()), Identity: source.Identity{ID: "client"}}
}

func built[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (c *client) tryPlan(ctx context.Context) (dryRun, error) {
	engine, job := c.engine()
	scan, err := engine.Plan(ctx, job)
	if err != nil {
		return dryRun{}, err
	}
	defer scan.Close()
	return dryRunOf(c.t, scan), nil
}

func dryRunOf(t *testing.T, scan *addfiles.Scan) dryRun {
	d := dryRun{tables: map[string]tableReview{}, additions: map[string][]string{}, removals: map[string][]string{}}
	for _, table := range slices.Sorted(maps.Keys(scan.Errors)) {
		for _, row := range spilltest.All(t, scan.Errors[table][0]) {
			d.errors = append(d.errors, laketest.ErrorRow{File: row.File, Table: row.Table, Code: string(row.Code), Error: row.Cause})
		}
	}
	for _, p := range scan.Plans {
		for _, a := range spilltest.All(t, p.Additions) {
			d.additions[p.Table] = append(d.additions[p.Table], a.Path)
		}
		for _, r := range spilltest.All(t, p.Removals) {
			d.removals[p.Table] = append(d.removals[p.Table], r.Path)
		}
	}
	// The review reaches the apply as JSON, in the saved scan.
	built(0, json.Unmarshal(built(json.Marshal(scan.Review)), &d.review))
	for name, shown := range d.review.Tables {
		d.tables[name] = tableReview{shown.Report, shown.Reason}
	}
	return d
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
