package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"terraform.local/terraform-provider-iceberg/bench/lake"
)

// applies compares a table built by 500 applies of 10 files with one built by one apply of 5,000.
func (b *bench) applies(ctx context.Context) error {
	source, err := b.lake(ctx, usual, 500, 10)
	if err != nil {
		return err
	}
	grown := source
	grown.Root = filepath.Join(b.runs, "growing")
	stepwise, err := b.providerSite(ctx, nil, grown.Root, singleTable)
	if err != nil {
		return err
	}
	history, mostManifests, err := growByFolder(ctx, stepwise, source, grown)
	if err != nil {
		return err
	}
	atOnce, err := b.firstApplies(ctx, nil, grown, singleTable)
	if err != nil {
		return err
	}
	atOnce.name = "all in one apply"
	tenth := max(len(history)/10, 1)
	printTable(&series{name: "one of the first applies", files: grown.Files, samples: history[:tenth]},
		&series{name: "one of the last applies", files: grown.Files, samples: history[len(history)-tenth:]}, atOnce)
	fmt.Printf("- the table never had more than %d manifests\n", mostManifests)
	for _, engine := range peers {
		if slices.Contains(b.peers, engine.name) && (engine.name == "spark" || engine.name == "pyiceberg") {
			if err := comparePlanning(ctx, engine, grown, atOnce.site, stepwise); err != nil {
				return err
			}
		}
	}
	return nil
}

// growByFolder copies one folder after another into the grown lake, and applies after each.
func growByFolder(ctx context.Context, w site, source, grown lake.Lake) (history []sample, mostManifests int, err error) {
	for t := range source.Tables {
		if err := os.CopyFS(grown.Folder(t), os.DirFS(source.Folder(t))); err != nil {
			return nil, 0, err
		}
		run, err := w.apply(ctx)
		if err != nil {
			return nil, 0, err
		}
		tables, err := w.tables(ctx, ourNamespace)
		if err != nil {
			return nil, 0, err
		}
		_, manifests, err := countFiles(ctx, tables["all"])
		if err != nil {
			return nil, 0, err
		}
		history, mostManifests = append(history, run), max(mostManifests, manifests)
	}
	return history, mostManifests, w.verify(ctx, ourNamespace, grown)
}

// comparePlanning has an engine load each site's table and plan a query for one file, by turns.
func comparePlanning(ctx context.Context, engine peer, from lake.Lake, atOnce, stepwise site) error {
	const warmUp, rounds = 5, 15
	results := []*series{
		{name: engine.name + " plans after one apply", files: from.Total()},
		{name: fmt.Sprintf("%s plans after %d applies", engine.name, from.Tables), files: from.Total()},
	}
	var sessions []*session
	for _, at := range []site{atOnce, stepwise} {
		running, err := engine.start(ctx, at, engine.local.reads)
		if err != nil {
			return err
		}
		defer running.stop() // Both must be up together.
		sessions = append(sessions, running)
	}
	for round := range warmUp + rounds {
		for i, running := range sessions {
			run, files, err := running.ask("plan", singleTable, fmt.Sprint("a_id = ", round%from.Total()*lake.IDsPerFile))
			if err != nil {
				return err
			}
			if files != 1 {
				return fmt.Errorf("%s would read %d files, want 1", engine.name, files)
			}
			if round >= warmUp {
				results[i].samples = append(results[i].samples, run)
			}
		}
	}
	printTable(results...)
	atMost("the planning time over that after one apply", results[1].seconds()/results[0].seconds(), 1.5)
	return nil
}
