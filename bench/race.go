package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"terraform.local/terraform-provider-iceberg/bench/lake"
	"terraform.local/terraform-provider-iceberg/bench/objectstore"
)

// usual is the shape of all files but those of the scenarios on shape.
var usual = lake.Shape{Columns: 20, RowGroups: 1, Distinct: 100_000}

// measure runs first applies on a local lake.
func (b *bench) measure(ctx context.Context, shape lake.Shape, tables, files int, template string) (*series, error) {
	from, err := b.lake(ctx, shape, tables, files)
	if err != nil {
		return nil, err
	}
	fmt.Println("Lake:", from.Describe())
	return b.firstApplies(ctx, nil, from, template)
}

func (b *bench) measureHundredTables(ctx context.Context) (err error) {
	if b.hundredTables == nil {
		b.hundredTables, err = b.measure(ctx, usual, 100, 1000, tablePerFolder)
	}
	return err
}

// local races the peers over 100 tables of 1,000 local files.
func (b *bench) local(ctx context.Context) error {
	if err := b.measureHundredTables(ctx); err != nil {
		return err
	}
	ours := b.hundredTables
	others, err := b.runPeers(ctx, nil, ours.lake)
	if err != nil {
		return err
	}
	printTable(append([]*series{ours}, others...)...)
	for _, other := range others {
		if lead, ok := map[string]float64{"pyiceberg": 20, "spark": 10, "iceberg-go": 6}[other.name]; ok {
			atLeast("the lead over "+other.name, ours.rate()/other.rate(), lead)
		} else if other.name == "floor" {
			atMost("the time over the floor's", other.rate()/ours.rate(), 1.6)
		}
	}
	return nil
}

// s3 races the peers over 20 tables of 1,000 objects, with 20 ms added to each request.
func (b *bench) s3(ctx context.Context) (err error) {
	store, err := objectstore.Start(ctx, filepath.Join(b.dir, "seaweedfs"), 20*time.Millisecond)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	ours, err := b.measureRemote(ctx, store, 20, 1000, tablePerFolder)
	if err != nil {
		return err
	}
	idle, err := b.idlePlans(ctx, ours)
	if err != nil {
		return err
	}
	// With 1,000 files in a folder, a LIST for each folder would look like paging.
	folders, err := b.measureRemote(ctx, store, 1000, 2, singleTable)
	if err != nil {
		return err
	}
	folders.name = fmt.Sprintf("this provider, %d folders", folders.lake.Tables)
	others, err := b.runPeers(ctx, store, ours.lake)
	if err != nil {
		return err
	}
	printTable(append(append([]*series{ours}, others...), idle, folders)...)
	var fastest float64
	for _, other := range others {
		if other.name != "floor" {
			fastest = max(fastest, other.rate())
		}
	}
	if fastest > 0 {
		atLeast("the lead over the fastest peer", ours.rate()/fastest, 10)
	}
	atMost("GETs for each footer", float64(ours.median().requests.Gets)/float64(ours.files), 1.05)
	atMost("HEADs of data files", float64(ours.median().requests.Heads), 0)
	atMost("LISTs for each small folder", float64(folders.median().requests.Lists)/float64(folders.lake.Tables), 0.1)
	atMost("GETs of data files in an idle plan", float64(idle.median().requests.Gets), 0)
	return nil
}

func (b *bench) measureRemote(ctx context.Context, store *objectstore.Store, tables, files int, template string) (*series, error) {
	from, err := b.lake(ctx, usual, tables, files)
	if err != nil {
		return nil, err
	}
	if from, err = store.Upload(ctx, from); err != nil {
		return nil, err
	}
	fmt.Println("Lake:", from.Describe())
	return b.firstApplies(ctx, store, from, template)
}
