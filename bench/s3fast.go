package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"terraform.local/terraform-provider-iceberg/bench/objectstore"
)

// fastShares are for the peers that are quick enough for SeaweedFS to hold them back.
var fastShares = map[string]share{"floor": {100, 256}, "iceberg-go": {12, 256}}

// s3Fast races over 100 tables of 1,000 objects, with 20 ms added to each request, on a store that is not the limit.
// The tables are still written to SeaweedFS.
func (b *bench) s3Fast(ctx context.Context) (err error) {
	local, err := b.lake(ctx, usual, 100, 1000)
	if err != nil {
		return err
	}
	store, err := objectstore.Start(ctx, filepath.Join(b.runs, "seaweedfs"), 20*time.Millisecond)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	from, err := store.Mount(local)
	if err = errors.Join(err, local.Warm(ctx)); err != nil {
		return err
	}
	fmt.Println("Lake:", from.Describe())
	ours, err := b.firstApplies(ctx, store, from, tablePerFolder)
	if err != nil {
		return err
	}
	rows := []*series{ours}
	for _, p := range peers {
		if given, races := fastShares[p.name]; races && slices.Contains(b.peers, p.name) {
			other, err := b.timePeer(ctx, p, store, given.reads, from.First(2), from.First(given.tables))
			if err != nil {
				return fmt.Errorf("%s: %w", p.name, err)
			}
			rows = append(rows, other)
		}
	}
	printTable(rows...)
	run, files := ours.median(), float64(ours.files)
	atMost("the CPU time for each file, Terraform's included, in µs", float64(run.CPU.Microseconds())/files, 250)
	atMost("GETs and HEADs for each file", float64(run.requests.Gets+run.requests.Heads)/files, 1)
	atLeast("GETs a second over the whole apply", float64(run.requests.Gets)/ours.seconds(), 5500)
	for _, other := range rows {
		if other.name == "iceberg-go" {
			atLeast("the lead over iceberg-go", ours.rate()/other.rate(), 6)
		}
	}
	return nil
}
