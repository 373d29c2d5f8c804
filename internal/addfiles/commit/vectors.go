package commit

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/manifest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/vector"
)

// vectorWriters bounds one table's vectors in flight.
const vectorWriters = 16

// writeVectors gives each added file's deletion vector a Puffin file, and writes the delete manifests that name those.
// One file each lets its name say which vector it is, and spares readers that fetch a whole Puffin file all the others.
func (c *Committer) writeVectors(ctx context.Context, additions spill.Run[plan.Addition], bare spill.Run[history.File]) error {
	var batch []plan.Addition
	spellings := bare.Lookup()
	err := additions.Each(func(a *plan.Addition) error {
		if a.Vector == nil {
			return nil
		}
		if batch = append(batch, *a); len(batch) < filesPerManifest {
			return nil
		}
		defer func() { batch = batch[:0] }()
		return c.writeVectorManifest(ctx, batch, spellings)
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return c.writeVectorManifest(ctx, batch, spellings)
}

func (c *Committer) writeVectorManifest(ctx context.Context, batch []plan.Addition, bare *spill.Lookup[history.File]) error {
	d, entries := c.draft, make([]manifest.DataFile, len(batch))
	pool, running := errgroup.WithContext(ctx)
	pool.SetLimit(vectorWriters)
	for i := 0; i < len(batch) && running.Err() == nil; i++ {
		a, e := &batch[i], &entries[i]
		dataFile, err := spell(a.Path, bare)
		if err != nil {
			return errors.Join(err, pool.Wait())
		}
		d.vectors, d.deletedRows = d.vectors+1, d.deletedRows+a.Vector.Rows
		*e = manifest.DataFile{
			Path: d.target.MetadataFolder() + history.VectorName(fmt.Sprint(d.name, "-", d.vectors), a.Vector.ID()),
			Rows: a.Vector.Rows, Partition: a.Tuple, Vector: &manifest.Vector{DataFile: dataFile, Offset: vector.BlobOffset},
		}
		d.own = append(d.own, e.Path)
		pool.Go(finding.Guarded(func() error { return c.writeVector(running, a, e) }))
	}
	if err := cmp.Or(pool.Wait(), ctx.Err()); err != nil {
		return err
	}
	w := d.encoder.ForVectors().NewWriter(d.snapshotID)
	for i := range entries {
		if err := w.Add(&entries[i]); err != nil {
			return err
		}
		d.bytes.Add(entries[i].Vector.Length)
	}
	file, err := c.store(ctx, w, carriableMark, &d.own)
	if err == nil {
		d.added = append(d.added, file)
	}
	return err
}

// writeVector completes the entry with the sizes.
func (c *Committer) writeVector(ctx context.Context, a *plan.Addition, e *manifest.DataFile) error {
	v, problem := a.ReadVector(ctx, c.Lake, c.Redactor)
	if problem != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("%s: %s", a.Path, problem.Cause))
	}
	puffin, err := v.Puffin(e.Vector.DataFile)
	if err == nil {
		err = c.draft.target.WriteFile(ctx, e.Path, puffin)
	}
	if err != nil {
		return fmt.Errorf("writing the deletion vector %s: %w", e.Path, err)
	}
	e.Size, e.Vector.Length = int64(len(puffin)), int64(len(v.Blob))
	return nil
}
