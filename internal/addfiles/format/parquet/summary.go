package parquet

import (
	"bytes"
	"math"
	"slices"

	spec "github.com/parquet-go/parquet-go/format"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// summarise gives the facts the statistics of the whole file, its null evidence and its flaws.
func (p *parse) summarise(facts *format.Facts, writer engines.Writer) {
	p.stats = format.AppendSplitOffsets(p.stats[:0], p.splitOffsets())
	p.evidence, p.flaws.now = p.evidence[:0], p.flaws.now[:0]
	notes := p.note.of(p.arrowNote, p.schema)
	var s summary
	for i := range p.columns {
		a, leaf, noted := &p.columns[i], &p.schema.stored[i], format.Flaws(0)
		if notes != nil {
			noted = notes[i]
		}
		var effects engines.Effects
		if len(writer) > 0 {
			effects = writer.On(a.allTraits(leaf, notes == nil || noted.Has(format.NotedDictionary)))
		}
		s.set(a, leaf, effects)
		s.Flaws |= noted
		p.stats = s.AppendTo(p.stats)
		p.evidence, p.flaws.now = append(p.evidence, byte(s.Evidence())), append(p.flaws.now, s.Flaws)
		facts.Flaws |= s.Flaws
	}
	if string(p.evidence) != string(p.lastNulls) {
		p.lastNulls = format.Nulls(p.evidence)
	}
	facts.Stats, facts.Nulls = p.stats, p.lastNulls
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

// summary is one column's statistics over the whole file, with the memory that they point into.
type summary struct {
	format.Column
	claim   format.Claim
	scratch [2][8]byte
}

func (s *summary) set(a *accumulator, leaf *storedLeaf, effects engines.Effects) {
	s.Size, s.Values, s.Nulls, s.NaNs = a.size, format.Missing, format.Missing, format.Missing
	s.Min, s.Max, s.Inexact, s.Flaws, s.Claim = nil, nil, a.inexact, 0, nil
	if bounds := a.bounds(leaf, effects); bounds != nil && bounds.min != nil {
		s.Min, s.Max = leaf.encoding.convert(s.scratch[0][:0], bounds.min), leaf.encoding.convert(s.scratch[1][:0], bounds.max)
		if s.Min == nil || s.Max == nil {
			s.Min, s.Max = nil, nil
		}
	}
	if !leaf.Repeated {
		s.setCounts(a, leaf, effects)
		if a.found != 0 || effects != 0 || leaf.limits != nil {
			s.doubt(a, leaf, effects)
		}
	}
	switch {
	case !effects.Has(engines.JulianCalendar) || s.AllNull():
	case s.Min == nil:
		s.Flaws |= format.MayBeJulian
	default:
		s.Flaws |= format.JulianFrom(leaf.Path.Field().Type, s.Min)
	}
	if leaf.Repeated {
		s.Min, s.Max = nil, nil
	}
	s.Flaws |= s.Approximation(leaf.Path.Field().Type)
}

// bounds chooses between the two generations of statistics.
func (a *accumulator) bounds(leaf *storedLeaf, effects engines.Effects) *span {
	signed := leaf.encoding.signed()
	switch {
	case a.modern.min != nil && (a.order == knownOrder || a.order == undeclaredOrder && (signed || effects.Has(engines.OrdersByType|engines.BadBounds))):
		// Bad bounds are set aside later, and engines read them whether or not an order is declared.
		return &a.modern
	case signed:
		return &a.legacy
	}
	return nil
}

func (s *summary) setCounts(a *accumulator, leaf *storedLeaf, effects engines.Effects) {
	if !a.noValues {
		s.Values = a.values
	}
	if !a.noNulls || leaf.alwaysPresent || effects.Has(engines.OmitsZeroNulls) && !a.noStatistics {
		s.Nulls = a.nulls
	}
	switch {
	case !leaf.encoding.floating():
	case !a.noNaNCount:
		s.NaNs = a.nans
	case effects.Has(engines.BoundsRuleOutNaN) && s.Min != nil && a.nans == 0:
		s.NaNs = 0
	}
}

// doubt takes away what the column's contradictions and its writer's faults discredit.
func (s *summary) doubt(a *accumulator, leaf *storedLeaf, effects engines.Effects) {
	found := a.found
	if leaf.limits != nil && s.Min != nil && leaf.exceeds(s.Min, s.Max) {
		found |= beyondType
	}
	if effects.Has(engines.WideBounds | engines.CategoryBounds) {
		found = s.loosen(found, effects)
	}
	dropsNulls := found != 0 || effects.Has(engines.InflatedNulls)
	dropsBounds := found != 0 || s.Min != nil && effects.Has(engines.BadBounds|engines.IgnoredBounds)
	s.Flaws |= found.flaws()
	if effects.Has(engines.MissedNulls) && !leaf.alwaysPresent && s.Nulls != format.Missing && !s.AllNull() {
		dropsNulls, s.Flaws = true, s.Flaws|format.SuspectNullCount
	}
	if effects.Has(engines.BadBounds) && a.bounded && !s.Flaws.Has(format.WrongBounds) {
		s.Flaws |= format.SuspectBounds
	}
	if found&boundsOfNulls != 0 && effects.Has(engines.InflatedNulls) && !effects.Has(engines.CategoryBounds) {
		s.Flaws = s.Flaws&^format.SuspectNullCount | format.WrongNullCount
	}
	if !dropsNulls && !dropsBounds {
		return
	}
	s.claim = format.Claim{Nulls: s.Nulls, Min: s.Min, Max: s.Max}
	s.Claim, s.Flaws = &s.claim, s.Flaws|format.SetAside
	if found&impossibleCount != 0 {
		s.claim.Nulls = format.Missing
	}
	if dropsBounds {
		s.Min, s.Max, s.NaNs = nil, nil, format.Missing
	}
	if dropsNulls {
		s.Nulls = format.Missing
	}
	if leaf.alwaysPresent {
		s.Nulls = 0
	}
}

// loosen marks bounds that may lie beyond the values. Beside nothing but nulls, those are no contradiction.
func (s *summary) loosen(found contradictions, effects engines.Effects) contradictions {
	if !effects.Has(engines.InflatedNulls) {
		found &^= boundsOfNulls
		if s.AllNull() {
			s.Min, s.Max = nil, nil
		}
	}
	if !bytes.Equal(s.Min, s.Max) {
		if effects.Has(engines.CategoryBounds) {
			s.Flaws |= format.LooseBounds
		} else if !s.Inexact {
			s.Flaws |= format.MayBeWide
		}
		s.Inexact = true
	}
	return found
}

func (leaf *storedLeaf) traitsOfType() (t engines.Traits) {
	kind := leaf.Path.Field().Type.Kind
	for _, trait := range [...]struct {
		is    engines.Traits
		holds bool
	}{
		{engines.InBytes, leaf.physical == spec.ByteArray || leaf.physical == spec.FixedLenByteArray},
		{engines.DecimalInBytes, leaf.encoding == decimalBytes},
		{engines.TextOrBinary, kind == column.String || kind == column.Binary},
		{engines.Boolean, kind == column.Boolean},
		{engines.Floating, leaf.encoding.floating()},
		{engines.Unsigned32, leaf.Unsigned32},
		{engines.Calendar, kind == column.Date || kind == column.TimestampTz},
		{engines.Date, kind == column.Date},
		{engines.InInt96, leaf.physical == spec.Int96},
		{engines.NotInInt96, leaf.physical != spec.Int96},
	} {
		if trait.holds {
			t |= trait.is
		}
	}
	return t
}

// longBound is what is left of 64 bytes when they are cut at the start of a character.
const longBound = 61

// allTraits takes whether the Arrow schema calls the column a dictionary, or is not there to say otherwise.
func (a *accumulator) allTraits(leaf *storedLeaf, mayBeDictionary bool) engines.Traits {
	t, low, high := leaf.traits|a.traits, a.modern.min, a.modern.max
	if a.nulls > 0 {
		t |= engines.WithNulls
	}
	switch {
	case t&engines.TextOrBinary != 0:
		if mayBeDictionary && t&engines.DictionaryEncoded != 0 {
			t |= engines.FromDictionary
		}
		if max(len(low), len(high)) >= longBound {
			t |= engines.LongBound
		}
	case t&engines.Floating != 0 && low != nil:
		largest := math.MaxFloat64
		if leaf.physical == spec.Float {
			largest = math.MaxFloat32
		}
		if column.Value(low).Real() == largest || column.Value(high).Real() == -largest {
			t |= engines.LargestFinite
		}
	}
	return t
}

// flawCache has the flaws of each leaf of this file, and what those of the last flawed one came to.
type flawCache struct {
	now, last []format.Flaws
	schema    *schema
	quirks    engines.Quirks
}

func (p *parse) flawQuirks(all format.Flaws) engines.Quirks {
	if all == 0 {
		return ""
	}
	if c := &p.flaws; c.schema != p.schema || !slices.Equal(c.now, c.last) {
		c.schema, c.last = p.schema, append(c.last[:0], c.now...)
		c.quirks = p.schema.Quirks(func(leaf int) format.Flaws { return c.now[leaf] })
	}
	return p.flaws.quirks
}
