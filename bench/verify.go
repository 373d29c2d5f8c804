package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"path"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/io"
	_ "github.com/apache/iceberg-go/io/gocloud/s3"
	"github.com/apache/iceberg-go/table"
	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/bench/lake"
)

// verify reads a namespace's manifests with iceberg-go, and fails unless they hold each file of the lake
// once, in the right table, with its row count and bounds. A table called "all" may hold any file.
func (s site) verify(ctx context.Context, namespace string, want lake.Lake) error {
	tables, err := s.tables(ctx, namespace)
	if err != nil {
		return err
	}
	var properties map[string]string
	if s.store != nil {
		properties = s.store.DirectProperties()
	}
	storage, err := io.LoadFS(ctx, properties, s.catalog.Warehouse)
	if err != nil {
		return err
	}
	seen := make([]atomic.Bool, want.Total())
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.NumCPU())
	for name, location := range tables {
		manifests, err := manifestsAt(ctx, storage, location)
		if err != nil {
			return fmt.Errorf("table %s: %w", name, err)
		}
		for _, manifest := range manifests {
			group.Go(func() error {
				for entry, err := range manifest.Entries(storage, true) {
					if err != nil {
						return err
					}
					if err := checkFile(entry.DataFile(), name, want, seen); err != nil {
						return fmt.Errorf("table %s: %s: %w", name, entry.DataFile().FilePath(), err)
					}
				}
				return ctx.Err()
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for n := range seen {
		if !seen[n].Load() {
			return fmt.Errorf("%s was not registered", want.Path(n))
		}
	}
	return nil
}

func manifestsAt(ctx context.Context, storage io.IO, location string) ([]iceberg.ManifestFile, error) {
	loaded, err := table.NewFromLocation(ctx, nil, location, func(context.Context) (io.IO, error) { return storage, nil }, nil)
	if err != nil || loaded.CurrentSnapshot() == nil {
		return nil, err
	}
	return loaded.CurrentSnapshot().Manifests(storage)
}

// Iceberg keeps metrics for a table's first 100 columns, unless told otherwise.
const columnsWithMetrics = 100

func checkFile(file iceberg.DataFile, tableName string, want lake.Lake, seen []atomic.Bool) error {
	n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(path.Base(file.FilePath()), "part-"), ".parquet"))
	if err != nil || n >= len(seen) || !strings.HasSuffix(file.FilePath(), want.Path(n)) {
		return fmt.Errorf("no such file is in %s", want.Root)
	}
	lower, upper := file.LowerBoundValues(), file.UpperBoundValues()
	firstID := int64(n%want.Distinct) * lake.IDsPerFile
	switch bounds := want.SureToHaveBounds(columnsWithMetrics); {
	case tableName != "all" && tableName != lake.Table(n/want.Files):
		return fmt.Errorf("belongs in %s", lake.Table(n/want.Files))
	case seen[n].Swap(true):
		return fmt.Errorf("file %d is registered twice", n)
	case file.Count() != want.Rows(n):
		return fmt.Errorf("has %d rows, want %d", file.Count(), want.Rows(n))
	case len(lower) < bounds || len(upper) < bounds:
		return fmt.Errorf("has %d lower and %d upper bounds, want at least %d", len(lower), len(upper), bounds)
	case string(lower[1]) != string(binary.LittleEndian.AppendUint64(nil, uint64(firstID))):
		return fmt.Errorf("has the lower id bound %x, want %d", lower[1], firstID)
	}
	return nil
}

// countFiles returns the live files and the manifests of a local table, as its manifest list gives them.
func countFiles(ctx context.Context, location string) (files, manifests int, err error) {
	list, err := manifestsAt(ctx, io.LocalFS{}, location)
	for _, manifest := range list {
		files += int(manifest.AddedDataFiles() + manifest.ExistingDataFiles())
	}
	return files, len(list), err
}
