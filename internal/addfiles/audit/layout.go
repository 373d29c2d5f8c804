package audit

import (
	"slices"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// layout is how readers fill the table's columns from the files of one schema. It never changes.
type layout struct {
	binding *entry.Binding
	// leafOf finds the leaf that fills a column, by the column's id, if their values compare.
	leafOf map[int]int
	// found has the ids of all fields that are filled.
	found  map[int]bool
	faults []*finding.Finding
	// These are set if a column is left out for that reason.
	hasDropped, hasIgnored, hasConverted bool
	// hasInt96 and hasUnmappedGroup are set for the columns that some engine misreads without a cure.
	hasInt96, hasUnmappedGroup bool
}

func (s *shape) layoutOf(file *format.Schema, kind format.Kind) *layout {
	if l, known := s.layouts.Load(file); known {
		return l.(*layout)
	}
	m := &matcher{
		shape: s, file: file, typed: kind == format.Parquet, pairs: map[*column.Field]*column.Field{},
		layout: &layout{leafOf: map[int]int{}, found: map[int]bool{}},
	}
	if !file.HasIDs && s.mapping == nil {
		m.fault(NameMappingMissing, "it has no field ids and the table has no usable name mapping, so readers fail or take its columns by position")
	}
	m.children(s.root, file.Root, nil, s.mapping)
	for i, leaf := range file.Leaves {
		if f := m.pairs[leaf.Path.Field()]; f != nil && f.Type.Ordered() {
			m.leafOf[f.ID] = i
		}
	}
	for _, trait := range file.Traits {
		m.hasInt96 = m.hasInt96 || trait.Kind == engines.Int96
		if list := m.pairs[trait.Path.Field()]; trait.Group != "" && list != nil && !file.HasIDs {
			_, isNew := evolve.WithName(s.mappingText, list.Children[0].ID, trait.Group)
			m.hasUnmappedGroup = m.hasUnmappedGroup || isNew
		}
	}
	m.binding = entry.Bind(file, m.pairs, s.modes)
	m.binding.OnlyExact = s.onlyExactBounds
	s.layouts.Store(file, m.layout)
	return m.layout
}

// matcher makes a layout. It follows the mapping as it is stored, since readers repair nothing.
type matcher struct {
	*shape
	*layout
	file *format.Schema
	// typed is not set for the outline of an ORC or Avro file.
	typed bool
	pairs map[*column.Field]*column.Field
}

func (m *matcher) fault(code finding.Code, cause string, args ...any) {
	m.faults = append(m.faults, finding.New(code, cause, args...))
}

func (m *matcher) children(inTable, inFile *column.Field, above column.Path, level []iceberg.MappedField) {
	for _, f := range inFile.Children {
		path := above.With(f)
		id, below := m.idOf(inTable, f, level)
		match := m.match(inTable, path, id)
		if match == nil {
			continue
		}
		m.found[match.ID] = true
		switch from, to := f.Type, match.Type; {
		case from.Kind == column.Unknown:
		case !m.typed && !m.file.Fits(f, to):
			m.fault(ColumnTypeMismatch, "column %q is %s, which Iceberg does not read as the table's %s", path, m.file.Natives[f].Name, to)
		case !m.typed && from != to && !from.PromotesTo(to):
			m.hasConverted = true
		case isReadAsIs(from, to):
			m.pairs[f] = match
			m.children(match, f, path, below)
		case to.IsTimestamp() && (from.IsTimestamp() || from.Kind == column.Date):
			m.hasConverted = true
		default:
			m.fault(ColumnTypeMismatch, "column %q is %s, which cannot be read as the table's %s", path, from, to)
		}
	}
}

// idOf is the id that readers give a file's field, or column.NoID.
func (m *matcher) idOf(inTable, f *column.Field, level []iceberg.MappedField) (id int, below []iceberg.MappedField) {
	if m.file.HasIDs {
		return f.ID, nil
	}
	if named := inTable.Child(f.Name); m.mapping == nil && named != nil {
		return named.ID, nil // That is one finding already, and the other checks can go on.
	}
	for _, mapped := range level {
		if mapped.FieldID != nil && slices.Contains(mapped.Names, f.Name) {
			return *mapped.FieldID, mapped.Fields
		}
	}
	return column.NoID, nil
}

// match returns the child of inTable that has the id, unless the column's name says that it is another.
func (m *matcher) match(inTable *column.Field, path column.Path, id int) *column.Field {
	if m.declared != nil {
		return m.matchDeclared(inTable, path, id)
	}
	name := path.Field().Name
	bearers := m.names.Bearers(inTable.ID, name)
	var filled, meant *column.Field
	for _, c := range inTable.Children {
		if c.ID == id {
			filled = c
		}
		if slices.Contains(bearers, c.ID) && (meant == nil || c.Name == name) {
			meant = c
		}
	}
	switch {
	case filled != nil && m.found[id]:
		m.fault(ColumnMismapped, "column %q is read as %q, and so is another of its columns", path, m.fields[id])
	case filled != nil && (meant == nil || slices.Contains(bearers, id)):
		return filled
	case filled != nil:
		m.fault(ColumnMismapped, "column %q is read as %q, and not as %q", path, m.fields[id], m.fields[meant.ID])
	case meant != nil && !slices.Contains(bearers, id):
		m.fault(ColumnMismapped, "column %q is not read, so %q is null in its rows", path, m.fields[meant.ID])
	case evolve.IsIgnored(id) && !m.file.HasIDs:
		m.hasIgnored = true
	case len(bearers) > 0 || id != column.NoID && !m.file.HasIDs:
		m.hasDropped = true
	default:
		m.fault(ColumnNotInTable, "it has the column %q, and the table does not", path)
	}
	return nil
}

// isReadAsIs reports whether a value that a file stores as one type is the same value of the other.
func isReadAsIs(from, to column.Type) bool {
	isBytes := func(t column.Type) bool { return t.Is(column.String, column.Binary, column.Fixed, column.UUID) }
	inMicros := func(t column.Type) bool { return t.Is(column.Timestamp, column.TimestampTz) }
	switch {
	case from == to, from.PromotesTo(to), isBytes(from) && isBytes(to):
		return true
	case from.IsTimestamp() && to.IsTimestamp():
		return inMicros(from) == inMicros(to)
	}
	return from.Kind == column.Long && (inMicros(to) || to.Kind == column.Time) || from.Kind == column.Int && to.Kind == column.Date
}
