package sparkschema

import (
	"fmt"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func structOf(fields ...string) string {
	return `{"type":"struct","fields":[` + strings.Join(fields, ",") + `]}`
}

func field(name, sparkType string) string {
	return fmt.Sprintf(`{"name":%q,"type":%s,"nullable":true,"metadata":{}}`, name, sparkType)
}

func describe(s Schema) string {
	var parts []string
	for path := range s.Root.Walk() {
		part := fmt.Sprintf("%s %s", path, path.Field().Type)
		if path.Field().Required {
			part += "!"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func TestEachTypeBecomesIcebergs(t *testing.T) {
	for sparkType, want := range map[string]string{
		`"byte"`: "c int", `"short"`: "c int", `"integer"`: "c int", `"long"`: "c long",
		`"timestamp"`: "c timestamptz", `"timestamp_ntz"`: "c timestamp", `"variant"`: "c variant", `"void"`: "c unknown",
		`"char(3)"`: "c string", `"varchar(10)"`: "c string", `"decimal"`: "c decimal(10,0)", `"decimal(38, 2)"`: "c decimal(38,2)",
		`{"type":"array","elementType":"date","containsNull":false}`:                       "c list, c.element date!",
		`{"type":"map","keyType":"string","valueType":"binary","valueContainsNull":true}`:  "c map, c.key string!, c.value binary",
		`{"type":"udt","class":"Point","sqlType":` + structOf(field("x", `"float"`)) + `}`: "c struct, c.x float",
		structOf(`{"name":"x","type":"double","nullable":false}`):                          "c struct, c.x double!",
	} {
		schema, err := Parse(structOf(field("c", sparkType)))
		check.NoError(t, err)
		check.Equal(t, sparkType, describe(schema), want)
	}
}

func TestAFieldKeepsItsCommentAndMetadata(t *testing.T) {
	schema, err := Parse(structOf(`{"name":"a","type":"long","metadata":{"comment":"why","id":9007199254740993,"ids":{"a.key":4}}}`))
	check.NoError(t, err)
	a := schema.Root.Child("a")
	check.Equal(t, "comment", a.Doc, "why")
	id, _ := schema.Metadata(a).Int("id")
	check.Equal(t, "id", id, 9007199254740993)
	nested, _ := schema.Metadata(a).Object("ids").Int("a.key")
	check.Equal(t, "nested id", nested, 4)
}

func TestASchemaThatIcebergCannotHoldIsAnError(t *testing.T) {
	deep := strings.Repeat(`{"type":"array","elementType":`, MaxNesting) + `"long"` + strings.Repeat("}", MaxNesting)
	wide := make([]string, MaxColumns+1)
	for i := range wide {
		wide[i] = field(fmt.Sprint("c", i), `"long"`)
	}
	for want, text := range map[string]string{
		`column "s.gap" has the type "interval day"`: structOf(field("s", structOf(field("gap", `"interval day"`)))),
		`"decimal(39,0)", which Iceberg lacks`:       structOf(field("d", `"decimal(39,0)"`)),
		`"id" and "ID" have one name`:                structOf(field("id", `"long"`), field("ID", `"long"`)),
		"keys are void":                              structOf(field("m", `{"type":"map","keyType":"void","valueType":"long"}`)),
		"has no name":                                structOf("7"),
		"no type that is known":                      structOf(field("u", `{"type":"udt"}`)),
		"more than 128 levels":                       structOf(field("deep", deep)),
		"more than 100000 columns":                   structOf(wide...),
		"the limit is":                               strings.Repeat(" ", MaxLength+1),
		"no struct":                                  `{"type":"array"}`,
		"no JSON object":                             `{"type":`,
		"more text follows":                          structOf() + "{}",
	} {
		_, err := Parse(text)
		check.Contains(t, fmt.Sprint(err), want)
	}
}
