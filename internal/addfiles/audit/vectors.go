package audit

import (
	"bytes"
	"context"
	"errors"
	"io/fs"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/vector"
)

var otherDeletes = finding.New(FileChanged, "the source deletes other rows of it than the table does")

// checkVectors compares the bytes of each deletion vector that the source gave with the table's.
func (t *tableAudit) checkVectors(ctx context.Context) error {
	reads := tasks{turns: t.fileTurns}
	return reads.wait(spill.Join(t.Diff.Live, t.Files, func(e *diff.Entry, same []inspect.File) error {
		stored := e.Vector
		t.result.TableRows -= stored.Rows
		switch {
		case stored.Path == "" || len(same) == 0 || same[0].Vector.ID() != stored.ID || same[0].Facts.Schema == nil:
			return nil
		case stored.IsRetired:
			t.find(e.Key(), RowsDeleted, "an engine has replaced or removed the deletion vector that the source gave it")
			return nil
		}
		f := same[0]
		return reads.start(ctx, func() error {
			if problem := t.compareVector(ctx, &f, stored); problem != nil {
				t.add(f.Path, problem)
			}
			return ctx.Err()
		})
	}))
}

func (t *tableAudit) compareVector(ctx context.Context, f *inspect.File, stored history.Vector) *finding.Finding {
	want, problem := f.ReadVector(ctx, t.Stores, t.Redactor)
	if problem != nil {
		return finding.New(FileUnreadable, "%s", problem.Cause)
	}
	puffin, err := t.OpenCopy(ctx, stored.Path)
	var got []byte
	if err == nil {
		defer func() { _ = puffin.Close() }()
		got, err = (&store.Ranges{Content: puffin}).Range(min(vector.BlobOffset, puffin.Size()), max(min(int64(len(want.Blob)), puffin.Size()-vector.BlobOffset), 0))
	}
	switch path := location.FromStored(stored.Path); {
	case errors.Is(err, fs.ErrNotExist):
		return finding.New(VectorMismatch, "the table has its deletion vector %s, but storage does not, so queries that reach it fail", path)
	case err != nil:
		return finding.New(FileUnreadable, "its deletion vector %s cannot be read: %s", path, store.Problem(err, t.Redactor).Cause)
	case !bytes.Equal(got, want.Blob):
		return finding.New(VectorMismatch, "its deletion vector %s is not the source's", path)
	}
	t.count(vectors, 1)
	return nil
}
