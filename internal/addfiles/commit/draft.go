package commit

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/manifest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

const (
	filesPerManifest  = 10_000
	targetSizeKey     = "commit.manifest.target-size-bytes"
	defaultTargetSize = 8 << 20
	// ownMark begins the names of our manifests, which lets a merge pass over others' without opening them.
	ownMark = history.OwnMark
	// One of these comes before a manifest's number. The second is for a rewrite that has kept another layout than ours.
	carriableMark, foreignMark = history.CarriableMark, "-r"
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
	// files, rows and bytes are what those name. A copy has another size than its original, and may be one of several.
	files, rows, bytes atomic.Int64
	// vectors counts the deletion vectors among them, and deletedRows the rows that those delete.
	vectors, deletedRows int64
	attempts             int
	// parent is the snapshot that the last attempt built on, or 0.
	parent int64
	// assumed is what the manifests take the table to be.
	assumed assumed

	mu        sync.Mutex
	manifests int
	// own are the manifests of the added files. perAttempt are the files that depend on the parent snapshot.
	own, perAttempt []string
}

// prepareDraft writes the manifests of the added files, unless those of the last attempt are still right.
func (c *Committer) prepareDraft(ctx context.Context, ch *change) error {
	shape := c.plan.Shape
	basis := fmt.Sprint(ch.target.Metadata().TableUUID(), ch.target.MetadataFolder(), shape.FormatVersion, shape.Spec.ToIceberg(), shape.Spec.ID, ch.schema.ID,
		shape.Root.JSON(), shape.Mapping, c.plan.Digest, c.plan.Tag)
	if d := c.draft; d != nil && d.basis == basis {
		d.target = ch.target
		d.remove(ctx, d.perAttempt)
		d.perAttempt = nil
		return nil
	}
	c.discard(ctx)
	encoder, err := manifest.NewEncoder(shape.FormatVersion, ch.schema, shape.Spec)
	if err != nil {
		return err
	}
	d := &draft{
		basis: basis, snapshotID: c.plan.Tag.NewSnapshotID(ch.target.Metadata()), name: ownMark + uuid.NewString()[len(ownMark):],
		target: ch.target, encoder: encoder,
	}
	c.draft = d
	space := c.Space.Scratch()
	defer space.Release()
	additions, err := c.withCopies(ctx, space, ch.target)
	if err != nil {
		return err
	}
	bare, err := c.storedBare(ctx, space, additions)
	if err != nil {
		return err
	}

	// Equal shares keep all cores busy to the end.
	count := (additions.Len() + filesPerManifest - 1) / filesPerManifest
	written := make([][]iceberg.ManifestFile, count)
	pool, running := errgroup.WithContext(ctx)
	pool.SetLimit(cap(encoders))
	for i := range count {
		share := additions.Slice(i*additions.Len()/count, (i+1)*additions.Len()/count)
		pool.Go(finding.Guarded(func() (err error) {
			encoders <- struct{}{}
			defer func() { <-encoders }()
			written[i], err = c.writeAdded(running, share, bare)
			return err
		}))
	}
	err = pool.Wait()
	d.added = slices.Concat(written...)
	if err != nil || c.plan.Vectors.Files == 0 {
		return err
	}
	return c.writeVectors(ctx, additions, bare)
}

func (c *Committer) targetSize() int {
	return max(iceberg.Properties(c.plan.Shape.Properties).GetInt(targetSizeKey, defaultTargetSize), 1)
}

// writeAdded writes one manifest, or several if the table's target size asks for it.
func (c *Committer) writeAdded(ctx context.Context, additions spill.Run[plan.Addition], bare spill.Run[history.File]) (files []iceberg.ManifestFile, err error) {
	var (
		d, targetSize = c.draft, c.targetSize()
		cursor        = additions.Cursor()
		entries       = entryMaker{bare: bare.Lookup()}
	)
	for next := cursor.Next(); next != nil && ctx.Err() == nil; {
		w, taken := d.encoder.NewWriter(d.snapshotID), 0
		for ; next != nil && (taken == 0 || w.Size() < targetSize); next = cursor.Next() {
			if err := entries.add(w, next); err != nil {
				return nil, err
			}
			taken++
			d.bytes.Add(next.Size)
			d.rows.Add(next.Facts.Rows)
		}
		file, err := c.store(ctx, w, carriableMark, &d.own)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
		d.files.Add(int64(taken))
		c.Written(taken)
	}
	return files, cmp.Or(cursor.Err(), ctx.Err())
}

// entryMaker keeps the memory that one file's metrics take for the next.
type entryMaker struct {
	stats   inspect.StatsReader
	metrics entry.Metrics
	bare    *spill.Lookup[history.File]
}

func (m *entryMaker) add(w *manifest.Writer, a *plan.Addition) error {
	stored, err := spell(a.Path, m.bare)
	if err != nil {
		return err
	}
	f := manifest.DataFile{Path: stored, Format: a.Facts.Format, Rows: a.Facts.Rows, Size: a.Size, Partition: a.Tuple}
	if a.Binding != nil {
		stats, err := m.stats.Read(&a.File)
		if err != nil {
			return err
		}
		a.Binding.Measure(&m.metrics, stats)
		f.Metrics, f.SplitOffsets = m.metrics.Columns, stats.SplitOffsets
	}
	return w.Add(&f)
}

// finisher is a new manifest, or a rewritten one.
type finisher interface {
	Finish(path string) manifest.Written
}

// store finishes a manifest and notes its location in ledger.
func (c *Committer) store(ctx context.Context, w finisher, mark string, ledger *[]string) (iceberg.ManifestFile, error) {
	d := c.draft
	d.mu.Lock()
	location := fmt.Sprintf("%s%s%s%d.avro", d.target.MetadataFolder(), d.name, mark, d.manifests)
	d.manifests++
	*ledger = append(*ledger, location)
	d.mu.Unlock()

	written := w.Finish(location)
	if err := d.target.WriteFile(ctx, location, written.Bytes); err != nil {
		return nil, fmt.Errorf("writing the manifest %s: %w", location, err)
	}
	c.Listings.Put(history.ListingName(written.File), written.Listing)
	return written.File, nil
}

// remove does its best: what it leaves behind is unreferenced, and orphan clean-up will take it.
func (d *draft) remove(ctx context.Context, locations []string) {
	for _, location := range locations {
		_ = d.target.RemoveFile(ctx, location)
	}
}
