package delta

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/sparkschema"
)

// The keys of column mapping, in a table's configuration and in a field's metadata.
const (
	modeKey         = "delta.columnMapping.mode"
	lastIDKey       = "delta.columnMapping.maxColumnId"
	idKey           = "delta.columnMapping.id"
	physicalNameKey = "delta.columnMapping.physicalName"
	nestedIDsKey    = "delta.columnMapping.nested.ids"
)

// declare reads the table's columns and its partitioning.
func declare(p *protocol, m *metadata) (*source.Declaration, error) {
	schema, err := sparkschema.Parse(m.SchemaString)
	declared := &source.Declaration{Root: schema.Root}
	if err == nil {
		err = applyMapping(declared, schema, p, m.Configuration)
	}
	if err == nil {
		declared.Partitioning, err = partitioning(schema.Root, m.PartitionColumns)
	}
	if err != nil {
		return nil, refuse("A Delta table's schema cannot be used", "the schema in its Delta log cannot be used: %v. Change that in the Delta table, or exclude it", err)
	}
	return declared, nil
}

func partitioning(root *column.Field, names []string) (spelled []string, err error) {
	if len(root.Children) == 0 {
		return nil, errors.New("it has no columns")
	}
	columns := root.ChildNames()
	for _, name := range names {
		at := location.MatchKey(name, columns)
		if at < 0 || slices.Contains(spelled, columns[at]) {
			return nil, fmt.Errorf("it lacks the partition column %.100q, or is partitioned by it twice", name)
		}
		if t := root.Children[at].Type; !t.Ordered() {
			return nil, fmt.Errorf("the partition column %q is of the type %s, by which Iceberg cannot partition", name, t)
		}
		spelled = append(spelled, columns[at])
	}
	return spelled, nil
}

func applyMapping(declared *source.Declaration, schema sparkschema.Schema, p *protocol, settings map[string]string) error {
	mode := strings.ToLower(settings[modeKey])
	switch {
	case mode == "" || mode == "none":
		declared.MayNumber = true
		return nil
	case mode != "name" && mode != "id":
		return fmt.Errorf("its column mapping has the unknown mode %.100q", mode)
	case !p.allowsMapping():
		return checkUnmapped(schema)
	}
	m := mapper{Schema: schema, names: map[*column.Field]string{}, taken: map[int64]bool{}}
	if err := m.mapChildren(schema.Root, nil, ""); err != nil {
		return err
	}
	// Ids of dropped columns lie above all that are left, if those were the last.
	stated, _ := strconv.Atoi(settings[lastIDKey])
	declared.LastID = max(min(stated, column.MaxID), schema.Root.HighestID())
	declared.StoredNames, declared.ByID = m.names, mode == "id"
	return nil
}

// checkUnmapped is for a table that sets a mode which its protocol does not allow. Readers differ on whether the mode then counts.
func checkUnmapped(schema sparkschema.Schema) error {
	for path := range schema.Root.Walk() {
		if name := schema.Metadata(path.Field()).Text(physicalNameKey); name != "" && name != path.Field().Name {
			return fmt.Errorf("column %q has a physical name, but the table's protocol does not allow column mapping", path)
		}
	}
	return nil
}

// mapper gives fields their ids and physical names.
type mapper struct {
	sparkschema.Schema
	names map[*column.Field]string
	taken map[int64]bool
}

// mapChildren takes the nested ids of the nearest field of a struct, and the key by which parent goes in them.
func (m mapper) mapChildren(parent *column.Field, nestedIDs sparkschema.Metadata, key string) error {
	stored := map[string]bool{}
	for _, f := range parent.Children {
		ids, ownKey := nestedIDs, key+"."+f.Name
		// Only a table that is kept fit for Iceberg numbers the children of lists and maps.
		id, hasID := ids.Int(ownKey)
		if parent.Type.Kind == column.Struct {
			noted := m.Metadata(f)
			ids, ownKey = noted.Object(nestedIDsKey), noted.Text(physicalNameKey)
			id, hasID = noted.Int(idKey)
			if !hasID || ownKey == "" || stored[strings.ToLower(ownKey)] {
				return fmt.Errorf("column mapping is on, but column %q has no id, or no physical name of its own", f.Name)
			}
			stored[strings.ToLower(ownKey)] = true
			if ownKey != f.Name {
				m.names[f] = ownKey
			}
		}
		if hasID {
			if id < 0 || id > column.MaxID || m.taken[id] {
				return fmt.Errorf("column %q has the id %d, which is another's or out of Iceberg's range", f.Name, id)
			}
			f.ID, m.taken[id] = int(id), true
		}
		if err := m.mapChildren(f, ids, ownKey); err != nil {
			return err
		}
	}
	return nil
}
