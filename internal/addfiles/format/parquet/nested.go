package parquet

import (
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/deprecated"
	spec "github.com/parquet-go/parquet-go/format"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// invalidID stands for a negative embedded id, which must not pass for a missing one.
const invalidID = column.NoID - 1

func (s *schema) structFields(into *column.Field, path column.Path, group *node) error {
	for _, n := range group.children {
		if err := s.single(into, path, n, n.Name); err != nil {
			return err
		}
	}
	return nil
}

// single converts a node that must not be repeated.
func (s *schema) single(parent *column.Field, above column.Path, n *node, name string) error {
	if !n.isRepeated() {
		return s.field(parent, above, n, name)
	}
	// Parquet's LogicalTypes.md makes it a required list of required elements.
	list := &column.Field{ID: column.NoID, Name: name, Type: column.Of(column.List), Required: true}
	parent.Children = append(parent.Children, list)
	path := above.With(list)
	s.noteUnfit(path, true, errors.New("a repeated field outside a LIST or MAP, which Iceberg's readers cannot convert"))
	return s.field(list, path, n, column.ElementName)
}

func (s *schema) noteUnfit(path column.Path, copyable bool, what error) {
	s.Unfit = append(s.Unfit, format.Unfit{Path: path, Why: finding.New(finding.UnsupportedType, "%v", unsupported(path, what)), Copyable: copyable})
}

func unsupported(path column.Path, what error) error {
	return fmt.Errorf("column %q is %w", path, what)
}

func (s *schema) field(parent *column.Field, above column.Path, n *node, name string) error {
	f := &column.Field{ID: column.NoID, Name: name, Required: n.Repetition.V != spec.Optional}
	if n.FieldID.Valid {
		f.ID = int(n.FieldID.V)
		if f.ID < 0 {
			f.ID = invalidID
		}
	}
	parent.Children = append(parent.Children, f)
	path := above.With(f)
	if len(above) == 0 && engines.IsReserved(name) {
		s.Note(path, engines.ReservedName)
	}
	if !n.isGroup() {
		return s.leaf(path, n)
	}
	_, isList := n.LogicalType.V.Value.(*spec.ListType)
	_, isMap := n.LogicalType.V.Value.(*spec.MapType)
	_, isVariant := n.LogicalType.V.Value.(*spec.VariantType)
	switch {
	case len(n.children) == 0:
		return unsupported(path, errors.New("a group without fields"))
	case isList || n.isConverted(deprecated.List):
		return s.list(path, n)
	case isMap || n.isConverted(deprecated.Map):
		return s.mapping(path, n)
	case isVariant:
		f.Type = column.Of(column.Variant)
		s.Note(path, engines.Variant)
		s.variantLeaves(path, n)
		return nil
	case n.isConverted(deprecated.MapKeyValue):
		s.noteUnfit(path, true, errors.New("a map marked MAP_KEY_VALUE on its outer group, which Iceberg's readers cannot convert"))
		return s.mapping(path, n)
	case n.LogicalType.Valid || n.ConvertedType.Valid:
		return unsupported(path, errors.New("a group with an annotation that Iceberg does not know"))
	}
	f.Type = column.Of(column.Struct)
	return s.structFields(f, path, n)
}

// list follows the backward-compatibility rules of Parquet's LogicalTypes.md.
func (s *schema) list(path column.Path, n *node) error {
	repeated := n.children[0]
	if len(n.children) != 1 || !repeated.isRepeated() {
		return unsupported(path, errors.New("a LIST without exactly one repeated field"))
	}
	f := path.Field()
	f.Type = column.Of(column.List)
	if len(repeated.children) != 1 || repeated.Name == "array" || repeated.Name == n.Name+"_tuple" {
		s.Traits = append(s.Traits, format.Trait{Kind: engines.TwoLevelList, Path: path, Group: repeated.Name})
		return s.field(f, path, repeated, column.ElementName)
	}
	if repeated.Name != "list" && !s.HasIDs {
		s.Traits = append(s.Traits, format.Trait{Kind: engines.HiveList, Path: path, Group: repeated.Name})
	}
	return s.single(f, path, repeated.children[0], column.ElementName)
}

func (s *schema) mapping(path column.Path, n *node) error {
	pair := n.children[0]
	if len(n.children) != 1 || !pair.isRepeated() || len(pair.children) != 2 {
		return unsupported(path, errors.New("a MAP without exactly one key and one value, which Iceberg's readers cannot convert"))
	}
	if pair.Name != "key_value" && !s.HasIDs {
		s.Note(path, engines.HiveMap)
	}
	f := path.Field()
	f.Type = column.Of(column.Map)
	if err := s.single(f, path, pair.children[0], column.KeyName); err != nil {
		return err
	}
	// Athena declares its keys optional, though it has no null ones. Iceberg's keys are always required.
	if key := f.Children[0]; !key.Required {
		key.Required = true
		s.Note(path, engines.OptionalMapKeys)
	}
	return s.single(f, path, pair.children[1], column.ValueName)
}

// variantLeaves accounts for a variant's internals, which are stored but are not columns.
func (s *schema) variantLeaves(path column.Path, n *node) {
	if !n.isGroup() {
		s.addLeaf(storedLeaf{Leaf: &format.Leaf{Path: path, Repeated: true}, physical: n.Type.V})
	}
	for _, child := range n.children {
		s.variantLeaves(path, child)
	}
}

func (s *schema) leaf(path column.Path, n *node) error {
	p, err := convertPrimitive(n.element)
	if err != nil {
		if p.storage == format.AsTyped {
			p = as(column.Binary, noBounds).stored(format.Opaque)
		}
		s.noteUnfit(path, p.storage != format.Opaque, err)
	}
	if p.encoding == millis {
		p.storage = format.InMillis
	}
	path.Field().Type = p.iceberg
	if p.iceberg.Kind == column.Unknown {
		path.Field().Required = false
	}
	s.noteTraits(path, p)
	s.addLeaf(storedLeaf{
		Leaf:          &format.Leaf{Path: path, Repeated: path.Repeated(), Unsigned32: p.encoding == unsigned32, Int96: p.trait == engines.Int96, Storage: p.storage},
		alwaysPresent: path.AlwaysPresent(), physical: n.Type.V, width: storedWidth(n.element), encoding: p.encoding,
	})
	return nil
}

func (s *schema) noteTraits(path column.Path, p primitive) {
	if p.trait != "" {
		s.Note(path, p.trait)
	}
	switch {
	case p.trait == engines.Int96:
		s.Note(path, engines.MayBeFarInt96)
	case p.encoding != millis || path.Repeated():
		// Inside a list or map Spark neither vectorises nor filters, and so it is right.
	case p.iceberg.Kind == column.Timestamp:
		s.Note(path, engines.MillisecondTimestamp)
	case p.iceberg.Kind == column.TimestampTz:
		s.Note(path, engines.MillisecondTimestampUTC)
	}
}
