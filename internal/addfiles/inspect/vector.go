package inspect

import (
	"context"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/vector"
)

// Rows are those of the file that its source has not deleted.
func (f *File) Rows() int64 { return f.Facts.Rows - f.Vector.Count() }

// ReadVector fetches the deletion vector of a file whose facts are known, or says what is wrong with it.
func (f *File) ReadVector(ctx context.Context, stores store.Opener, redactor finding.Redactor) (*vector.Vector, *finding.Finding) {
	var blob []byte
	name := "its deletion vector"
	if f.Vector.Path != "" {
		var problem *finding.Finding
		name += " in " + f.Vector.Path
		if blob, problem = fetch(ctx, stores, f.Vector, redactor); problem != nil {
			return nil, finding.New(problem.Code, "%s cannot be read: %s", name, problem.Cause)
		}
	}
	v, err := f.Vector.Decode(blob, f.Facts.Rows)
	if err != nil {
		return nil, format.Corrupt("%s is damaged: %v", name, err)
	}
	return v, nil
}

func fetch(ctx context.Context, stores store.Opener, ref *vector.Ref, redactor finding.Redactor) ([]byte, *finding.Finding) {
	var object store.Object
	lake, err := stores.For(ctx, ref.Path)
	if err == nil {
		object, err = lake.Stat(ctx, ref.Path)
	}
	if err != nil {
		return nil, store.Problem(err, redactor)
	}
	offset, length, err := ref.Span(object.Size)
	if err != nil {
		return nil, format.Corrupt("%v", err)
	}
	blob := make([]byte, length)
	if err := lake.Read(ctx, object, offset, blob); err != nil {
		return nil, store.Problem(err, redactor)
	}
	return blob, nil
}
