package config

import (
	"encoding/json"
	"path/filepath"
	"testing"
)

func TestAnInheritanceGivesWhatItsArgumentsDidWhereverItIsRead(t *testing.T) {
	here := filepath.ToSlash(t.TempDir())
	listed := Arguments{PathPattern: new("lake/{t}/**"), Table: "db.{t}", Exclude: []string{"lake/a/old/"}}
	named := Arguments{Table: "db.a", Files: []string{"lake/a/1", "s3a://b/1"}}
	for _, c := range []struct {
		args Arguments
		path string
		want bool
	}{
		{listed, here + "/lake/a/1", true},
		{listed, "file://" + here + "/lake/a/1", true},
		{listed, here + "/lake/b/1", false},
		{listed, here + "/lake/a/old/1", false},
		{named, here + "/lake/a/1", true},
		{named, "s3n://b/1", true},
		{named, here + "/lake/a/2", false},
		{Arguments{Table: "db.a", Files: []string{"/1"}}, "1", false},
		{Arguments{Table: "db.a", Files: []string{}}, "/1", false},
	} {
		t.Chdir(here)
		stored := must(json.Marshal(c.args.Inheritance()))
		t.Chdir(t.TempDir())
		var read Inheritance
		must(0, json.Unmarshal(stored, &read))
		if got := read.Gave()("db.a", c.path); got != c.want {
			t.Errorf("%s under %s: got %t", c.path, stored, got)
		}
	}
	if (Inheritance{PathPattern: new("{"), Table: "db.a"}).Gave() != nil {
		t.Error("a bad pattern gives files")
	}
}
