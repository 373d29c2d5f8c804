package main

import (
	"context"
	"os"

	"terraform.local/terraform-provider-iceberg/bench/lake"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

func (b *bench) tenMillion(ctx context.Context) error { return b.largest(ctx, tablePerFolder) }

func (b *bench) tenMillionInOne(ctx context.Context) error { return b.largest(ctx, singleTable) }

// largest compares 1,000 folders of 10,000 files with as many of 1,000.
func (b *bench) largest(ctx context.Context, template string) error {
	small, err := b.life(ctx, 1000, template)
	if err != nil {
		return err
	}
	large, err := b.life(ctx, 10_000, template)
	if err != nil {
		return err
	}
	for i, s := range large {
		printTable(small[i], s)
		atMost(s.name+": the peak of any process in MiB", s.peak(), 1024)
		atMost(s.name+": the growth in time", s.seconds()/small[i].seconds(), 12)
	}
	return nil
}

// life measures a first apply, an idle plan, and an update that adds all files.
func (b *bench) life(ctx context.Context, files int, template string) ([]*series, error) {
	first, err := b.measure(ctx, usual, 1000, files, template)
	if err != nil {
		return nil, err
	}
	first.name = "a first apply"
	idle, err := b.idlePlans(ctx, first)
	if err == nil {
		err = os.RemoveAll(first.site.Dir)
	}
	update := &series{name: "an update that adds all", files: first.files}
	for i := 0; i < b.repeats && err == nil; i++ {
		var run sample
		run, err = b.updateWithAll(ctx, first.lake, template)
		update.samples = append(update.samples, run)
	}
	return []*series{first, idle, update}, err
}

// updateWithAll starts from a resource whose first apply was for a time before any file.
func (b *bench) updateWithAll(ctx context.Context, from lake.Lake, template string) (run sample, err error) {
	at, err := b.providerSite(ctx, nil, from.Root, template)
	if err != nil {
		return run, err
	}
	defer os.RemoveAll(at.Dir)
	for _, asOf := range []string{`"2000-01-01T00:00:00Z"`, "plantimestamp()"} {
		if err := at.Configure(at.catalog.Provider() + terraform.Registration(from.Root, template, "as_of = "+asOf)); err != nil {
			return run, err
		}
		if run, err = at.apply(ctx); err != nil {
			return run, err
		}
	}
	return run, at.verify(ctx, ourNamespace, from)
}
