package follow

import (
	"cmp"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
)

// Whole lives of tables are told in the tests of the engine, which has a catalog for them.

func TestWhichSourceOfATableAResourceIs(t *testing.T) {
	const tag, pattern = history.Tag(7), 1
	record := history.Record{Sources: []history.Source{{Owner: "first", Tag: tag, Pattern: pattern, Arguments: 2}}}
	for name, c := range map[string]struct {
		identity source.Identity
		scope    Scope
		lists    []string
		want     string
	}{
		"its id outweighs any arguments":      {identity: source.Identity{ID: "first"}, want: "known"},
		"so does an earlier id":               {identity: source.Identity{ID: "x", Predecessors: []string{"first"}}, want: "known"},
		"equal arguments are one source":      {scope: Scope{Fingerprint: source.Fingerprint{Pattern: pattern, Exclude: 2}}, want: "known"},
		"another pattern is another source":   {identity: source.Identity{IsNew: true}, lists: []string{"given"}},
		"a shared file tells a lost state":    {identity: source.Identity{IsNew: true}, scope: Scope{Fingerprint: source.Fingerprint{Pattern: pattern}}, lists: []string{"given", "new"}, want: "known"},
		"but not to a resource that has one":  {scope: Scope{Fingerprint: source.Fingerprint{Pattern: pattern}}, lists: []string{"given"}},
		"nor is it told without such a file":  {identity: source.Identity{IsNew: true}, scope: Scope{Fingerprint: source.Fingerprint{Pattern: pattern}}, lists: []string{"new"}},
		"a list that only shrank is the same": {identity: source.Identity{IsNew: true}, scope: Scope{Fingerprint: source.Fingerprint{Pattern: pattern}, Named: true}, lists: []string{"given"}, want: "known"},
		"one that also grew may be another":   {identity: source.Identity{IsNew: true}, scope: Scope{Fingerprint: source.Fingerprint{Pattern: pattern}, Named: true}, lists: []string{"given", "new"}, want: "rival"},
		"one that only grew is the same":      {identity: source.Identity{IsNew: true}, scope: Scope{Fingerprint: source.Fingerprint{Pattern: pattern}, Named: true}, lists: []string{"given", "more", "new"}, want: "known"},
	} {
		var files []diff.File
		for _, path := range c.lists {
			files = append(files, diff.File{File: source.File{Path: path}})
		}
		entry := func(path string) diff.Entry {
			return diff.Entry{File: history.File{Path: path, AddedBy: int64(tag) << 31}}
		}
		live := spilltest.Of(t, entry("given"), entry("more"))
		o, err := identify(&Input{Identity: c.identity, Scope: c.scope, Diff: diff.Diff{Files: spilltest.Of(t, files...), Live: live}}, record)
		got := cmp.Or(map[bool]string{true: "known"}[o.isKnown], map[history.Tag]string{tag: "rival"}[o.rival])
		if err != nil || got != c.want || o.isKnown != (o.Tag == tag) || o.Tag == 0 {
			t.Errorf("%s: got %q with the tag %d: %v", name, got, o.Tag, err)
		}
	}
}

func TestStoredDigestsKeepTheirValues(t *testing.T) {
	f := source.File{Path: "s3://lake/a", Version: source.Version{Size: 10, ETag: "e"}}
	if given, version := digestOf(&f, 3), versionOf(&f); given.Sum != 1365285708849687536 || version.Sum != 17649123808040536768 {
		t.Errorf("got %d and %d", given.Sum, version.Sum)
	}
}

func TestGarbageIsCollectedAsJavaReadsTheProperty(t *testing.T) {
	for value, want := range map[string]bool{"true": true, "TRUE": true, "false": false, "": false, "yes": false} {
		if CollectsGarbage(map[string]string{GCKey: value}) != want {
			t.Errorf("%q is not read as %t", value, want)
		}
	}
	if !CollectsGarbage(nil) {
		t.Error("a table without the property does not collect")
	}
}
