package location

import (
	"net/url"
	"strings"
	"testing"
)

func FuzzHiveFolders(f *testing.F) {
	f.Add("region", "a/b=c%2F+é")
	f.Add("%", hiveNull)
	f.Fuzz(func(t *testing.T, key, value string) {
		for _, folder := range HiveFolders(key + "=" + value + "/file") {
			if folder.Key == "" {
				t.Fatalf("%q=%q gives a folder without a key", key, value)
			}
		}
		escape := func(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }
		got := HiveFolders(escape(key) + "=" + escape(value) + "/file=name")
		if want := (HiveFolder{Key: key, Value: value, Null: value == hiveNull}); key != "" && (len(got) != 1 || got[0] != want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}
