package route

import "testing"

func removing(t *testing.T, pattern, glob string) *Router {
	t.Helper()
	r, err := newRouter(pattern, "db.{t}", "*.tmp")
	g, globErr := ParseGlob(glob, "/home/me")
	if err != nil || globErr != nil {
		t.Fatal(err, globErr)
	}
	if r.HasRemovals() {
		t.Error("a router starts with removals")
	}
	return r.WithRemovals([]*Glob{g})
}

func TestRemovalsMatchStoredPathsInAnySpelling(t *testing.T) {
	for _, c := range []struct {
		glob, path string
		want       bool
	}{
		{"a/1", "s3://b/lake/a/1", true},
		{"a/1", "s3a://b/lake/a/1", true},
		{"a/1", "s3://b/lake/x/a/1", false},
		{"a/1", "s3://b/old/a/1", false},
		{"bad-*", "hdfs://n/old/bad-1", true},
		{"bad-*", "relative/bad-1", true},
		{"s3://b/old/", "s3n://b/old/a/1", true},
		{"old/a/*", "file:///home/me/old/a/1", true},
		{"/old/1", "old/1", false},
		{"abfss://c@a.dfs.core.windows.net/x/*", "wasbs://c@a.blob.core.windows.net/x/1", true},
	} {
		if got := removing(t, "s3://b/lake/{t}/**", c.glob).Removes(c.path); got != c.want {
			t.Errorf("%s on %s: got %t", c.glob, c.path, got)
		}
	}
}

func TestARemovedPathKeepsItsTableAndIsNeverAnErrorRow(t *testing.T) {
	s := removing(t, "/lake/{t}/**", "bad*").Sequence()
	for _, c := range []struct {
		path, table string
		skip        bool
	}{{"/lake/a/bad", "db.a", false}, {"/lake/bad", "", true}, {"/lake/good", "", false}, {"/lake/a/bad\xff", "", true}} {
		if to := s.Route(c.path); to.Table != c.table || to.Skip != c.skip {
			t.Errorf("%q: got %+v", c.path, to)
		}
	}
}

func TestAPatternCoversWhatIsExcludedButNotWhatIsHidden(t *testing.T) {
	r := removing(t, "/lake/{t}/**", "none")
	for path, want := range map[string]bool{
		"/lake/a/1": true, "/lake/a/1.tmp": true, "file:/lake/a/1": true,
		"/lake/b/1": false, "/lake/a/_temporary/1": false, "/old/a/1": false, "lake/a/1": false,
	} {
		if got := r.Covers("db.a", path); got != want {
			t.Errorf("%s: got %t", path, got)
		}
	}
	if (&Router{}).Covers("db.a", "/lake/a/1") {
		t.Error("no pattern covers a path")
	}
}
