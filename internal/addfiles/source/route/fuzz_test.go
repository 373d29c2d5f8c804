package route

import (
	"strings"
	"testing"
)

func FuzzRouting(f *testing.F) {
	f.Add("s3://b/{t}/**", "db.{t}", "*.tmp", "orders/y=2024/a.parquet")
	f.Add("lake/{d}/*/{t}_?.parquet", "lake.{d}.raw_{t}", "**/old/**", "sales/eu/order_items_7.parquet")
	f.Add("file:///l/{t}/**/*.parquet", "db.{t}", `[a]\`, "a.b/c.parquet")
	f.Add("abfss://c@a.dfs.core.windows.net/**", "db.t", "x/", "k=%/_x")
	f.Add("**/{t", "{}.", "", "")
	f.Fuzz(func(t *testing.T, typedPattern, typedTable, typedGlob, below string) {
		var exclude []*Glob
		if glob, err := ParseGlob(typedGlob, "/home/me"); err == nil {
			exclude = append(exclude, glob)
		}
		pattern, patternErr := ParsePattern(typedPattern, "/home/me")
		template, templateErr := ParseTemplate(typedTable)
		if patternErr != nil || templateErr != nil {
			return
		}
		router, err := NewRouter(pattern, template, exclude)
		if err != nil {
			return
		}
		location := router.Prefix() + below
		to, fates := router.Route(location), 0
		for _, has := range []bool{to.Skip, to.Table != "", to.Problem != nil} {
			if has {
				fates++
			}
		}
		if fates != 1 || to.HiveFrom < 0 || to.HiveFrom > len(location) {
			t.Fatalf("%q goes to %+v", location, to)
		}
		if sample, ofRoot := router.RouteRoot(location + "/"); ofRoot.Table != "" && (!strings.HasPrefix(sample, location+"/") || router.Route(sample).Table != ofRoot.Table) {
			t.Fatalf("%q stands for the folder %q of %s", sample, location, ofRoot.Table)
		}
		if to.Table != "" && (strings.Count(to.Table, ".") != strings.Count(typedTable, ".") || strings.ContainsAny(to.Table, "/\\%?# \n\x1f")) {
			t.Fatalf("%q steers %q to %q", location, typedTable, to.Table)
		}
	})
}
