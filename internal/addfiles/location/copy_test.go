package location

import (
	"strings"
	"testing"
)

func TestThePathOfACopyIsAStoredFormat(t *testing.T) {
	for original, want := range map[string]string{
		"s3://lake/t/k=1/a.parquet": "s3/lake/t/k=1/a.parquet",
		"/lake/a b+c%20?#~:":        "local/lake/a~20b~2Bc~2520~3F~23~7E~3A",
		"gs://lake/t//../é":         "gs/lake/t/~/.~2E/é",
		"C:/lake/a":                 "local/C~3A/lake/a",
		"/t/data/_converted/a":      "local/t/data/~5Fconverted/a",
	} {
		c := Copy{Original: original, Size: 100, Rows: 7, Version: 0xab, Recipe: 1 << 63, Part: 2, Parts: 3}
		path := c.In("s3://w/t/")
		if want = "s3://w/t/data/_converted/" + want + "/100-7-00000000000000ab-8000000000000000-2of3.parquet"; path != want {
			t.Errorf("got %s, want %s", path, want)
		}
		if back, ok := ParseCopy(path); !ok || back != c {
			t.Errorf("%s gives %+v, %t", path, back, ok)
		}
	}
}

func TestTheNameOfACopyHasItsOriginalsVector(t *testing.T) {
	c := Copy{Original: "/a", Vector: 0xcd, Part: 1, Parts: 1}
	if back, _ := ParseCopy(c.In("/t")); back != c || !strings.HasSuffix(c.In("/t"), "-1of1-00000000000000cd.parquet") {
		t.Errorf("%s gives %+v", c.In("/t"), back)
	}
}

func TestNoOtherPathIsACopys(t *testing.T) {
	const name = "1-1-0000000000000000-0000000000000000-"
	for _, path := range []string{
		"/t/data/local/a/" + name + "1of1.parquet", "/t/data/_converted/" + name + "1of1.parquet",
		"/t/data/_converted/local/a/" + name + "2of1.parquet", "/t/data/_converted/local/a/part-0.parquet",
	} {
		if c, ok := ParseCopy(path); ok {
			t.Errorf("%s gives %+v", path, c)
		}
	}
}

func TestALongNameFitsAnObjectStoreButNoDisk(t *testing.T) {
	c := Copy{Original: "/lake/" + strings.Repeat(" ", 100), Part: 1, Parts: 1}
	if !c.IsTooLong("file:///w/t") || c.IsTooLong("s3://w/t") || !c.IsTooLong("s3://w/"+strings.Repeat("t", 700)) {
		t.Error("a limit is missed")
	}
}
