package metastore

import "testing"

func FuzzHiveType(f *testing.F) {
	f.Add("map<string,array<struct<a:decimal(9,2),`b```:char(3)>>>")
	f.Fuzz(func(t *testing.T, text string) {
		root, err := parseColumns([]Column{{Name: "c", Type: text}})
		if err != nil {
			return
		}
		root.Number(0)
		if _, err := root.ToIceberg(0, nil); err != nil {
			t.Fatalf("%q is no Iceberg schema: %v", text, err)
		}
	})
}
