package history

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// We add a source's deletion vector in one commit with its data file, and replace the two together. The history shows
// them as one entry, so all that follows a source sees a file whose deleted rows are part of its version.

// Vector is the deletion vector that a source gave with a file. The zero Vector is none.
type Vector struct {
	// ID is the source's.
	ID uint64
	// Path is that of our Puffin file, and Rows the number that it deletes. A copy lacks those rows, and has neither.
	Path string
	Rows int64
	// IsRetired is set if an engine has taken it out, as it does when it deletes more rows of that file.
	IsRetired bool
}

func (v *Vector) transcode(c *spill.Coder) {
	id := int64(v.ID)
	c.Int(&id)
	if v.ID = uint64(id); v.ID == 0 {
		*v = Vector{}
		return
	}
	spill.Text(c, &v.Path)
	c.Int(&v.Rows)
	c.Bool(&v.IsRetired)
}

// StoredRows are those that the file's entry in its manifest has.
func (f *File) StoredRows() int64 { return f.Rows + f.Vector.Rows }

// VectorName is the name of a Puffin file of ours. It is the only record of the vector's id, and so a stored format. unique begins with OwnMark.
func VectorName(unique string, id uint64) string { return fmt.Sprintf("%s-v%016x.puffin", unique, id) }

var vectorName = regexp.MustCompile(`^` + OwnMark + `.*-v([\da-f]{16})\.puffin$`)

// VectorID returns 0 unless a delete file is one of ours.
func VectorID(location string) (id uint64) {
	if m := vectorName.FindStringSubmatch(path.Base(location)); m != nil {
		id, _ = strconv.ParseUint(m[1], 16, 64) // The expression allows nothing else.
	}
	return id
}

// ownVector is the entry of a Puffin file of ours, in the order of the data files.
type ownVector struct{ File }

func (v *ownVector) Key() string { return (&File{Path: v.referenced}).Key() }

// withVectors puts our vectors into the entries of their data files.
func (files Files) withVectors(space *spill.Space) (_ Files, err error) {
	vectors, err := spill.Sort(space, func(add func(ownVector) error) error {
		sift := func(isRetired bool) func(*File) error {
			return func(f *File) error {
				if f.referenced == "" || isRetired && f.IsWithdrawn() {
					return nil
				}
				v := ownVector{*f}
				v.Vector = Vector{ID: VectorID(f.Path), Path: f.Path, Rows: f.Rows, IsRetired: isRetired}
				return add(v)
			}
		}
		return cmp.Or(files.Live.Each(sift(false)), files.Retired.Each(sift(true)))
	})
	if err == nil {
		files.Live, err = paired(space, files.Live, vectors)
	}
	if err == nil {
		files.Retired, err = paired(space, files.Retired, vectors)
	}
	return files, err
}

func paired(space *spill.Space, entries spill.Run[File], vectors spill.Run[ownVector]) (spill.Run[File], error) {
	return spill.Write(space, func(add func(File) error) error {
		return spill.Join(entries, vectors, func(stored *File, about []ownVector) error {
			if stored.referenced != "" {
				return nil
			}
			f := *stored
			for _, v := range about {
				// A DELETED entry does not say who added its file.
				cameTogether := v.AddedBy == f.AddedBy || v.AddedBy == 0 || f.AddedBy == 0
				if cameTogether && !f.IsWithdrawn() && (f.Vector.ID == 0 || v.AddedBy == f.AddedBy) {
					f.Vector = v.Vector
				}
			}
			f.Rows -= f.Vector.Rows
			return add(f)
		})
	})
}
