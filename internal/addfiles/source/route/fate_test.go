package route

import (
	"math/rand/v2"
	"testing"
)

func routerOf(t *testing.T, pattern, template string, exclude ...string) *Router {
	t.Helper()
	r, err := newRouter("/lake/"+pattern, template, exclude...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestFoldersShareAFateOnlyIfTheirFilesAreRoutedAlike(t *testing.T) {
	for name, c := range map[string]struct {
		pattern, exclude string
		a, b             string
		same             bool
	}{
		"depth does not matter below **":         {pattern: "{t}/**", a: "t/a/", b: "t/b/c/d/", same: true},
		"an unused placeholder does not matter":  {pattern: "{t}/{day}/**", a: "t/1/", b: "t/2/", same: true},
		"a glob that is out of reach is no part": {pattern: "{t}/**", exclude: "/lake/u/x/**", a: "t/a/", b: "t/b/", same: true},
		"two tables differ":                      {pattern: "{t}/**", a: "t/a/", b: "u/a/"},
		"depth matters below *":                  {pattern: "{t}/*/*", a: "t/a/", b: "t/a/b/"},
		"a name that the pattern wants matters":  {pattern: "{t}/data/*.parquet", a: "t/data/", b: "t/v2/"},
		"a hidden folder differs":                {pattern: "{t}/**", a: "t/a/", b: "t/_a/"},
		"hidden folders of two tables differ":    {pattern: "{t}/**", a: "t/_a/", b: "u/_a/"},
		"a half-matched exclusion differs":       {pattern: "{t}/**", exclude: "**/tmp/old/**", a: "t/a/", b: "t/tmp/"},
		"the way to an exclusion differs":        {pattern: "{t}/**", exclude: "/lake/t/a/b/**", a: "t/a/", b: "t/c/"},
		"a name that is not UTF-8 differs":       {pattern: "{t}/**", a: "t/a/", b: "t/\xff/"},
	} {
		t.Run(name, func(t *testing.T) {
			var exclude []string
			if c.exclude != "" {
				exclude = []string{c.exclude}
			}
			r := routerOf(t, c.pattern, "db.{t}", exclude...)
			if a, b := r.Fate("/lake/"+c.a), r.Fate("/lake/"+c.b); (a == b) != c.same {
				t.Errorf("the fates are %s and %s", a, b)
			}
		})
	}
}

func TestRandomFoldersOfOneFateRouteRandomPathsAlikeAndFatesAreFew(t *testing.T) {
	names := []string{"a", "b", "data", "tmp", "_h", "a_k_", "k", "m", "é", "x.parquet"}
	random := rand.New(rand.NewPCG(1, 2))
	folders := func(most int) (path string) {
		for range random.IntN(most + 1) {
			path += names[random.IntN(len(names))] + "/"
		}
		return path
	}
	outcome := func(to Destination) [3]any {
		if to.Problem != nil {
			return [3]any{to.Skip, to.Table, to.Problem.Cause}
		}
		return [3]any{to.Skip, to.Table, nil}
	}
	for _, pattern := range []string{"{t}/**", "{t}/data/*", "*/{t}/**/data/**.parquet", "{t}_**k/**m", "{day}/{t}/?/*", "*/{t}.parquet"} {
		r := routerOf(t, pattern, "db.{t}", "**/tmp/a/**", "/lake/a/b/*/k", "b/*/m", "../../lake/k/**/b")
		const samples = 3000
		first := map[string]string{}
		for range samples {
			folder := "/lake/" + folders(6)
			fate := r.Fate(folder)
			if first[fate] == "" {
				first[fate] = folder
			}
			for range 5 {
				below := folders(2) + names[random.IntN(len(names))]
				if a, b := outcome(r.Route(first[fate]+below)), outcome(r.Route(folder+below)); a != b {
					t.Fatalf("%s: %s has the outcome %v in %s, and %v in %s", pattern, below, a, first[fate], b, folder)
				}
			}
		}
		if len(first) > samples/10 {
			t.Errorf("%s: %d folders have %d fates", pattern, samples, len(first))
		}
	}
}

func TestATableHasAFolderOnlyIfNoOtherCanHoldItsFiles(t *testing.T) {
	for name, c := range map[string]struct{ pattern, template, path, want string }{
		"a folder for each table":             {"{t}/**", "db.{t}", "t/day=1/a", "/lake/t/"},
		"text around the placeholder":         {"v_{t}_x/data/*", "db.{t}", "v_t_x/data/a", "/lake/v_t_x/"},
		"a namespace and a table":             {"{db}/raw/{t}/*", "{db}.raw_{t}", "d/raw/t/a", "/lake/d/raw/t/"},
		"a wildcard above":                    {"*/{t}/**", "db.{t}", "x/t/a", ""},
		"a wildcard in the folder's name":     {"{t}-?/**", "db.{t}", "t-1/a", ""},
		"a placeholder that the name ignores": {"{day}/{t}/**", "db.{t}", "1/t/a", ""},
		"two placeholders that run together":  {"{a}/{b}/**", "db.{a}_{b}", "x_y/z/a", ""},
		"a placeholder in the file's name":    {"{t}.parquet", "db.{t}", "t.parquet", ""},
		"a fixed table":                       {"**", "db.t", "x/a", ""},
		"a path that goes to no table":        {"{t}/*.parquet", "db.{t}", "t/a.csv", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := routerOf(t, c.pattern, c.template)
			path := "/lake/" + c.path
			if got := r.TableFolder(path, r.Route(path)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
