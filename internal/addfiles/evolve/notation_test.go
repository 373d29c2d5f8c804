package evolve

import (
	"strconv"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// fields reads what Field.Short writes, such as "1:id long!, at struct<city string>, tags list<int>".
func fields(text string) *column.Field {
	root := column.NewRoot()
	readChildren(root, text)
	return root
}

// readChildren returns what follows the closing bracket.
func readChildren(parent *column.Field, text string) string {
	names := map[column.Kind][]string{column.List: {column.ElementName}, column.Map: {column.KeyName, column.ValueName}}[parent.Type.Kind]
	for text != "" && text[0] != '>' {
		f := &column.Field{ID: column.NoID}
		digits, rest, _ := strings.Cut(text, ":")
		if id, err := strconv.Atoi(digits); err == nil {
			f.ID, text = id, rest
		}
		if names == nil {
			f.Name, text, _ = strings.Cut(text, " ")
		} else {
			f.Name = names[len(parent.Children)]
		}
		text = readType(f, text)
		text, f.Required = strings.CutPrefix(text, "!")
		f.Required = f.Required || names != nil && f.Name == column.KeyName
		parent.Children = append(parent.Children, f)
		text = strings.TrimPrefix(text, ", ")
	}
	return strings.TrimPrefix(text, ">")
}

func readType(f *column.Field, text string) string {
	for _, kind := range []column.Kind{column.Struct, column.List, column.Map} {
		if inner, nested := strings.CutPrefix(text, column.Of(kind).String()+"<"); nested {
			f.Type = column.Of(kind)
			return readChildren(f, inner)
		}
	}
	end := strings.IndexAny(strings.ReplaceAll(text, ", ", "; ")+";", ";!>")
	var err error
	if f.Type, err = column.ParseType(text[:end]); err != nil {
		panic(err)
	}
	return text[end:]
}

func short(root *column.Field) string { return strings.Join(root.Short(true), ", ") }

func fileOf(text string) *format.Schema {
	s := &format.Schema{Root: fields(text)}
	for path := range s.Root.Walk() {
		s.HasIDs = s.HasIDs || path.Field().ID != column.NoID
	}
	s.Finish()
	return s
}

// groupOf is files whose statistics prove nothing about nulls.
func groupOf(text string, files int) *Group {
	s := fileOf(text)
	return &Group{Schema: s, Files: files, NullFree: make([]bool, s.Nodes)}
}

// tableOf is a table with a healthy name mapping, which had the earlier schemas before.
func tableOf(text string, earlier ...string) *Table {
	t := &Table{Root: fields(text)}
	for _, schema := range earlier {
		t.Earlier = append(t.Earlier, fields(schema))
		t.LastColumnID = max(t.LastColumnID, fields(schema).HighestID())
	}
	t.LastColumnID = t.Root.Number(max(t.LastColumnID, t.Root.HighestID()))
	t.Mapping = MappingFor(t.Root, "")
	return t
}

func (t *Table) mapped(mapping string) *Table {
	t.Mapping = mapping
	return t
}

var allowAll = Options{Add: true, Relax: true, Promote: true}

// outcome is a verdict's reasons, or else its changes.
func outcome(v Verdict) string {
	parts := v.Reasons
	for _, c := range v.Changes {
		parts = append(parts, c.String())
	}
	return strings.Join(parts, "; ")
}
