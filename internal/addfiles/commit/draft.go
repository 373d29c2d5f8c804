package commit

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/manifest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

const (
	filesPerManifest  = 10_000
	targetSizeKey     = "commit.manifest.target-size-bytes"
	defaultTargetSize = 8 << 20
	// ownMark begins the names of our manifests, which lets a merge pass over others' without opening them.
	ownMark = "addf"
)

// encoders bounds, over all tables, the manifests being built and stored at once, and so their memory.
var encoders = make(chan struct{}, 2*runtime.GOMAXPROCS(0)+4)

// draft is the metadata files of one snapshot.
type draft struct {
	// basis is all that the manifests of the added files depend on.
	basis      string
	snapshotID int64
	name       string
	target     *catalog.Table
	encoder    *manifest.Encoder
	added      []iceberg.ManifestFile
	attempts   int
	// parent is the snapshot that the last attempt built on, or 0.
	parent int64

	mu        sync.Mutex
	manifests int
	// own are the manifests of the added files. perAttempt are the files that depend on the parent snapshot.
	own, perAttempt []string
}

// prepareDraft writes the manifests of the added files, unless those of the last attempt still serve.
func (r *run) prepareDraft(ctx context.Context, c *change) error {
	shape := r.Plan.Shape
	basis := fmt.Sprint(c.target.Metadata().TableUUID(), c.target.MetadataFolder(), shape.FormatVersion, shape.Spec.ID, c.schema.ID,
		shape.Root.JSON(), shape.Mapping, r.Plan.Digest)
	if d := r.draft; d != nil && d.basis == basis {
		d.target = c.target
		d.remove(ctx, d.perAttempt)
		d.perAttempt = nil
		return nil
	}
	r.discard(ctx)
	encoder, err := manifest.NewEncoder(shape.FormatVersion, c.schema, shape.Spec)
	if err != nil {
		return err
	}
	d := &draft{
		basis: basis, snapshotID: 1 + rand.Int64N(math.MaxInt64), name: ownMark + uuid.NewString()[len(ownMark):],
		target: c.target, encoder: encoder,
	}
	r.draft = d

	// Equal shares keep all cores busy to the end.
	count := (len(r.Plan.Additions) + filesPerManifest - 1) / filesPerManifest
	written := make([][]iceberg.ManifestFile, count)
	pool, ctx := errgroup.WithContext(ctx)
	pool.SetLimit(cap(encoders))
	for i := range count {
		share := r.Plan.Additions[i*len(r.Plan.Additions)/count : (i+1)*len(r.Plan.Additions)/count]
		pool.Go(finding.Guarded(func() (err error) {
			encoders <- struct{}{}
			defer func() { <-encoders }()
			written[i], err = r.writeAdded(ctx, share)
			return err
		}))
	}
	err = pool.Wait()
	d.added = slices.Concat(written...)
	return err
}

func (r *run) targetSize() int {
	return max(iceberg.Properties(r.Plan.Shape.Properties).GetInt(targetSizeKey, defaultTargetSize), 1)
}

// writeAdded writes one manifest, or several if the table's target size asks for it.
func (r *run) writeAdded(ctx context.Context, additions []plan.Addition) (files []iceberg.ManifestFile, err error) {
	var (
		d, targetSize = r.draft, r.targetSize()
		readStats     = r.NewStatsReader()
		metrics       entry.Metrics
	)
	for len(additions) > 0 && ctx.Err() == nil {
		w, taken := d.encoder.NewWriter(d.snapshotID), 0
		for ; taken < len(additions) && (taken == 0 || w.Size() < targetSize); taken++ {
			a := additions[taken]
			f := manifest.DataFile{Path: a.Path, Format: a.Format, Rows: a.Rows, Size: a.Size, Partition: a.Partition}
			if a.Binding != nil {
				stats, err := readStats(a.File)
				if err != nil {
					return nil, err
				}
				a.Binding.Measure(&metrics, stats)
				f.Metrics, f.SplitOffsets = metrics.Columns, stats.SplitOffsets
			}
			if err := w.Add(&f); err != nil {
				return nil, err
			}
		}
		file, err := r.store(ctx, w, &d.own)
		if err != nil {
			return nil, err
		}
		files, additions = append(files, file), additions[taken:]
		r.Written(taken)
	}
	return files, ctx.Err()
}

// store finishes a manifest and notes its location in ledger.
func (r *run) store(ctx context.Context, w *manifest.Writer, ledger *[]string) (iceberg.ManifestFile, error) {
	d := r.draft
	d.mu.Lock()
	location := fmt.Sprintf("%s%s-m%d.avro", d.target.MetadataFolder(), d.name, d.manifests)
	d.manifests++
	*ledger = append(*ledger, location)
	d.mu.Unlock()

	written := w.Finish(location)
	if err := d.target.WriteFile(ctx, location, written.Bytes); err != nil {
		return nil, fmt.Errorf("writing the manifest %s: %w", location, err)
	}
	r.Listings.Put(catalog.ListingName(written.File), written.Listing)
	return written.File, nil
}

// remove does its best: what it leaves behind is unreferenced, and orphan clean-up will take it.
func (d *draft) remove(ctx context.Context, locations []string) {
	for _, location := range locations {
		_ = d.target.RemoveFile(ctx, location)
	}
}
