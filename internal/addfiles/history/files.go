package history

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/cache"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/manifest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

const (
	manifestReaders = 8
	largeManifest   = 4096
)

// Table is one version of a table, with access to its metadata files.
type Table interface {
	// Metadata is nil if the table does not exist.
	Metadata() table.Metadata
	Manifests(ctx context.Context, s *table.Snapshot) ([]iceberg.ManifestFile, error)
	ReadManifest(ctx context.Context, m iceberg.ManifestFile) ([]byte, error)
}

// ListingName is the name under which a manifest's listing is cached. A manifest never changes.
func ListingName(m iceberg.ManifestFile) string {
	return fmt.Sprintf("manifest %d %d %d %s", manifest.ListingVersion, m.SnapshotID(), m.Length(), m.FilePath())
}

// Read lists a table's files. Of several failures it returns the first in the table's order, so that two plans give one reason.
func Read(ctx context.Context, space *spill.Space, t Table, listings cache.Dir) (Files, error) {
	if t.Metadata() == nil {
		return Files{}, nil
	}
	line := lineOf(t.Metadata())
	manifests, err := manifestsOf(ctx, t, line)
	if err != nil {
		return Files{}, err
	}
	c := &collector{line: line, live: spill.NewSorter[File](space), earlier: spill.NewSorter[File](space)}
	// A failure starts no more reads, and cuts none short.
	pool, failed := errgroup.WithContext(context.Background())
	pool.SetLimit(manifestReaders)
	errs, misnumbered := make([]error, len(manifests)), make([]*finding.Finding, len(manifests))
	ids := &idCheck{metadata: t.Metadata(), verdicts: map[writtenFor]idVerdict{}}
	for i := 0; i < len(manifests) && failed.Err() == nil; i++ {
		m := manifests[i]
		pool.Go(finding.Guarded(func() error {
			listing, err := listingOf(ctx, t, listings, m.ManifestFile)
			if err != nil {
				errs[i] = fmt.Errorf("the manifest %s: %w", m.FilePath(), err)
				return err
			}
			misnumbered[i] = ids.check(m, listing)
			return c.add(listing, m)
		}))
	}
	err = pool.Wait()
	if err != nil {
		return Files{}, cmp.Or(cmp.Or(errs...), err)
	}
	files, err := c.finish(space)
	files.Misnumbered = cmp.Or(misnumbered...)
	return files, err
}

// collector sorts the entries of manifests that are read side by side.
type collector struct {
	line *line
	mu   sync.Mutex
	// earlier has the entries that are not live, of which many are older copies of live ones.
	live, earlier             *spill.Sorter[File]
	mayHaveCopies, hasVectors bool
}

func (c *collector) add(listing manifest.Listing, m sighting) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	entries, partition, deletes := 0, "", m.ManifestContent() != iceberg.ManifestContentData
	for entry := range listing.All() {
		entries++
		if partition != string(entry.Partition) {
			partition = string(entry.Partition)
		}
		f := File{Path: string(entry.Path), Size: entry.Size, Rows: entry.Rows, IsDeleteFile: deletes, Manifest: m.Manifest, Partition: partition}
		c.mayHaveCopies = c.mayHaveCopies || strings.Contains(f.Path, location.CopiesFolder)
		if deletes && VectorID(f.Path) != 0 {
			f.referenced, c.hasVectors = string(entry.Referenced), true
		}
		into, snapshotID := c.earlier, cmp.Or(entry.SnapshotID, m.SnapshotID())
		switch {
		case entry.Deleted:
			f.Marked, f.removal = true, int64(c.line.position(snapshotID))
		case m.position > 0:
			f.AddedBy, f.Held, f.removal = snapshotID, true, int64(m.position-1)
		default:
			f.AddedBy, into = snapshotID, c.live
		}
		if err := into.Add(f); err != nil {
			return err
		}
	}
	// The manifests of one commit have paths that do not overlap. Sorted each on its own, they need no merging.
	if entries >= largeManifest {
		return c.live.Flush()
	}
	return nil
}

func (c *collector) finish(space *spill.Space) (files Files, err error) {
	files.Live, err = c.live.Finish()
	if err != nil {
		return Files{}, err
	}
	earlier, err := c.earlier.Finish()
	if err != nil {
		return Files{}, err
	}
	files.Retired, err = c.line.retire(space, earlier, files.Live)
	if err == nil && c.hasVectors {
		files, err = files.withVectors(space)
	}
	if err != nil || !c.mayHaveCopies {
		return files, err
	}
	return files.withOriginals(space)
}

// sighting is a manifest, with the position of the newest ancestor that was read and has it.
type sighting struct {
	*Manifest
	position int
}

// manifestsOf lists each manifest once. It reads the current snapshot, and those on either
// side of a commit that may have removed files: an append has all that its parent had.
func manifestsOf(ctx context.Context, t Table, l *line) (all []sighting, err error) {
	seen := map[string]bool{}
	for i, s := range l.snapshots {
		if i > 0 && isAppend(s) && isAppend(l.snapshots[i-1]) {
			continue
		}
		manifests, err := t.Manifests(ctx, s)
		if err != nil {
			return nil, fmt.Errorf("the manifest list %s: %w", s.ManifestList, err)
		}
		for _, m := range manifests {
			if !seen[m.FilePath()] {
				seen[m.FilePath()] = true
				all = append(all, sighting{&Manifest{m}, i})
			}
		}
	}
	return all, nil
}

func listingOf(ctx context.Context, t Table, listings cache.Dir, m iceberg.ManifestFile) (manifest.Listing, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if kept, ok := listings.Get(ListingName(m)); ok {
		return kept, nil
	}
	encoded, err := t.ReadManifest(ctx, m)
	if err != nil {
		return nil, err
	}
	listing, err := manifest.List(encoded)
	if err == nil {
		listings.Put(ListingName(m), listing)
	}
	return listing, err
}
