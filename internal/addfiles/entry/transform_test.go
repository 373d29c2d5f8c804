package entry

import (
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

func oneColumn(t *testing.T, typeName string) *column.Field {
	t.Helper()
	typ, err := column.ParseType(typeName)
	if err != nil {
		t.Fatal(err)
	}
	return column.NewRoot(&column.Field{ID: 1, Name: "c", Type: typ})
}

func specOf(root *column.Field, typed ...string) (Spec, error) {
	var terms []Term
	for _, text := range typed {
		term, err := ParseTerm(text)
		if err != nil {
			return Spec{}, err
		}
		terms = append(terms, term)
	}
	return NewSpec(root, terms)
}

// With 2^31-1 buckets, a bucket is the hash of the spec's appendix B without its sign bit.
func TestTransformsAreThoseOfTheSpec(t *testing.T) {
	const hash = "bucket(c, 2147483647)"
	for _, c := range [][4]string{
		{hash, "int", "34", "2017239379"}, {hash, "long", "34", "2017239379"},
		{hash, "decimal(9,2)", "14.20", "1646729059"}, {hash, "date", "2017-11-16", "1494153226"},
		{hash, "time", "22:31:08", "1484720659"}, {hash, "timestamp", "2017-11-16T22:31:08", "99539207"},
		{hash, "timestamptz_ns", "2017-11-16T22:31:08.000001001", "940286838"},
		{hash, "string", "iceberg", "1210000089"}, {hash, "uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7", "1488055340"},
		{hash, "fixed[4]", "\x00\x01\x02\x03", "1958800441"}, {hash, "binary", "\x00\x01\x02\x03", "1958800441"},
		{"truncate(c, 10)", "int", "-1", "-10"}, {"truncate(c, 50)", "decimal(9,2)", "-10.65", "-11.00"},
		{"truncate(c, 2)", "string", "größe", `"gr"`}, {"TRUNCATE( c , 3 )", "string", "größe", `"grö"`},
		{"year(c)", "date", "1969-12-31", "1969"}, {"month(c)", "timestamp", "1969-12-31T23:59:59.999999", "1969-12"},
		{"day(c)", "timestamptz", "1969-12-31T23:59:59.999999", "1969-12-31"}, {"day(c)", "date", "1969-12-31", "1969-12-31"},
		{"hour(c)", "timestamp_ns", "1969-12-31T23:59:59.999999999", "1969-12-31-23"},
		{"day(c)", "timestamp_ns", "1969-12-30T00:00:00.000000001", "1969-12-30"},
		{"year(c)", "timestamp", "2500-01-01T00:00:00", "2500"}, {"month(c)", "date", "0001-01-01", "0001-01"},
	} {
		root := oneColumn(t, c[1])
		spec, err := specOf(root, c[0])
		if err != nil {
			t.Fatal(err)
		}
		f := &spec.Fields[0]
		source, _ := f.Source.Type.Parse(c[2])
		got, err := f.apply(source)
		if err != nil || f.format(got) != c[3] {
			t.Errorf("%s of %s %q: got %s, %v; want %s", c[0], c[1], c[2], f.format(got), err, c[3])
		}
		if folder, ok := f.parse(strings.Trim(c[3], `"`)); !ok || string(folder) != string(got) {
			t.Errorf("%s: the folder value %s is not that partition", c[0], c[3])
		}
	}
}

func TestFieldsThatCannotWorkAreRefused(t *testing.T) {
	for _, c := range []struct {
		typeName string
		fields   []string
		want     string
	}{
		{"int", []string{"bucket(4, c)"}, "column first"}, {"int", []string{"bucket(c, 0)"}, "positive"},
		{"int", []string{"week(c)"}, "not a transform"}, {"int", []string{"day(c"}, "one column"},
		{"int", []string{"C"}, "no such column"}, {"date", []string{"hour(c)"}, "does not take"},
		{"double", []string{"bucket(c, 4)"}, "does not take"}, {"date", []string{"year(c)", "day(c)"}, "by time"},
		{"int", []string{"bucket(c, 4)", "bucket(c, 8)"}, "would be named"},
	} {
		if _, err := specOf(oneColumn(t, c.typeName), c.fields...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v, want %q", c.fields, err, c.want)
		}
	}
}

func TestSortFieldsTakeTheirDefaults(t *testing.T) {
	for typed, want := range map[string]string{
		"a": "a asc nulls first", " day(a)  DESC": "day(a) desc nulls last", "unit price Desc NULLS First": "unit price desc nulls first",
		"a nulls last": "a asc nulls last", "void(a)": "", "a nulls": "", "a nulls last desc": "",
	} {
		got := ""
		if term, err := ParseSortTerm(typed); err == nil {
			got = term.String()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}
