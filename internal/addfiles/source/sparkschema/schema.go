package sparkschema

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// The limits of a schema. Columns and nesting are bounded as in a data file.
const (
	MaxLength  = 16 << 20
	MaxColumns = 100_000
	MaxNesting = 128
)

// Schema is a table's columns, none of which has an id.
type Schema struct {
	Root     *column.Field
	metadata map[*column.Field]Metadata
}

// Metadata returns what the schema notes about a field of a struct. It is nil for the children of lists and maps.
func (s Schema) Metadata(f *column.Field) Metadata { return s.metadata[f] }

// Metadata is a JSON object, whose numbers are of the type json.Number.
type Metadata map[string]any

// Text returns the value of a key, or "" unless that is a string.
func (m Metadata) Text(key string) string {
	text, _ := m[key].(string)
	return text
}

// Int returns the value of a key, if that is a whole number.
func (m Metadata) Int(key string) (int64, bool) {
	number, _ := m[key].(json.Number)
	n, err := number.Int64()
	return n, err == nil
}

// Object returns the value of a key, or nil unless that is an object.
func (m Metadata) Object(key string) Metadata {
	object, _ := m[key].(map[string]any)
	return object
}

// Parse reads the schema of a table. An error's text can follow "its schema cannot be used:".
func Parse(text string) (Schema, error) {
	if len(text) > MaxLength {
		return Schema{}, fmt.Errorf("it has %d bytes, and the limit is %d", len(text), MaxLength)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var top Metadata
	if err := decoder.Decode(&top); err != nil {
		return Schema{}, fmt.Errorf("it is no JSON object: %w", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return Schema{}, errors.New("more text follows its JSON object")
	}
	if top.Text("type") != "struct" {
		return Schema{}, errors.New("it is no struct")
	}
	p := parser{Schema: Schema{Root: column.NewRoot(), metadata: map[*column.Field]Metadata{}}}
	if err := p.addFields(p.Root, nil, top); err != nil {
		return Schema{}, err
	}
	return p.Schema, nil
}

type parser struct {
	Schema
	columns int
}

func (p *parser) addFields(parent *column.Field, path column.Path, structType Metadata) error {
	fields, isList := structType["fields"].([]any)
	if !isList {
		return errors.New("a struct has no list of fields")
	}
	spellings := make(map[string]string, len(fields))
	for _, entry := range fields {
		object, _ := entry.(map[string]any)
		field := Metadata(object)
		name := field.Text("name")
		if name == "" {
			return errors.New("a column has no name")
		}
		child, err := p.addChild(parent, path, name, field["type"], field["nullable"] == false)
		if err != nil {
			return err
		}
		if other, taken := spellings[strings.ToLower(name)]; taken {
			return fmt.Errorf("the columns %q and %q have one name, if letter case is ignored", other, path.With(child))
		}
		spellings[strings.ToLower(name)] = name
		p.metadata[child] = field.Object("metadata")
		child.Doc = p.metadata[child].Text("comment")
	}
	return nil
}

func (p *parser) addChild(parent *column.Field, above column.Path, name string, sparkType any, required bool) (*column.Field, error) {
	p.columns++
	switch {
	case p.columns > MaxColumns:
		return nil, fmt.Errorf("it has more than %d columns", MaxColumns)
	case len(above) >= MaxNesting:
		return nil, fmt.Errorf("column %q is nested more than %d levels deep", above[0].Name, MaxNesting)
	}
	child := &column.Field{ID: column.NoID, Name: name, Required: required}
	parent.Children = append(parent.Children, child)
	return child, p.setType(above.With(child), sparkType)
}

func (p *parser) setType(path column.Path, sparkType any) (err error) {
	f := path.Field()
	if name, isName := sparkType.(string); isName {
		var known bool
		if f.Type, known = primitive(name); !known {
			return fmt.Errorf("column %q has the type %.64q, which Iceberg lacks", path, name)
		}
		// Iceberg's unknown holds only nulls, so it cannot be required.
		f.Required = f.Required && f.Type.Kind != column.Unknown
		return nil
	}
	object, _ := sparkType.(map[string]any)
	switch nested := Metadata(object); nested.Text("type") {
	case "struct":
		f.Type = column.Of(column.Struct)
		return p.addFields(f, path, nested)
	case "array":
		f.Type = column.Of(column.List)
		_, err = p.addChild(f, path, column.ElementName, nested["elementType"], nested["containsNull"] == false)
		return err
	case "map":
		f.Type = column.Of(column.Map)
		return p.addEntry(path, nested)
	case "udt":
		// Files hold a user-defined type as the type that stands for it in SQL.
		return p.setType(path, nested["sqlType"])
	}
	return fmt.Errorf("column %q has no type that is known", path)
}

func (p *parser) addEntry(path column.Path, mapType Metadata) error {
	key, err := p.addChild(path.Field(), path, column.KeyName, mapType["keyType"], true)
	if err != nil {
		return err
	}
	if !key.Required {
		return fmt.Errorf("column %q is a map whose keys are void, which Iceberg lacks", path)
	}
	_, err = p.addChild(path.Field(), path, column.ValueName, mapType["valueType"], mapType["valueContainsNull"] == false)
	return err
}
