package manifest

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"iter"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/avrofile"
)

// ListingVersion changes whenever a Listing's bytes do.
const ListingVersion = 1

// Listing is the little that the known-files check needs of a manifest, in a form that can be stored.
type Listing []byte

// Listed is one entry of a listing.
type Listed struct {
	// Path points into the listing.
	Path       []byte
	Size, Rows int64
	Deleted    bool
}

// List reads a manifest of any writer and format version.
func List(encoded []byte) (Listing, error) {
	container, err := avrofile.NewReader(bufio.NewReader(bytes.NewReader(encoded)))
	if err != nil {
		return nil, err
	}
	var l Listing
	err = scan(container, func(e *scanned) {
		l = appendListed(l, e.path, e.size.value, e.rows.value, e.status == statusDeleted)
	})
	return l, err
}

func appendListed[T string | []byte](l Listing, path T, size, rows int64, deleted bool) Listing {
	l = avrofile.AppendBytes(l, path)
	l = binary.AppendVarint(l, size)
	l = binary.AppendVarint(l, rows)
	if deleted {
		return append(l, present)
	}
	return append(l, null)
}

// All yields the entries.
func (l Listing) All() iter.Seq[Listed] {
	return func(yield func(Listed) bool) {
		for d := (decoder{buf: l}); d.pos < len(l); {
			if !yield(Listed{Path: d.bytes(), Size: d.long(), Rows: d.long(), Deleted: d.long() != 0}) {
				return
			}
		}
	}
}
