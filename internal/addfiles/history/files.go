package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/cache"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/manifest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

const (
	manifestReaders = 8
	largeManifest   = 4096
)

// Files are those that a table's current snapshot and its retained ancestors name, by the paths that they store.
type Files struct {
	// Live are the files of the current snapshot.
	Live spill.Run[File]
	// Retired were compacted, overwritten or deleted. A path is in both only if it was added again with another size.
	Retired spill.Run[File]
}

// File is a manifest's entry.
type File struct {
	Path       string
	Size, Rows int64
	// IsDeleteFile is set for a file of row deletes.
	IsDeleteFile bool
	// Manifest holds the entry.
	Manifest *Manifest
	// Partition is the entry's key among the partitions of its manifest's spec.
	Partition string
}

// Key implements spill.Record.
func (f *File) Key() string { return f.Path }

// Transcode implements spill.Record.
func (f *File) Transcode(c *spill.Coder) {
	spill.Text(c, &f.Path)
	c.Int(&f.Size)
	c.Int(&f.Rows)
	c.Bool(&f.IsDeleteFile)
	spill.Shared(c, &f.Manifest)
	spill.Text(c, &f.Partition)
}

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
	manifests, current, err := manifestsOf(ctx, t)
	if err != nil {
		return Files{}, err
	}
	c := &collector{live: spill.NewSorter[File](space), earlier: spill.NewSorter[File](space)}
	// A failure starts no more reads, and cuts none short.
	pool, failed := errgroup.WithContext(context.Background())
	pool.SetLimit(manifestReaders)
	errs := make([]error, len(manifests))
	for i := 0; i < len(manifests) && failed.Err() == nil; i++ {
		m := manifests[i]
		pool.Go(finding.Guarded(func() error {
			listing, err := listingOf(ctx, t, listings, m)
			if err != nil {
				errs[i] = fmt.Errorf("the manifest %s: %w", m.FilePath(), err)
				return err
			}
			return c.add(listing, i < current, m.ManifestContent() != iceberg.ManifestContentData)
		}))
	}
	err = pool.Wait()
	if err != nil {
		return Files{}, cmp.Or(cmp.Or(errs...), err)
	}
	return c.finish(space)
}

// collector sorts the entries of manifests that are read side by side.
type collector struct {
	mu sync.Mutex
	// earlier has the entries that are not live, of which many are older copies of live ones.
	live, earlier *spill.Sorter[File]
}

func (c *collector) add(listing manifest.Listing, current, deletes bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	entries := 0
	for entry := range listing.All() {
		entries++
		into := c.earlier
		if current && !entry.Deleted {
			into = c.live
		}
		if err := into.Add(File{Path: string(entry.Path), Size: entry.Size, Rows: entry.Rows, IsDeleteFile: deletes}); err != nil {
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
	files.Retired, err = spill.Write(space, func(add func(File) error) error {
		var added []File
		return spill.Join(earlier, files.Live, func(f *File, live []File) error {
			if len(added) > 0 && added[0].Path != f.Path {
				added = added[:0]
			}
			if slices.Contains(live, *f) || slices.Contains(added, *f) {
				return nil
			}
			added = append(added, *f)
			return add(*f)
		})
	})
	return files, err
}

// manifestsOf lists each manifest once. The first of them, as many as current says, are the current snapshot's.
func manifestsOf(ctx context.Context, t Table) (all []iceberg.ManifestFile, current int, err error) {
	seen := map[string]bool{}
	for i, snapshot := range snapshotsToRead(t.Metadata()) {
		manifests, err := t.Manifests(ctx, snapshot)
		if err != nil {
			return nil, 0, fmt.Errorf("the manifest list %s: %w", snapshot.ManifestList, err)
		}
		for _, m := range manifests {
			if !seen[m.FilePath()] {
				seen[m.FilePath()] = true
				all = append(all, m)
			}
		}
		if i == 0 {
			current = len(all)
		}
	}
	return all, current, nil
}

// snapshotsToRead is the current snapshot, and those on either side of a commit
// that may have removed files. An append has all that its parent had.
func snapshotsToRead(metadata table.Metadata) []*table.Snapshot {
	var needed []*table.Snapshot
	line := Ancestors(metadata)
	for i, s := range line {
		if i == 0 || !isAppend(s) || !isAppend(line[i-1]) {
			needed = append(needed, s)
		}
	}
	return needed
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
