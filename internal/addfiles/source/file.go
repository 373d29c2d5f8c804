package source

import (
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/vector"
)

// File is a source's record of one file. It never changes once it is made.
type File struct {
	// Path is the absolute location.
	Path string
	Version
	Partition Partition
	// Target is the file's own path, if Path leads to it through a symbolic link.
	Target string
	// Archived is set if the file must be restored before it can be read.
	Archived bool
	// Vector has the rows that the source has deleted from it, or is nil.
	Vector *vector.Ref
	// Problem is set if the file is named, but could not be examined. Its version is then unknown.
	Problem *finding.Finding
}

// Key implements spill.Record.
func (f *File) Key() string { return f.Path }

// Transcode implements spill.Record.
func (f *File) Transcode(c *spill.Coder) {
	spill.Text(c, &f.Path)
	c.Int(&f.Size)
	c.Int(&f.ModTime)
	spill.Text(c, &f.ETag)
	spill.Text(c, &f.Revision)
	c.Bool(&f.Archived)
	spill.Text(c, &f.Partition)
	spill.Text(c, &f.Target)
	finding.Transcode(c, &f.Problem)
	hasVector := f.Vector != nil
	c.Bool(&hasVector)
	var ref vector.Ref
	if !hasVector {
		f.Vector = nil
		return
	} else if f.Vector != nil {
		ref = *f.Vector
	}
	c.Int(&ref.Rows)
	spill.Text(c, &ref.Inline)
	spill.Text(c, &ref.Path)
	c.Int(&ref.Offset)
	c.Int(&ref.Size)
	if f.Vector == nil || *f.Vector != ref {
		f.Vector = new(ref)
	}
}

// Hash changes when the file's content does, or the rows that are deleted from it.
func (f *File) Hash() uint64 { return f.Version.Hash() ^ f.Vector.ID() }

// Version tells one content of a path from another.
type Version struct {
	Size int64
	// ModTime is in Unix nanoseconds.
	ModTime int64
	// ETag is set where the store has such a thing.
	ETag string
	// Revision tells each write from the next on GCS and Azure, so that a read is of the file that was listed. It is no part of Hash.
	Revision string
}

// UnknownVersion is that of a file which was not examined.
var UnknownVersion = Version{Size: -1}

// IsKnown reports whether the file was examined.
func (v Version) IsKnown() bool { return v.Size >= 0 }

// Hash changes when the file's content does. Saved plans and snapshot summaries depend on its value.
func (v Version) Hash() uint64 {
	if v.ETag != "" {
		return xxh3.HashStringSeed(v.ETag, uint64(v.Size))
	}
	return xxh3.HashSeed(binary.LittleEndian.AppendUint64(make([]byte, 0, 8), uint64(v.ModTime)), uint64(v.Size))
}

// Partition is the partition values that a source gives a file, as text and in order. It compares with ==.
type Partition string

// NewPartition packs values.
func NewPartition(values []location.HiveFolder) Partition {
	var packed []byte
	for _, v := range values {
		for _, part := range [...]string{v.Key, v.Value, strconv.FormatBool(v.Null)} {
			packed = append(append(strconv.AppendInt(packed, int64(len(part)), 10), ':'), part...)
		}
	}
	return Partition(packed)
}

// Values unpacks them.
func (p Partition) Values() (values []location.HiveFolder) {
	rest := string(p)
	next := func() string {
		digits, after, _ := strings.Cut(rest, ":")
		length, _ := strconv.Atoi(digits) // NewPartition wrote it.
		rest = after[length:]
		return after[:length]
	}
	for rest != "" {
		values = append(values, location.HiveFolder{Key: next(), Value: next(), Null: next() == "true"})
	}
	return values
}
