package parquet

import (
	"slices"

	spec "github.com/parquet-go/parquet-go/format"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// span is a minimum and a maximum as Parquet stores them.
type span struct {
	min, max []byte
	// broken is set once a row group that holds values has no usable statistics.
	broken bool
}

func (s *span) widen(low, high []byte, leaf *storedLeaf) {
	if s.broken {
		return
	}
	if !leaf.wellFormed(low) || !leaf.wellFormed(high) || leaf.encoding.compare(low, high) > 0 {
		*s = span{broken: true}
		return
	}
	if s.min == nil || leaf.encoding.compare(low, s.min) < 0 {
		s.min = low
	}
	if s.max == nil || leaf.encoding.compare(high, s.max) > 0 {
		s.max = high
	}
}

type columnOrder uint8

const (
	undeclaredOrder columnOrder = iota
	knownOrder
	unknownOrder
)

// accumulator sums one column over the row groups. It keeps both generations
// of statistics, because what decides between them comes last in a footer.
type accumulator struct {
	size, values, nulls, nans     int64
	modern, legacy                span
	noValues, noNulls, noNaNCount bool
	inexact                       bool
	order                         columnOrder
}

// fold adds a chunk of a row group with rows. It reports whether the chunk is of the leaf's type.
func (a *accumulator) fold(c *chunk, leaf *storedLeaf, rows int64) bool {
	values, nulls, nans := c.numbers[valueCount], c.numbers[nullCount], c.numbers[nanCount]
	a.size += c.numbers[storedSize]
	if leaf.Repeated {
		return c.physical == int64(leaf.physical)
	}
	// Outside lists there is one value a row, so another figure discredits the counts.
	hasNulls := values == rows && nulls >= 0 && nulls <= rows && (nulls == 0 || !leaf.alwaysPresent)
	a.noValues = a.noValues || values != rows
	a.noNulls = a.noNulls || !hasNulls
	a.noNaNCount = a.noNaNCount || nans < 0 || nans > rows
	a.values += rows
	a.nulls += max(nulls, 0)
	a.nans += max(nans, 0)
	if !hasNulls || nulls < rows {
		a.modern.widen(c.bounds[modernMin], c.bounds[modernMax], leaf)
		if leaf.encoding.signed() {
			a.legacy.widen(c.bounds[legacyMin], c.bounds[legacyMax], leaf)
		}
		a.inexact = a.inexact || c.inexact
	}
	return c.physical == int64(leaf.physical)
}

func (a *accumulator) bounds(leaf *storedLeaf, faults engines.WriterFaults) *span {
	signed := leaf.encoding.signed()
	switch {
	case faults.Has(engines.WrongByteBounds) && (leaf.physical == spec.ByteArray || leaf.physical == spec.FixedLenByteArray):
	case faults.Has(engines.WrongDecimalBounds) && leaf.encoding == decimalBytes:
	case a.modern.min != nil && (a.order == knownOrder || a.order == undeclaredOrder && signed):
		return &a.modern
	case signed:
		return &a.legacy
	}
	return nil
}

// summary sets c to the column's statistics over the whole file. Its bounds may point into scratch.
func (a *accumulator) summary(c *format.Column, leaf *storedLeaf, faults engines.WriterFaults, scratch *[2][8]byte) {
	c.Size, c.Values, c.Nulls, c.NaNs = a.size, format.Missing, format.Missing, format.Missing
	c.Min, c.Max, c.Inexact = nil, nil, a.inexact
	if leaf.Repeated {
		return
	}
	if !a.noValues {
		c.Values = a.values
	}
	miscounted := faults.Has(engines.WrongNullCounts) && leaf.physical == spec.ByteArray && !leaf.alwaysPresent
	if !a.noNulls && !miscounted {
		c.Nulls = a.nulls
	}
	if !a.noNaNCount && leaf.encoding.floating() {
		c.NaNs = a.nans
	}
	if s := a.bounds(leaf, faults); s != nil && s.min != nil {
		c.Min = leaf.encoding.convert(scratch[0][:0], s.min)
		c.Max = leaf.encoding.convert(scratch[1][:0], s.max)
	}
}

// summarise encodes the statistics of the whole file, and gives its null evidence.
func (p *parse) summarise(faults engines.WriterFaults) ([]byte, format.Nulls) {
	p.stats = format.AppendSplitOffsets(p.stats[:0], p.splitOffsets())
	p.evidence = p.evidence[:0]
	var (
		c       format.Column
		scratch [2][8]byte
	)
	for i := range p.columns {
		p.columns[i].summary(&c, &p.schema.stored[i], faults, &scratch)
		p.stats = c.AppendTo(p.stats)
		p.evidence = append(p.evidence, byte(c.Evidence()))
	}
	if string(p.evidence) != string(p.lastNulls) {
		p.lastNulls = format.Nulls(p.evidence)
	}
	return p.stats, p.lastNulls
}

// splitOffsets are where the row groups begin, or nil if the footer's figures cannot be that.
func (p *parse) splitOffsets() []int64 {
	slices.Sort(p.offsets)
	distinct := slices.Compact(p.offsets)
	if len(distinct) != len(p.offsets) || distinct[0] < int64(len(Magic)) || distinct[len(distinct)-1] >= p.dataEnd {
		return nil
	}
	return distinct
}
