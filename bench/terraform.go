package main

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strings"

	"terraform.local/terraform-provider-iceberg/bench/lake"
	"terraform.local/terraform-provider-iceberg/bench/meter"
	"terraform.local/terraform-provider-iceberg/bench/objectstore"
	"terraform.local/terraform-provider-iceberg/internal/rig/checkout"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

// The table templates: a table for each folder, or one for the whole lake.
const (
	ourNamespace   = "lake"
	tablePerFolder = ourNamespace + ".{table}"
	singleTable    = ourNamespace + ".all"
)

// providerSite returns a site in which Terraform runs the provider with its defaults, as the README configures it.
func (b *bench) providerSite(ctx context.Context, store *objectstore.Store, root, template string, more ...string) (s site, err error) {
	if s, err = b.newSite(store); err != nil {
		return s, err
	}
	if s.CLI, err = checkout.Tool(ctx, "terraform"); err != nil {
		return s, err
	}
	if err := s.Configure(s.catalog.Provider() + terraform.Registration(root, template, append(more, "as_of = plantimestamp()")...)); err != nil {
		return s, err
	}
	return s, s.Init(ctx, b.plugins)
}

// measure runs a subcommand, which must succeed.
func (s site) measure(ctx context.Context, args ...string) (run sample, err error) {
	s.requests()
	result, err := terraform.Run(s.Command(ctx, append(args, "-no-color")...), func(cmd *exec.Cmd) (err error) {
		run.Usage, err = meter.Run(cmd)
		return err
	})
	if err := cmp.Or(err, result.Err()); err != nil {
		return run, err
	}
	run.requests, run.lines = s.requests(), strings.Count(result.Stdout, "\n")+strings.Count(result.Stderr, "\n")
	state, err := os.Stat(s.Path(terraform.StateFile))
	if err != nil {
		return run, err
	}
	run.state = state.Size()
	return run, nil
}

func (s site) apply(ctx context.Context) (sample, error) {
	return s.measure(ctx, "apply", "-auto-approve")
}

// idlePlan fails if the plan has changes.
func (s site) idlePlan(ctx context.Context) (sample, error) {
	return s.measure(ctx, "plan", "-detailed-exitcode")
}

// checkedApply measures an apply on a warm page cache, and checks that the tables then have the lake.
func (s site) checkedApply(ctx context.Context, from lake.Lake) (sample, error) {
	if err := from.Warm(ctx); err != nil {
		return sample{}, err
	}
	run, err := s.apply(ctx)
	if err != nil {
		return run, err
	}
	return run, s.verify(ctx, ourNamespace, from)
}

// firstApplies measures whole applies, each with a new catalog, state and cache. The last one's site stays.
func (b *bench) firstApplies(ctx context.Context, store *objectstore.Store, from lake.Lake, template string, more ...string) (*series, error) {
	result := &series{name: "this provider", lake: from, files: from.Total()}
	for range b.repeats {
		err := os.RemoveAll(result.site.Dir)
		if err != nil {
			return nil, err
		}
		if result.site, err = b.providerSite(ctx, store, from.Root, template, more...); err != nil {
			return nil, err
		}
		run, err := result.site.checkedApply(ctx, from)
		if err != nil {
			return nil, err
		}
		result.samples = append(result.samples, run)
	}
	return result, nil
}
