package evolve

import (
	"encoding/json"
	"slices"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// MappingFor returns current if it is a healthy name mapping for root, and a rebuilt one otherwise.
func MappingFor(root *column.Field, current string) string {
	if parsed, ok := parseMapping(current); ok && wellFormed(parsed, map[int]bool{}) && covers(parsed, root) {
		return current
	}
	encoded, _ := json.Marshal(build(root, aliasesOf(root, current))) // Names and numbers always encode.
	return string(encoded)
}

// MappingIsHealthy reports whether readers find every column of root through mapping.
func MappingIsHealthy(root *column.Field, mapping string) bool {
	return MappingFor(root, mapping) == mapping
}

func parseMapping(text string) (level []iceberg.MappedField, ok bool) {
	if err := json.Unmarshal([]byte(text), &level); err != nil {
		return nil, false
	}
	return level, true
}

func wellFormed(level []iceberg.MappedField, ids map[int]bool) bool {
	names := map[string]bool{}
	for _, m := range level {
		if m.FieldID != nil {
			if ids[*m.FieldID] {
				return false
			}
			ids[*m.FieldID] = true
		}
		for _, name := range m.Names {
			if names[name] {
				return false
			}
			names[name] = true
		}
		if !wellFormed(m.Fields, ids) {
			return false
		}
	}
	return true
}

func covers(level []iceberg.MappedField, parent *column.Field) bool {
	byID := make(map[int]iceberg.MappedField, len(level))
	for _, m := range level {
		if m.FieldID != nil {
			byID[*m.FieldID] = m
		}
	}
	for _, f := range parent.Children {
		if m := byID[f.ID]; !slices.Contains(m.Names, f.Name) || !covers(m.Fields, f) {
			return false
		}
	}
	return true
}

// aliasesOf gives each id of root its own name, then those of its names in
// mapping that no other field at its level has taken.
func aliasesOf(root *column.Field, mapping string) map[int][]string {
	aliases := map[int][]string{}
	var descend func(parent *column.Field, level []iceberg.MappedField)
	descend = func(parent *column.Field, level []iceberg.MappedField) {
		taken, mapped := map[string]bool{}, map[int]iceberg.MappedField{}
		for _, m := range slices.Backward(level) {
			if m.FieldID != nil {
				mapped[*m.FieldID] = m
			}
		}
		for _, f := range parent.Children {
			taken[f.Name] = true
			aliases[f.ID] = []string{f.Name}
		}
		for _, f := range parent.Children {
			for _, name := range mapped[f.ID].Names {
				if !taken[name] {
					taken[name] = true
					aliases[f.ID] = append(aliases[f.ID], name)
				}
			}
			if len(f.Children) > 0 {
				descend(f, mapped[f.ID].Fields)
			}
		}
	}
	parsed, _ := parseMapping(mapping)
	descend(root, parsed)
	return aliases
}

func build(parent *column.Field, aliases map[int][]string) []iceberg.MappedField {
	var level []iceberg.MappedField
	for _, f := range parent.Children {
		level = append(level, iceberg.MappedField{FieldID: &f.ID, Names: aliases[f.ID], Fields: build(f, aliases)})
	}
	return level
}
