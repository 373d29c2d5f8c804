package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/io"

	"terraform.local/terraform-provider-iceberg/bench/lake"
)

const overwritten = ".again.parquet"

// mirror overwrites one partition after another, of a table with 1,000 partitions of 1,000 files.
func (b *bench) mirror(ctx context.Context) error {
	from, err := b.lake(ctx, usual, 1000, 1000)
	if err == nil {
		from, err = from.AsOneTable(ctx, b.runs)
	}
	if err != nil {
		return err
	}
	defer os.RemoveAll(filepath.Dir(from.Root))
	fmt.Println("Lake:", from.Describe()+", each folder a partition")
	at, err := b.providerSite(ctx, nil, filepath.Dir(from.Root), tablePerFolder, `mode = "mirror"`)
	if err != nil {
		return err
	}
	defer os.RemoveAll(at.Dir)
	if _, err := at.apply(ctx); err != nil {
		return err
	}
	idle, err := b.idlePlans(ctx, &series{site: at, files: from.Total()})
	if err != nil {
		return err
	}
	applies, needless := &series{name: "an apply after one partition was overwritten", files: from.Total()}, 0
	for i := range b.repeats {
		run, rewritten, err := overwrite(ctx, at, from, (i+1)*from.Tables/(b.repeats+1))
		if err != nil {
			return err
		}
		applies.samples, needless = append(applies.samples, run), needless+rewritten
	}
	printTable(idle, applies)
	atMost("the time over that of an idle plan", applies.seconds()/idle.seconds(), 1.25)
	atMost("the number of manifests that were rewritten and lost no entry", float64(needless), 0)
	return nil
}

// overwrite gives the files of one folder new names, applies, and checks that just those were replaced.
func overwrite(ctx context.Context, at site, from lake.Lake, folder int) (run sample, needless int, err error) {
	for n := folder * from.Files; n < (folder+1)*from.Files; n++ {
		if err := errors.Join(copyFile(from.Path(n), from.Path(n)+overwritten), os.Remove(from.Path(n))); err != nil {
			return run, 0, err
		}
	}
	before, err := at.manifestsOfAll(ctx)
	if err == nil {
		run, err = at.apply(ctx)
	}
	after, afterErr := at.manifestsOfAll(ctx)
	if err := errors.Join(err, afterErr); err != nil {
		return run, 0, err
	}
	changes, live := map[iceberg.ManifestEntryStatus]int{}, 0
	for _, m := range after {
		live += int(m.AddedDataFiles() + m.ExistingDataFiles())
		if slices.ContainsFunc(before, func(old iceberg.ManifestFile) bool { return old.FilePath() == m.FilePath() }) {
			continue
		}
		if m.AddedDataFiles()+m.DeletedDataFiles() == 0 {
			needless++
		}
		for entry, err := range m.Entries(io.LocalFS{}, false) {
			if err != nil {
				return run, 0, err
			}
			path, status := entry.DataFile().FilePath(), entry.Status()
			if strings.Contains(path, from.Folder(folder)+"/") && strings.HasSuffix(path, overwritten) == (status == iceberg.EntryStatusADDED) {
				changes[status]++
			}
		}
	}
	if added, deleted := changes[iceberg.EntryStatusADDED], changes[iceberg.EntryStatusDELETED]; added != from.Files || deleted != from.Files || live != from.Total() {
		err = fmt.Errorf("%s gained %d files and lost %d, and the table has %d", from.Folder(folder), added, deleted, live)
	}
	return run, needless, err
}

func (s site) manifestsOfAll(ctx context.Context) ([]iceberg.ManifestFile, error) {
	tables, err := s.tables(ctx, ourNamespace)
	if err != nil {
		return nil, err
	}
	return manifestsAt(ctx, io.LocalFS{}, tables["all"])
}
