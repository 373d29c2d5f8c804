package main

import (
	"context"
	"fmt"
	"os/exec"
	"strings"

	"terraform.local/terraform-provider-iceberg/bench/lake"
	"terraform.local/terraform-provider-iceberg/bench/meter"
	"terraform.local/terraform-provider-iceberg/internal/rig/checkout"
)

// delta races Iceberg's own Delta module over one local table of 100,000 files. The table has
// one version, which is the module's best case: it makes a commit of its own for each.
func (b *bench) delta(ctx context.Context) error {
	from, err := b.deltaLake(ctx, 100_000)
	if err != nil {
		return err
	}
	fmt.Println("Lake:", from.Describe())
	ours, err := b.firstApplies(ctx, nil, from, tablePerFolder, `table_logs = ["delta"]`)
	if err != nil {
		return err
	}
	var idle *series
	opens, err := meter.Opens(from.Folders(), func() (err error) {
		idle, err = b.idlePlans(ctx, ours)
		return err
	})
	if err != nil {
		return err
	}
	module, err := b.deltaModule(ctx)
	if err != nil {
		return err
	}
	printTable(ours, module, idle)
	atLeast("the lead over "+module.name, ours.rate()/module.rate(), 10)
	atMost("the provider's peak in MiB", max(ours.peaks()["provider"], idle.peaks()["provider"]), 1024)
	atMost("data files opened by an idle plan", float64(opens), 0)
	return nil
}

// deltaLake returns a lake of one table, whose log `deltalake` has written.
func (b *bench) deltaLake(ctx context.Context, files int) (lake.Lake, error) {
	from, err := b.lake(ctx, usual, 1, files)
	if err != nil {
		return from, err
	}
	printed, err := checkout.Output(ctx, "bench/peers/command", "delta-log")
	if err != nil {
		return from, err
	}
	command := append(strings.Split(printed, "\n"), from.Folders()...)
	if output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput(); err != nil {
		return from, fmt.Errorf("writing the Delta log: %w\n%s", err, output)
	}
	return from, nil
}

// deltaModule gives the module a tenth of the files, as the other slow peers get fewer tables.
func (b *bench) deltaModule(ctx context.Context) (*series, error) {
	warmUp, err := b.deltaLake(ctx, 2000)
	if err != nil {
		return nil, err
	}
	from, err := b.deltaLake(ctx, 10_000)
	if err != nil {
		return nil, err
	}
	return b.timePeer(ctx, peer{name: "iceberg-delta"}, nil, 1, warmUp, from)
}
