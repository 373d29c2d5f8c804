package sparkschema

import "testing"

func FuzzSchema(f *testing.F) {
	f.Add(structOf(field("a", `"decimal(9,2)"`), field("b", `{"type":"array","elementType":"void","containsNull":false}`)))
	f.Add(structOf(field("m", `{"type":"map","keyType":"string","valueType":{"type":"udt","sqlType":`+structOf(field("x", `"char(1)"`))+`}}`)))
	f.Fuzz(func(t *testing.T, text string) {
		schema, err := Parse(text)
		if err != nil {
			return
		}
		schema.Root.Number(0)
		if _, err := schema.Root.ToIceberg(0, nil); err != nil {
			t.Fatalf("%s is no Iceberg schema: %v", describe(schema), err)
		}
	})
}
