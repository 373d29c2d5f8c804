package main

import (
	"context"
	"fmt"
	"os"

	"terraform.local/terraform-provider-iceberg/bench/lake"
)

// A step is one size of a lake that grows in one direction.
type step struct {
	name          string
	shape         lake.Shape
	tables, files int
}

func (b *bench) manyTables(ctx context.Context) error {
	return b.tenfold(ctx, step{"1,000 tables", usual, 1000, 10}, step{"10,000 tables", usual, 10_000, 10})
}

func (b *bench) wide(ctx context.Context) error {
	return b.tenfold(ctx,
		step{"100 columns", lake.Shape{Columns: 100, RowGroups: 1, Distinct: 1000}, 10, 1000},
		step{"1,000 columns", lake.Shape{Columns: 1000, RowGroups: 1, Distinct: 1000}, 10, 1000})
}

func (b *bench) rowGroups(ctx context.Context) error {
	return b.tenfold(ctx,
		step{"5 row groups", lake.Shape{Columns: 20, RowGroups: 5, Distinct: 1000}, 10, 1000},
		step{"50 row groups", lake.Shape{Columns: 20, RowGroups: 50, Distinct: 1000}, 10, 1000})
}

// tenfold compares a lake with one that is ten times as much work.
func (b *bench) tenfold(ctx context.Context, steps ...step) error {
	var results []*series
	for _, s := range steps {
		result, err := b.measure(ctx, s.shape, s.tables, s.files, tablePerFolder)
		if err != nil {
			return err
		}
		result.name = s.name
		results = append(results, result)
		if err := os.RemoveAll(result.site.Dir); err != nil {
			return err
		}
	}
	printTable(results...)
	small, large := results[0], results[1]
	atMost("the growth in time", large.seconds()/small.seconds(), 12)
	atMost("the growth in memory", large.peak()/small.peak(), 12)
	fmt.Printf("- %s: %d lines of output for each table, and %.1f MB of state\n",
		large.name, large.median().lines/large.lake.Tables, float64(large.median().state)/1e6)
	return nil
}
