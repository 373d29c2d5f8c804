package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"terraform.local/terraform-provider-iceberg/bench/lake"
)

// An awkward input is made from an ordinary lake of one table. It is a lake, and the arguments that register it.
type awkward func(from lake.Lake) (_ lake.Lake, arguments []string, _ error)

func (b *bench) ownColumns(ctx context.Context) error {
	return b.growth(ctx, "files with 5 columns of their own", 300, atMostTenfold, func(from lake.Lake) (lake.Lake, []string, error) {
		own, err := from.WithOwnColumns(ctx, 5)
		return own, nil, err
	})
}

func (b *bench) filesList(ctx context.Context) error {
	return b.growth(ctx, "entries of files", 2000, providerAtMostTenfold, func(from lake.Lake) (lake.Lake, []string, error) {
		return from, []string{listArgument("files", pathsOf(from))}, nil
	})
}

func (b *bench) filesFrom(ctx context.Context) error {
	return b.growth(ctx, "lines of files_from", 2000, atMostTenfold, func(from lake.Lake) (lake.Lake, []string, error) {
		list := filepath.Join(b.runs, "paths.txt")
		return from, []string{fmt.Sprintf("files_from = %q", list)}, os.WriteFile(list, []byte(strings.Join(pathsOf(from), "\n")+"\n"), 0o644)
	})
}

func (b *bench) exclusions(ctx context.Context) error {
	for _, argument := range []string{"exclude", "remove_files"} {
		err := b.growth(ctx, "files, and a name in "+argument+" for every 20", 2000, atMostTenfold, func(from lake.Lake) (lake.Lake, []string, error) {
			littered, names, err := from.WithStrays(ctx, 20)
			return littered, []string{listArgument(argument, names)}, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) encodedFolders(ctx context.Context) error {
	return b.growth(ctx, "folders with Base64 names", 1000, atMostTenfold, func(from lake.Lake) (lake.Lake, []string, error) {
		spread, err := from.InEncodedFolders(ctx)
		return spread, nil, err
	})
}

// growth compares the first apply and the idle plan of an input with those of one that has ten times the files.
func (b *bench) growth(ctx context.Context, what string, files int, judge func(what string, small, large *series), prepare awkward) error {
	var applies, plans []*series
	for _, n := range []int{files, 10 * files} {
		from, err := b.lake(ctx, lake.Shape{Columns: 20, RowGroups: 1, Distinct: 1000}, 1, n)
		if err != nil {
			return err
		}
		from, arguments, err := prepare(from)
		if err != nil {
			return err
		}
		apply, err := b.firstApplies(ctx, nil, from, tablePerFolder, arguments...)
		if err != nil {
			return err
		}
		apply.name = fmt.Sprintf("first apply: %d %s", from.Total(), what)
		plan := &series{name: fmt.Sprintf("idle plan: %d %s", from.Total(), what), files: from.Total()}
		for range b.repeats {
			run, err := apply.site.idlePlan(ctx)
			if err != nil {
				return err
			}
			plan.samples = append(plan.samples, run)
		}
		applies, plans = append(applies, apply), append(plans, plan)
		if err := os.RemoveAll(apply.site.Dir); err != nil {
			return err
		}
	}
	printTable(slices.Concat(applies, plans)...)
	judge("a first apply", applies[0], applies[1])
	judge("an idle plan", plans[0], plans[1])
	return nil
}

// atMostTenfold goes by Terraform and the provider together.
func atMostTenfold(what string, small, large *series) {
	atMost("the growth in CPU time of "+what, large.median().CPU.Seconds()/small.median().CPU.Seconds(), 10)
	atMost("the growth in memory of "+what, large.peak()/small.peak(), 10)
}

// providerAtMostTenfold is for a long list in the configuration, for which Terraform's own cost is quadratic whatever a provider does.
func providerAtMostTenfold(what string, small, large *series) {
	ours := func(s *series) float64 { return (s.median().CPU - s.median().Leader).Seconds() }
	fmt.Printf("- %s takes the provider %.3g and %.3g CPU seconds, and Terraform the rest\n", what, ours(small), ours(large))
	atMost("the growth in the provider's CPU time of "+what, ours(large)/ours(small), 10)
	atMost("the growth in the provider's memory of "+what, large.peaks()["provider"]/small.peaks()["provider"], 10)
}

func pathsOf(from lake.Lake) []string {
	paths := make([]string, from.Total())
	for n := range paths {
		paths[n] = from.Path(n)
	}
	return paths
}

func listArgument(name string, entries []string) string {
	quoted := make([]string, len(entries))
	for i, entry := range entries {
		quoted[i] = strconv.Quote(entry)
	}
	return name + " = [" + strings.Join(quoted, ",\n") + "]"
}
