package format

import (
	"encoding/binary"
	"errors"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// Missing stands for a count that the file does not give for every row group.
const Missing = -1

// Column is one leaf's statistics over a whole file, in the leaf's own Iceberg type.
type Column struct {
	Size, Values, Nulls, NaNs int64
	// Min and Max are both nil if there are no bounds.
	Min, Max column.Value
	// Inexact is set if the writer says that it shortened a bound.
	Inexact bool
}

// AllNull reports whether the column provably holds no value.
func (c *Column) AllNull() bool { return c.Nulls != Missing && c.Nulls == c.Values }

// Evidence is what the null count proves.
func (c *Column) Evidence() Evidence {
	switch c.Nulls {
	case Missing:
		return NoEvidence
	case 0:
		return NoNulls
	}
	return SomeNulls
}

// Stats are a file's statistics. Between uses they are kept as the compact bytes of Facts.Stats.
type Stats struct {
	SplitOffsets []int64
	// Columns line up with the schema's leaves.
	Columns []Column
}

// AppendSplitOffsets begins the compact bytes.
func AppendSplitOffsets(dst []byte, offsets []int64) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(offsets)))
	for _, offset := range offsets {
		dst = binary.AppendUvarint(dst, uint64(offset))
	}
	return dst
}

const (
	hasBounds = 1 << iota
	isInexact
)

// AppendTo continues the compact bytes with the next leaf.
func (c *Column) AppendTo(dst []byte) []byte {
	dst = binary.AppendVarint(binary.AppendVarint(dst, c.Size), c.Values)
	dst = binary.AppendVarint(binary.AppendVarint(dst, c.Nulls), c.NaNs)
	if c.Min == nil || c.Max == nil {
		return append(dst, 0)
	}
	flags := byte(hasBounds)
	if c.Inexact {
		flags |= isInexact
	}
	dst = append(dst, flags)
	dst = appendBytes(dst, c.Min)
	return appendBytes(dst, c.Max)
}

// Decode fills s from the compact bytes, which its bounds then point into.
func (s *Stats) Decode(compact []byte) error {
	c := compactReader{buf: compact}
	s.SplitOffsets, s.Columns = s.SplitOffsets[:0], s.Columns[:0]
	for n := c.uvarint(); n > 0 && !c.failed; n-- {
		s.SplitOffsets = append(s.SplitOffsets, int64(c.uvarint()))
	}
	for c.pos < len(compact) {
		col := Column{Size: c.varint(), Values: c.varint(), Nulls: c.varint(), NaNs: c.varint()}
		if flags := c.byte(); flags&hasBounds != 0 {
			col.Min, col.Max, col.Inexact = c.bytes(), c.bytes(), flags&isInexact != 0
		}
		s.Columns = append(s.Columns, col)
	}
	if c.failed {
		return errors.New("the statistics kept for the file are damaged")
	}
	return nil
}
