package metastore

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/sparkschema"
)

// maxTypeLength bounds the text of one column's type. Nesting and the number of columns have the limits of Spark's schemas.
const maxTypeLength = 1 << 20

// A timestamp may also turn out to have no zone: see source.Declaration.FilesDecideZones.
var hiveKinds = map[string]column.Kind{
	"boolean": column.Boolean, "tinyint": column.Int, "smallint": column.Int, "int": column.Int, "integer": column.Int, "bigint": column.Long, "long": column.Long,
	"float": column.Float, "double": column.Double, "double precision": column.Double, "string": column.String, "binary": column.Binary, "date": column.Date,
	"timestamp": column.TimestampTz, "timestamp with local time zone": column.TimestampTz, "timestamp_ntz": column.Timestamp,
}

var (
	boundedText = regexp.MustCompile(`^(varchar|(var)?char ?\( ?\d+ ?\))$`)
	decimalType = regexp.MustCompile(`^(?:decimal|numeric)(?: ?\( ?(\d{1,2}) ?(?:, ?(\d{1,2}) ?)?\))?$`)
)

// parseColumns returns the schema of a table. Hive has no required columns, so only a map's key is.
func parseColumns(columns []Column) (*column.Field, error) {
	root, p := column.NewRoot(), typeParser{}
	for _, c := range columns {
		if len(c.Type) > maxTypeLength {
			return nil, fmt.Errorf("the type of column %q has %d bytes, and the limit is %d", c.Name, len(c.Type), maxTypeLength)
		}
		p.rest = c.Type
		field, err := p.field(c.Name, 1)
		if err == nil && strings.TrimSpace(p.rest) != "" {
			err = p.expected("nothing more")
		}
		if err != nil {
			return nil, fmt.Errorf("column %q has the type %.200q: %w", c.Name, c.Type, err)
		}
		field.Doc = c.Comment
		root.Children = append(root.Children, field)
	}
	return root, checkNames(root)
}

// checkNames holds the fields of a struct to names that stay apart in any letter case.
func checkNames(parent *column.Field) error {
	seen := make(map[string]bool, len(parent.Children))
	for _, f := range parent.Children {
		switch lower := strings.ToLower(f.Name); {
		case lower == "":
			return fmt.Errorf("a column of the type %s has no name", f.Type)
		case seen[lower]:
			return fmt.Errorf("two columns are called %q", lower)
		default:
			seen[lower] = true
		}
	}
	return nil
}

// typeParser reads types such as array<struct<a:int,b:decimal(9,2)>>.
type typeParser struct {
	rest   string
	fields int
}

func (p *typeParser) field(name string, depth int) (*column.Field, error) {
	p.fields++
	if depth > sparkschema.MaxNesting || p.fields > sparkschema.MaxColumns {
		return nil, fmt.Errorf("the limits are %d levels of nesting and %d columns", sparkschema.MaxNesting, sparkschema.MaxColumns)
	}
	f := &column.Field{ID: column.NoID, Name: name}
	var err error
	switch word := p.word(); word {
	case "array":
		f.Type = column.Of(column.List)
		err = p.children(f, depth, column.ElementName)
	case "map":
		f.Type = column.Of(column.Map)
		if err = p.children(f, depth, column.KeyName, column.ValueName); err == nil {
			f.Children[0].Required = true
		}
	case "struct":
		f.Type = column.Of(column.Struct)
		err = p.members(f, depth)
	default:
		f.Type, err = primitive(word)
	}
	return f, err
}

// word takes a type's name with any parameters in parentheses, in lower case and with single blanks.
func (p *typeParser) word() string {
	end := len(p.rest)
	if at := strings.IndexAny(p.rest, "<>,("); at >= 0 {
		end = at
	}
	if strings.HasPrefix(p.rest[end:], "(") {
		end += strings.IndexByte(p.rest[end:], ')') + 1
	}
	word := strings.ToLower(strings.Join(strings.Fields(p.rest[:end]), " "))
	p.rest = p.rest[end:]
	return word
}

func (p *typeParser) takes(mark string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), mark)
	return found
}

func (p *typeParser) expected(what string) error {
	return fmt.Errorf("%s should stand before %.20q", what, p.rest)
}

func (p *typeParser) children(parent *column.Field, depth int, names ...string) error {
	mark := "<"
	for _, name := range names {
		if !p.takes(mark) {
			return p.expected(strconv.Quote(mark))
		}
		child, err := p.field(name, depth+1)
		if err != nil {
			return err
		}
		parent.Children, mark = append(parent.Children, child), ","
	}
	if !p.takes(">") {
		return p.expected(`">"`)
	}
	return nil
}

func (p *typeParser) members(parent *column.Field, depth int) error {
	for mark := "<"; p.takes(mark); mark = "," {
		name, found := p.memberName()
		if !found {
			return p.expected("a name and a colon")
		}
		child, err := p.field(name, depth+1)
		if err != nil {
			return err
		}
		parent.Children = append(parent.Children, child)
	}
	if len(parent.Children) == 0 || !p.takes(">") {
		return p.expected("a member or the struct's end")
	}
	return checkNames(parent)
}

// memberName also takes its colon. Glue's crawler writes names with blanks and dots, and does not quote them.
func (p *typeParser) memberName() (name string, found bool) {
	const quote = "`"
	if !p.takes(quote) {
		end := strings.IndexAny(p.rest, ":<>,")
		if end < 0 {
			return "", false
		}
		name, p.rest = strings.TrimSpace(p.rest[:end]), p.rest[end:]
		return name, p.takes(":")
	}
	var parts []string
	for more := true; more; p.rest, more = strings.CutPrefix(p.rest, quote) {
		if name, p.rest, found = strings.Cut(p.rest, quote); !found {
			return "", false
		}
		parts = append(parts, name)
	}
	return strings.Join(parts, quote), p.takes(":")
}

func primitive(word string) (column.Type, error) {
	if kind, known := hiveKinds[word]; known {
		return column.Of(kind), nil
	}
	if boundedText.MatchString(word) {
		return column.Of(column.String), nil
	}
	if m := decimalType.FindStringSubmatch(word); m != nil {
		t := column.Type{Kind: column.Decimal, Size: 10} // Hive's default.
		if m[1] != "" {
			t.Size, _ = strconv.Atoi(m[1]) // The expression allows only digits, and no scale reads as 0.
			t.Scale, _ = strconv.Atoi(m[2])
		}
		if t.Size >= 1 && t.Size <= column.MaxPrecision && t.Scale <= t.Size {
			return t, nil
		}
	}
	return column.Type{}, fmt.Errorf("no Iceberg type stands for %.40q", word)
}
