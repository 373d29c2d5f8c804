package entry

import (
	"bytes"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

func FuzzFieldSyntax(f *testing.F) {
	for _, seed := range []string{"id", " Bucket( a.b , 16 ) ", "days(ts) DESC nulls first", "truncate(s, 0)", "void(x) asc", "a nulls", "((,"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if term, err := ParseTerm(typed); err == nil {
			if again, err := ParseTerm(term.String()); again != term {
				t.Fatalf("%q is written %q, which reads as %v, %v", typed, term, again, err)
			}
		}
		if term, err := ParseSortTerm(typed); err == nil {
			if again, err := ParseSortTerm(term.String()); err == nil && again != term {
				t.Fatalf("%q is written %q, which reads as %v", typed, term, again)
			}
		}
	})
}

func FuzzFolderValues(f *testing.F) {
	for _, seed := range [][3]string{
		{"long", "c", "-7"}, {"decimal(9,2)", "truncate(c, 50)", "1.05e1"}, {"timestamptz", "hour(c)", "1969-12-31-23"},
		{"timestamp_ns", "c", "2024-01-15 09:00:00.123456789+01:00"}, {"double", "c", "0.1"}, {"date", "month(c)", "2024-13"},
		{"uuid", "bucket(c, 4)", "3"}, {"string", "truncate(c, 2)", "éa"}, {"time", "c", "23:59:59.5"}, {"boolean", "c", "TRUE"},
	} {
		f.Add(seed[0], seed[1], seed[2])
	}
	f.Fuzz(func(t *testing.T, typeName, field, text string) {
		source, typeErr := column.ParseType(typeName)
		term, termErr := ParseTerm(field)
		if typeErr != nil || termErr != nil {
			return
		}
		spec, err := NewSpec(column.NewRoot(&column.Field{ID: 1, Name: term.Column, Type: source}), []Term{term})
		if err != nil {
			return
		}
		partition := &spec.Fields[0]
		values := spec.ReadFolders([]location.HiveFolder{{Key: partition.Name, Value: text}})
		if values.Problem != nil || term.IsVoid() {
			return
		}
		if values.Values[0] == nil {
			t.Fatalf("%q passes for null", text)
		}
		// Text and bytes are shown quoted or in hex.
		if shown := partition.format(values.Values[0]); !partition.Type().Is(column.String, column.Binary) {
			if again, ok := partition.parse(shown); ok && !bytes.Equal(again, values.Values[0]) {
				t.Fatalf("%q is %x, and is shown as %q, which is %x", text, values.Values[0], shown, again)
			}
		}
	})
}
