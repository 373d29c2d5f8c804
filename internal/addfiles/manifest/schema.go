package manifest

import (
	"encoding/json"
	"errors"
)

// avroKind is how a value is laid out, which is all that skipping it takes.
type avroKind uint8

const (
	kindVarint avroKind = iota
	kindBytes
	kindFixed
	kindUnion
	kindRecord
	kindArray
)

// avroMeaning tells apart the values of one layout that partition keys treat differently.
type avroMeaning uint8

const (
	meansNull avroMeaning = iota + 1
	meansReal
	meansDecimal
	meansUUIDText
)

type avroNode struct {
	kind    avroKind
	meaning avroMeaning
	size    int64
	// children are a record's fields, a union's branches, or the parts of an array's item.
	children []*avroNode
	// ids are a record's field ids.
	ids []int
}

var errSchema = errors.New("its Avro schema is not that of a manifest")

func compileSchema(text []byte) (*avroNode, error) {
	var parsed any
	if err := json.Unmarshal(text, &parsed); err != nil {
		return nil, errSchema
	}
	names := typeNames{
		"int": {kind: kindVarint}, "long": {kind: kindVarint}, "string": {kind: kindBytes}, "bytes": {kind: kindBytes},
		"null": {kind: kindFixed, meaning: meansNull}, "boolean": {kind: kindFixed, size: 1},
		"float": {kind: kindFixed, size: 4, meaning: meansReal}, "double": {kind: kindFixed, size: 8, meaning: meansReal},
	}
	root, err := names.compile(parsed)
	if err == nil && root.kind != kindRecord {
		err = errSchema
	}
	return root, err
}

// typeNames holds the primitives, and each fixed type once it is defined. Manifests refer to no other type by name.
type typeNames map[string]*avroNode

func (names typeNames) compile(schema any) (*avroNode, error) {
	switch schema := schema.(type) {
	case string:
		if t := names[schema]; t != nil {
			return t, nil
		}
	case []any:
		return names.compileAll(kindUnion, schema...)
	case map[string]any:
		return names.compileComplex(schema)
	}
	return nil, errSchema
}

func (names typeNames) compileAll(kind avroKind, schemas ...any) (*avroNode, error) {
	t := &avroNode{kind: kind}
	for _, schema := range schemas {
		child, err := names.compile(schema)
		if err != nil {
			return nil, err
		}
		t.children = append(t.children, child)
	}
	return t, nil
}

func (names typeNames) compileComplex(schema map[string]any) (*avroNode, error) {
	switch name, _ := schema["type"].(string); name {
	case "record":
		return names.compileRecord(schema)
	case "array":
		t, err := names.compileAll(kindArray, schema["items"])
		if err == nil && t.children[0].kind == kindRecord {
			t.children = t.children[0].children
		}
		return t, err
	case "map":
		return names.compileAll(kindArray, "string", schema["values"])
	case "enum":
		return names["int"], nil
	case "fixed":
		size, _ := schema["size"].(float64)
		own, _ := schema["name"].(string)
		names[own] = &avroNode{kind: kindFixed, size: int64(size)}
		if schema["logicalType"] == "decimal" {
			names[own].meaning = meansDecimal
		}
		return names[own], nil
	case "bytes":
		if schema["logicalType"] == "decimal" {
			return &avroNode{kind: kindBytes, meaning: meansDecimal}, nil
		}
	case "string":
		if schema["logicalType"] == "uuid" {
			return &avroNode{kind: kindBytes, meaning: meansUUIDText}, nil
		}
	}
	return names.compile(schema["type"])
}

func (names typeNames) compileRecord(schema map[string]any) (*avroNode, error) {
	fields, _ := schema["fields"].([]any)
	types, ids := make([]any, len(fields)), make([]int, len(fields))
	for i, f := range fields {
		field, _ := f.(map[string]any)
		types[i], ids[i] = field["type"], -1
		if id, ok := field["field-id"].(float64); ok {
			ids[i] = int(id)
		}
	}
	t, err := names.compileAll(kindRecord, types...)
	if err == nil {
		t.ids = ids
	}
	return t, err
}
