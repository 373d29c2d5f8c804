package route

import (
	"reflect"
	"testing"
)

func TestASequenceRoutesEachPathAsItWouldGoAlone(t *testing.T) {
	paths := []string{
		"a.parquet", "b.parquet", "x/a.parquet", "x/_SUCCESS", "x/a.tmp", "x/\xff", "x/b.orc", "x/k=1/a.parquet", "x/k=1/b.parquet",
		"y/a.parquet", "y.z/a.parquet", "y.z/b.parquet", "x/c.parquet",
	}
	exclude, err := ParseGlob("*.tmp", "/")
	if err != nil {
		t.Fatal(err)
	}
	for text, name := range map[string]string{"{t}/**": "db.{t}", "**": "db.all", "{t}/**.parquet": "db.{t}", "*/{t}.parquet": "db.{t}", "{t}**": "db.{t}"} {
		pattern, patternErr := ParsePattern("s3://b/"+text, "/")
		template, templateErr := ParseTemplate(name)
		if patternErr != nil || templateErr != nil {
			t.Fatal(patternErr, templateErr)
		}
		router, err := NewRouter(pattern, template, []*Glob{exclude})
		if err != nil {
			t.Fatal(err)
		}
		sequence := router.Sequence()
		for _, path := range paths {
			if got, want := sequence.Route("s3://b/"+path), router.Route("s3://b/"+path); !reflect.DeepEqual(got, want) {
				t.Errorf("%s under %s: got %+v, want %+v", path, text, got, want)
			}
		}
	}
}
