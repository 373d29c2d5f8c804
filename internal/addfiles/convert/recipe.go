package convert

import (
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// recipeVersion changes whenever one recipe would give other values, so that no earlier copy is taken for a later one.
const recipeVersion = 1

// Recipe is the conversion of the files that have one schema and the same faults. It never changes.
type Recipe struct {
	// Schema is the copy's, as a view of the original's.
	Schema *format.Schema
	steps  []step
	key    string
	// deletes is nil if the copy has all rows.
	deletes func(position int64) bool
}

// Without returns a recipe for one file, whose Write leaves out the rows at some positions.
func (r *Recipe) Without(deletes func(position int64) bool) *Recipe {
	without := *r
	without.deletes = deletes
	return &without
}

// step is what becomes of one leaf.
type step struct {
	leaf int
	from *format.Leaf
	to   column.Type
	// truncates is set if digits below a microsecond may go, and rebases if days were counted in the Julian calendar.
	truncates, rebases bool
	// keyLevels are the definition levels that stand for a null key of a map. The copy has no such levels.
	keyLevels []int16
	// levels is the copy's highest definition level.
	levels int16
}

// NewRecipe takes a view that format.Schema.Copied made, and the quirks of the original.
// A column loses its nanoseconds only if the view fixes its type to one in microseconds.
func NewRecipe(copied *format.Schema, quirks engines.Quirks) *Recipe {
	r, original := &Recipe{Schema: copied}, copied.Stored()
	key := fmt.Append(nil, recipeVersion)
	for i, leaf := range copied.Leaves {
		if leaf.Unused {
			continue
		}
		from, f := &original.Leaves[i], leaf.Path.Field()
		s, name := step{leaf: i, from: from, to: f.Type}, from.Path.String()
		_, isFixed := copied.FixedType(f)
		s.truncates = isFixed && s.to.Is(column.Time, column.Timestamp, column.TimestampTz)
		s.rebases = quirks.Has(engines.Julian, name) || quirks.Has(engines.SuspectJulian, name)
		s.countLevels(original)
		r.steps = append(r.steps, s)
		key = fmt.Append(key, ";", i, s.to, s.rebases, s.truncates && s.hasNanos())
	}
	r.key = string(key)
	return r
}

func (s *step) countLevels(original *format.Schema) {
	stored := int16(0)
	for _, f := range s.from.Path {
		if !f.Required {
			stored++
		}
		if f.Type.Is(column.List, column.Map) {
			stored++
		}
		hasOptionalKeys := slices.ContainsFunc(original.Traits, func(t format.Trait) bool { return t.Kind == engines.OptionalMapKeys && t.Path.Field() == f })
		if hasOptionalKeys && slices.Contains(s.from.Path, f.Children[0]) {
			s.keyLevels = append(s.keyLevels, stored)
			stored++
		}
	}
	s.levels = stored - int16(len(s.keyLevels))
}

func (s *step) source() column.Type { return s.from.Path.Field().Type }

func (s *step) hasNanos() bool {
	return s.from.Int96 || s.from.Storage == format.NanosOfDay || s.source().Is(column.TimestampNs, column.TimestampTzNs)
}

// mayLose reports whether only the values can tell that all of them survive. A timestamp in milliseconds can overflow too.
func (s *step) mayLose(hasBounds bool) bool {
	from := s.source()
	switch {
	case s.keyLevels != nil:
		return true
	case from.Kind == column.Unknown:
		return false
	case s.rebases, s.from.Int96, s.from.Storage == format.NanosOfDay, s.from.Storage == format.InMillis && from.Kind != column.Time && !hasBounds:
		return true
	case from == s.to, from.PromotesTo(s.to):
		return false
	case s.to.Kind == column.String:
		return from.Is(column.Binary, column.Fixed)
	}
	return from.Kind != column.Int || s.to.Kind != column.Double
}

// MayLose reports whether it takes a rehearsal to know that no value of a file with these statistics changes.
func (r *Recipe) MayLose(stats *format.Stats) bool {
	return slices.ContainsFunc(r.steps, func(s step) bool {
		c := &stats.Columns[s.leaf]
		return s.mayLose(c.Min != nil || c.AllNull())
	})
}

// Key stands for all that a rehearsal with these divisions depends on, besides the file.
func (r *Recipe) Key(divisions []format.Division) string {
	key := r.key
	for _, d := range divisions {
		key += fmt.Sprint("/", d.Leaf, " ", d.Key)
	}
	return key
}

// Hash is the part of a copy's name that stands for its conversion. It takes no divisions for a file that stays whole.
func (r *Recipe) Hash(divisions []format.Division) uint64 { return xxh3.HashString(r.Key(divisions)) }

// Loss is a value that a copy cannot have as it is.
type Loss struct {
	Column column.Path
	Value  string
	Why    string
	// Nanos is set if all that would go is digits below a microsecond.
	Nanos bool
}

func (l *Loss) Error() string { return fmt.Sprintf("column %q holds %s, %s", l.Column, l.Value, l.Why) }
