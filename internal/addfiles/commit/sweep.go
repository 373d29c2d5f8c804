package commit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/apache/iceberg-go/table"
	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
)

// sweepers bounds one table's reads and deletions in flight.
const sweepers = 16

// sweep deletes the manifest lists and manifests that only the expired snapshots of base reached. It opens no manifest, and so
// cannot come by the name of a data file. Statistics files stay: snapshots and tables may share them.
func sweep(ctx context.Context, base, current *catalog.Table, expired []int64) error {
	// Files are known by their last element, since writers spell one folder in several ways.
	var (
		mu        sync.Mutex
		unreached = map[string]string{}
		owns      = current.OwnsMetadata()
		remaining = map[int64]*table.Snapshot{}
	)
	for _, s := range current.Metadata().Snapshots() {
		remaining[s.SnapshotID] = &s
	}
	offer := func(location string) {
		if path.Ext(location) == ".avro" && owns(location) {
			unreached[path.Base(location)] = location
		}
	}
	readErr := forEach(ctx, expired, func(id int64) error {
		s := base.Metadata().SnapshotByID(id)
		manifests, err := current.Manifests(ctx, s)
		if err != nil {
			return unlessMissing(err, "reading", s.ManifestList)
		}
		mu.Lock()
		defer mu.Unlock()
		offer(s.ManifestList)
		for _, m := range manifests {
			// Format version 1 may leave out who added a manifest, and then nothing tells where to look for it.
			if adder := m.SnapshotID(); adder > 0 && remaining[adder] == nil {
				offer(m.FilePath())
			}
		}
		return nil
	})

	for _, s := range remaining {
		delete(unreached, path.Base(s.ManifestList))
	}
	err := forEach(ctx, witnesses(current.Metadata(), remaining), func(s *table.Snapshot) error {
		manifests, err := current.Manifests(ctx, s)
		if err != nil {
			return fmt.Errorf("reading %s: %w", s.ManifestList, err)
		}
		mu.Lock()
		defer mu.Unlock()
		for _, m := range manifests {
			delete(unreached, path.Base(m.FilePath()))
		}
		return nil
	})
	if err == nil {
		err = forEach(ctx, slices.Sorted(maps.Values(unreached)), func(location string) error {
			return unlessMissing(current.RemoveFile(ctx, location), "deleting", location)
		})
	}
	if err = errors.Join(readErr, err); err != nil {
		return fmt.Errorf("%d snapshots have expired, but files of theirs stay in %s until an orphan clean-up takes them: %w",
			len(expired), current.MetadataFolder(), err)
	}
	return nil
}

// witnesses are the remaining snapshots whose lists name every manifest that is in use and that no remaining snapshot added. An append,
// and any commit of ours, lists only its own manifests and its parent's, so a run of thousands of them costs two reads: its start and its head.
func witnesses(metadata table.Metadata, remaining map[int64]*table.Snapshot) (found []*table.Snapshot) {
	heads := map[int64]bool{}
	for _, ref := range metadata.Refs() {
		heads[ref.SnapshotID] = true
	}
	for _, s := range remaining {
		inherits := history.IsOurs(s) || s.Summary != nil && s.Summary.Operation == table.OpAppend
		if !inherits || heads[s.SnapshotID] || s.ParentSnapshotID == nil || remaining[*s.ParentSnapshotID] == nil {
			found = append(found, s)
		}
	}
	return found
}

// unlessMissing forgives a file that another expiry has deleted first.
func unlessMissing(err error, doing, location string) error {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return fmt.Errorf("%s %s: %w", doing, location, err)
}

// forEach goes on after a failure, and returns the first.
func forEach[T any](ctx context.Context, items []T, do func(T) error) error {
	var pool errgroup.Group
	pool.SetLimit(sweepers)
	for _, item := range items {
		pool.Go(finding.Guarded(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return do(item)
		}))
	}
	return pool.Wait()
}
