package main

import (
	"context"
	"fmt"
	"os"

	"terraform.local/terraform-provider-iceberg/bench/lake"
	"terraform.local/terraform-provider-iceberg/bench/meter"
)

func (b *bench) measureThousandTables(ctx context.Context) (err error) {
	if b.thousandTables == nil {
		b.thousandTables, err = b.measure(ctx, usual, 1000, 1000, tablePerFolder)
	}
	return err
}

// million registers 1,000 tables of 1,000 files.
func (b *bench) million(ctx context.Context) error {
	if err := b.measureHundredTables(ctx); err != nil {
		return err
	}
	if err := b.measureThousandTables(ctx); err != nil {
		return err
	}
	printTable(b.hundredTables, b.thousandTables)
	atMost("the time over that of 100 tables", b.thousandTables.seconds()/b.hundredTables.seconds(), 12)
	atMost("the peak of any process in MiB", b.thousandTables.peak(), 1024)
	atMost("the state in MB", float64(b.thousandTables.median().state)/1e6, 3)
	return nil
}

// oneTable registers the same million files into one table.
func (b *bench) oneTable(ctx context.Context) error {
	ours, err := b.measure(ctx, usual, 1000, 1000, singleTable)
	if err != nil {
		return err
	}
	printTable(ours)
	atMost("the peak of any process in MiB", ours.peak(), 1024)
	atLeast("the number of busy cores", ours.median().CPU.Seconds()/ours.seconds(), 1.6)
	return os.RemoveAll(ours.site.Dir)
}

// threeMillion registers 3,000 tables of 1,000 files.
func (b *bench) threeMillion(ctx context.Context) error {
	ours, err := b.measure(ctx, usual, 3000, 1000, tablePerFolder)
	if err != nil {
		return err
	}
	printTable(ours)
	atMost("the peak of any process in MiB", ours.peak(), 768)
	return os.RemoveAll(ours.site.Dir)
}

// idlePlans measures plans that find nothing new after an apply.
func (b *bench) idlePlans(ctx context.Context, applied *series) (*series, error) {
	idle := &series{name: "a plan with nothing new", files: applied.files}
	for range b.repeats {
		run, err := applied.site.idlePlan(ctx)
		if err != nil {
			return nil, err
		}
		idle.samples = append(idle.samples, run)
	}
	return idle, nil
}

// idle plans with nothing new over a million registered files.
func (b *bench) idle(ctx context.Context) error {
	if err := b.measureThousandTables(ctx); err != nil {
		return err
	}
	first := b.thousandTables
	if err := first.lake.Warm(ctx); err != nil {
		return err
	}
	var idle *series
	opens, err := meter.Opens(first.lake.Folders(), func() (err error) {
		idle, err = b.idlePlans(ctx, first)
		return err
	})
	if err != nil {
		return err
	}
	printTable(first, idle)
	atMost("the number of data files opened", float64(opens), 0)
	atMost("the time over that of the first apply", idle.seconds()/first.seconds(), 0.2)
	atMost("the slowest plan's time over that of the first apply", idle.byTime()[b.repeats-1].Wall.Seconds()/first.seconds(), 0.2)
	return nil
}

// increment applies 100 new files, in ten tables, on top of a million.
func (b *bench) increment(ctx context.Context) error {
	if err := b.measureThousandTables(ctx); err != nil {
		return err
	}
	first := b.thousandTables
	idle, err := b.idlePlans(ctx, first)
	if err != nil {
		return err
	}
	const tables, files = 10, 10
	applies := &series{name: "an apply of 100 new files", files: first.files + tables*files}
	var strays int
	for i := range b.repeats {
		touched := map[string]bool{}
		for t := range tables {
			touched[lake.Table(t)] = true
			for f := range files {
				path := fmt.Sprintf("%s/new-%d-%d.parquet", first.lake.Folder(t), i, f)
				defer os.Remove(path) // The files must stay for the next repeat.
				if err := copyFile(first.lake.Path(f), path); err != nil {
					return err
				}
			}
		}
		run, stray, err := applyTo(ctx, first.site, touched, first.lake.Files+(i+1)*files)
		if err != nil {
			return err
		}
		applies.samples, strays = append(applies.samples, run), strays+stray
	}
	b.thousandTables = nil // Its tables no longer match the lake.
	printTable(idle, applies)
	atMost("the time over that of an idle plan", applies.seconds()/idle.seconds(), 1.25)
	atMost("the number of commits to untouched tables", float64(strays), 0)
	return os.RemoveAll(first.site.Dir)
}

// applyTo applies, checks that each touched table then has so many files, and counts commits to the others.
func applyTo(ctx context.Context, w site, touched map[string]bool, files int) (run sample, strays int, err error) {
	before, err := w.tables(ctx, ourNamespace)
	if err != nil {
		return run, 0, err
	}
	if run, err = w.apply(ctx); err != nil {
		return run, 0, err
	}
	after, err := w.tables(ctx, ourNamespace)
	for name, location := range after {
		if touched[name] {
			if got, _, err := countFiles(ctx, location); err != nil || got != files {
				return run, 0, fmt.Errorf("table %s has %d files, want %d (error: %w)", name, got, files, err)
			}
		} else if location != before[name] {
			strays++
		}
	}
	return run, strays, err
}

// copyFile makes a file that is new, as a hard link with its old time would not be.
func copyFile(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, content, 0o644)
}
