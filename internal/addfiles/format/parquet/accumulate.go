package parquet

import (
	"slices"

	spec "github.com/parquet-go/parquet-go/format"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// chunk is one column of one row group. A negative count is missing.
type chunk struct {
	physical, values, size       int64
	dataOffset, dictionaryOffset int64
	nulls, nans                  int64
	modern, legacy               span
	inexact                      bool
}

// span is a minimum and a maximum as Parquet stores them.
type span struct {
	min, max []byte
	// broken is set once a row group that holds values has no usable statistics.
	broken bool
}

func (s *span) widen(by span, leaf *storedLeaf) {
	if s.broken {
		return
	}
	if !leaf.wellFormed(by.min) || !leaf.wellFormed(by.max) || leaf.encoding.compare(by.min, by.max) > 0 {
		*s = span{broken: true}
		return
	}
	if s.min == nil || leaf.encoding.compare(by.min, s.min) < 0 {
		s.min = by.min
	}
	if s.max == nil || leaf.encoding.compare(by.max, s.max) > 0 {
		s.max = by.max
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
	chunk                         chunk
	size, values, nulls, nans     int64
	modern, legacy                span
	noValues, noNulls, noNaNCount bool
	inexact                       bool
	order                         columnOrder
}

// fold adds the current chunk, of a row group with rows. It reports whether the chunk is of the leaf's type.
func (a *accumulator) fold(leaf *storedLeaf, rows int64) bool {
	c := &a.chunk
	a.size += c.size
	if leaf.Repeated {
		return c.physical == int64(leaf.physical)
	}
	// Outside lists there is one value a row, so another figure discredits the counts.
	hasNulls := c.values == rows && c.nulls >= 0 && c.nulls <= rows && (c.nulls == 0 || !leaf.alwaysPresent)
	a.noValues = a.noValues || c.values != rows
	a.noNulls = a.noNulls || !hasNulls
	a.noNaNCount = a.noNaNCount || c.nans < 0 || c.nans > rows
	a.values += rows
	a.nulls += max(c.nulls, 0)
	a.nans += max(c.nans, 0)
	if !hasNulls || c.nulls < rows {
		a.modern.widen(c.modern, leaf)
		if leaf.encoding.signed() {
			a.legacy.widen(c.legacy, leaf)
		}
		a.inexact = a.inexact || c.inexact
	}
	return c.physical == int64(leaf.physical)
}

func (a *accumulator) bounds(leaf *storedLeaf, faults engines.WriterFaults) span {
	signed := leaf.encoding.signed()
	switch {
	case faults.Has(engines.WrongByteBounds) && (leaf.physical == spec.ByteArray || leaf.physical == spec.FixedLenByteArray):
	case faults.Has(engines.WrongDecimalBounds) && leaf.encoding == decimalBytes:
	case a.modern.min != nil && (a.order == knownOrder || a.order == undeclaredOrder && signed):
		return a.modern
	case signed:
		return a.legacy
	}
	return span{}
}

// summary gives the column's statistics over the whole file. Its bounds may point into scratch.
func (a *accumulator) summary(leaf *storedLeaf, faults engines.WriterFaults, scratch *[2][8]byte) format.Column {
	c := format.Column{Size: a.size, Values: format.Missing, Nulls: format.Missing, NaNs: format.Missing, Inexact: a.inexact}
	if leaf.Repeated {
		return c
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
	if s := a.bounds(leaf, faults); s.min != nil {
		c.Min = leaf.encoding.convert(scratch[0][:0], s.min)
		c.Max = leaf.encoding.convert(scratch[1][:0], s.max)
	}
	return c
}

// summarise encodes the statistics of the whole file, and gives its null evidence.
func (p *parse) summarise(faults engines.WriterFaults) ([]byte, format.Nulls) {
	p.stats = format.AppendSplitOffsets(p.stats[:0], p.splitOffsets())
	p.evidence = p.evidence[:0]
	var scratch [2][8]byte
	for i := range p.columns {
		c := p.columns[i].summary(&p.schema.stored[i], faults, &scratch)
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
