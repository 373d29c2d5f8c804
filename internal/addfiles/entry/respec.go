package entry

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// Respec makes the spec that an existing table gets for these terms, against the schema that it will have.
// If its default spec means them already, that is returned and changed is false. Void fields mean nothing,
// and nor does the order in format version 1, which cannot change it.
func Respec(root *column.Field, terms []Term, metadata table.Metadata) (spec Spec, changed bool, err error) {
	terms = slices.DeleteFunc(slices.Clone(terms), Term.IsVoid)
	positional := metadata.Version() == 1
	if current := metadata.PartitionSpec(); means(root, current, terms, positional) {
		spec, err = SpecOf(root, current)
		return spec, false, err
	}
	fresh, err := NewSpec(root, terms)
	if err != nil {
		return Spec{}, false, err
	}
	past := pastOf(metadata)
	for _, earlier := range past.specs {
		// In version 1 a shorter spec would leave the next writer no valid id for a new field.
		if means(root, earlier, terms, positional) && (!positional || earlier.NumFields() == len(past.fields)) {
			spec, err = SpecOf(root, earlier)
			return spec, err == nil, err
		}
	}
	fields := past.number(root, fresh.ToIceberg())
	if positional {
		fields, err = past.pad(root, fields)
		if err != nil {
			return Spec{}, false, err
		}
	}
	spec, err = SpecOf(root, iceberg.NewPartitionSpecID(past.specs[0].ID()+1, fields...))
	return spec, err == nil, err
}

func isVoid(f iceberg.PartitionField) bool { return f.Transform == iceberg.VoidTransform{} }

func sameValues(a, b iceberg.PartitionField) bool {
	return slices.Equal(a.SourceIDs, b.SourceIDs) && a.Transform.Equals(b.Transform)
}

// means reports whether a spec divides rows as the terms do.
func means(root *column.Field, spec iceberg.PartitionSpec, terms []Term, anyOrder bool) bool {
	var has, wants []string
	for _, f := range spec.Fields() {
		if !isVoid(f) {
			has = append(has, fmt.Sprint(f.SourceIDs, f.Transform))
		}
	}
	for _, term := range terms {
		source := root.Find(term.Column)
		if source == nil {
			return false
		}
		wants = append(wants, fmt.Sprint([]int{source.Field().ID}, term.Transform))
	}
	if anyOrder {
		slices.Sort(has)
		slices.Sort(wants)
	}
	return slices.Equal(has, wants)
}

// partitionPast is all the partitioning that a table has had.
type partitionPast struct {
	// specs are in the order of falling ids.
	specs []iceberg.PartitionSpec
	// fields has each field id once, as the newest spec has it.
	// Java's metadata tables have a column for each of them, so their names must differ.
	fields []iceberg.PartitionField
	lastID int
}

func pastOf(metadata table.Metadata) partitionPast {
	p := partitionPast{specs: slices.Clone(metadata.PartitionSpecs()), lastID: iceberg.PartitionDataIDStart - 1}
	slices.SortFunc(p.specs, func(a, b iceberg.PartitionSpec) int { return cmp.Compare(b.ID(), a.ID()) })
	for _, spec := range p.specs {
		for _, f := range spec.Fields() {
			p.lastID = max(p.lastID, f.FieldID)
			if p.index(f.FieldID) < 0 {
				p.fields = append(p.fields, f)
			}
		}
	}
	// The ids of version 1 are positions, so there can be no gap where a spec has been removed.
	if last := metadata.LastPartitionSpecID(); last != nil && metadata.Version() > 1 {
		p.lastID = max(p.lastID, *last)
	}
	return p
}

// find returns the field that last gave the same values. Java gives a field a new id each time that version 1 gets it back.
func (p partitionPast) find(wanted iceberg.PartitionField) (iceberg.PartitionField, bool) {
	for _, spec := range p.specs {
		for _, f := range spec.Fields() {
			if sameValues(f, wanted) {
				f.Name = p.fields[p.index(f.FieldID)].Name
				return f, true
			}
		}
	}
	return wanted, false
}

func (p partitionPast) index(id int) int {
	return slices.IndexFunc(p.fields, func(f iceberg.PartitionField) bool { return f.FieldID == id })
}

// number gives each field the id and name that it had before, or else new ones.
func (p partitionPast) number(root *column.Field, fresh iceberg.PartitionSpec) []iceberg.PartitionField {
	var fields []iceberg.PartitionField
	for _, f := range fresh.Fields() {
		if earlier, found := p.find(f); found {
			f = earlier
		} else {
			p.lastID++
			f.FieldID = p.lastID
		}
		f.Name = freeName(root, f, slices.Concat(p.fields, fields))
		fields = append(fields, f)
	}
	return fields
}

// pad follows the spec's rules for version 1: every earlier field keeps its place, as a void one if it is not wanted.
func (p partitionPast) pad(root *column.Field, fields []iceberg.PartitionField) ([]iceberg.PartitionField, error) {
	for _, f := range p.fields {
		if slices.ContainsFunc(fields, func(wanted iceberg.PartitionField) bool { return wanted.FieldID == f.FieldID }) {
			continue
		}
		if root.FindID(f.SourceID()) == nil {
			return nil, fmt.Errorf("format version 1 has to keep the partition field %q, whose column has been dropped; upgrade the table to version 2", f.Name)
		}
		f.Transform = iceberg.VoidTransform{}
		f.Name = freeName(root, f, slices.Concat(p.fields, fields))
		fields = append(fields, f)
	}
	slices.SortFunc(fields, func(a, b iceberg.PartitionField) int { return cmp.Compare(a.FieldID, b.FieldID) })
	return fields, nil
}

// freeName is the field's name, lengthened as Java would if another field or a column has it.
func freeName(root *column.Field, f iceberg.PartitionField, others []iceberg.PartitionField) string {
	taken := func(name string) bool {
		if c := root.Find(name); c != nil && (c.Field().ID != f.SourceID() || !isVoid(f) && f.Transform != iceberg.IdentityTransform{}) {
			return true
		}
		return slices.ContainsFunc(others, func(o iceberg.PartitionField) bool { return o.FieldID != f.FieldID && strings.EqualFold(o.Name, name) })
	}
	suffix := f.FieldID
	switch transform := f.Transform.(type) {
	case iceberg.BucketTransform:
		suffix = transform.NumBuckets
	case iceberg.TruncateTransform:
		suffix = transform.Width
	}
	name := f.Name
	for ; taken(name); suffix = f.FieldID {
		name += "_" + strconv.Itoa(suffix)
	}
	return name
}
