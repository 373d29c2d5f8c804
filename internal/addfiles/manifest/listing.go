package manifest

import (
	"bytes"
	"encoding/binary"
	"iter"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/avrofile"
)

// ListingVersion changes whenever a Listing's bytes do.
const ListingVersion = 4

// Listing is the little that the known-files check needs of a manifest, in a form that can be stored.
type Listing []byte

// Header is the table's schema and the fields of its partition spec, as JSON, that a manifest was written for.
type Header struct{ Schema, Spec string }

const schemaKey, specKey = "schema", "partition-spec"

// newLister begins a listing with the manifest's header.
func newLister(schema, spec []byte) lister {
	return lister{listing: avrofile.AppendBytes(avrofile.AppendBytes(nil, schema), spec)}
}

// Header returns what the listing begins with.
func (l Listing) Header() Header {
	d := decoder{buf: l}
	return Header{Schema: string(d.bytes()), Spec: string(d.bytes())}
}

// Listed is one entry of a listing.
type Listed struct {
	// Path points into the listing.
	Path       []byte
	Size, Rows int64
	Deleted    bool
	// SnapshotID is that of the snapshot that added or deleted the file, or 0 if the entry inherits its manifest's.
	SnapshotID int64
	// Partition is the key that AppendPartitionKey gives for the file's tuple. It points into the listing.
	Partition []byte
	// Referenced is the data file of a deletion vector, or of another delete file that names one. It points into the listing.
	Referenced []byte
}

// List reads a manifest of any writer and format version.
func List(encoded []byte) (Listing, error) {
	container, err := open(encoded)
	if err != nil {
		return nil, err
	}
	l := newLister(container.Metadata[schemaKey], container.Metadata[specKey])
	err = walk(container, false, func(e *scanned) error {
		l.add(e.listed())
		return nil
	})
	return l.listing, err
}

func (e *scanned) listed() Listed {
	return Listed{
		Path: e.path, Size: e.size.value, Rows: e.rows.value, Deleted: e.status == statusDeleted,
		SnapshotID: e.snapshot.value, Partition: e.partition, Referenced: e.referenced,
	}
}

// An entry begins with these flags. Most have the snapshot and the partition of the one before, and leave them out.
const (
	listedDeleted = 1 << iota
	listedSnapshot
	listedPartition
	listedReferenced
)

// lister builds a listing.
type lister struct {
	listing    Listing
	snapshotID int64
	partition  []byte
}

// add keeps nothing of e.
func (l *lister) add(e Listed) {
	var flags byte
	if e.Deleted {
		flags = listedDeleted
	}
	start := len(l.listing)
	b := avrofile.AppendBytes(append(l.listing, 0), e.Path)
	b = binary.AppendVarint(binary.AppendVarint(b, e.Size), e.Rows)
	if e.SnapshotID != l.snapshotID {
		flags |= listedSnapshot
		l.snapshotID = e.SnapshotID
		b = binary.AppendVarint(b, e.SnapshotID)
	}
	if !bytes.Equal(e.Partition, l.partition) {
		flags |= listedPartition
		l.partition = append(l.partition[:0], e.Partition...)
		b = avrofile.AppendBytes(b, e.Partition)
	}
	if e.Referenced != nil {
		flags |= listedReferenced
		b = avrofile.AppendBytes(b, e.Referenced)
	}
	b[start] = flags
	l.listing = b
}

// All yields the entries.
func (l Listing) All() iter.Seq[Listed] {
	return func(yield func(Listed) bool) {
		var e Listed
		d := decoder{buf: l}
		_, _ = d.bytes(), d.bytes() // The header.
		for d.pos < len(l) {
			flags := l[d.pos]
			d.pos++
			e.Path, e.Size, e.Rows, e.Deleted = d.bytes(), d.long(), d.long(), flags&listedDeleted != 0
			if flags&listedSnapshot != 0 {
				e.SnapshotID = d.long()
			}
			if flags&listedPartition != 0 {
				e.Partition = d.bytes()
			}
			if e.Referenced = nil; flags&listedReferenced != 0 {
				e.Referenced = d.bytes()
			}
			if !yield(e) {
				return
			}
		}
	}
}
