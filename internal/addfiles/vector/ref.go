package vector

import (
	"encoding/binary"
	"path"

	"github.com/zeebo/xxh3"
)

// Ref is where a source keeps the positions of the rows that it has deleted from one file. A nil Ref deletes none.
type Ref struct {
	// Rows is their number.
	Rows int64
	// Inline is the bitmap, from its magic number on, unless it lies in a file.
	Inline string
	// Path is that file's absolute location. At Offset it has four bytes of length, Size bytes of bitmap, and four of checksum.
	Path         string
	Offset, Size int64
}

// ID tells one vector of a file from another, and is 0 only for none. Tables store it, so it must never change. It outlasts a move of the lake.
func (r *Ref) ID() uint64 {
	if r == nil {
		return 0
	}
	figures := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(r.Offset)), uint64(r.Rows))
	return max(xxh3.HashStringSeed(r.Inline+path.Base(r.Path), xxh3.Hash(figures)), 1)
}

// Count is the number of deleted rows.
func (r *Ref) Count() int64 {
	if r == nil {
		return 0
	}
	return r.Rows
}
