package route

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func randomText(r *rand.Rand, starts, parts []string) string {
	text := starts[r.IntN(len(starts))]
	for range 1 + r.IntN(5) {
		text += parts[r.IntN(len(parts))]
	}
	return text
}

func TestASetOfGlobsMatchesWhatOneOfThemDoes(t *testing.T) {
	const azure = "abfss://c@a.dfs.core.windows.net/"
	roots := []string{"/home/me/", "/home/me/a/", "/home/", "/", "s3://b/", azure}
	matched := map[bool]int{}
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 1))
		var globs []*Glob
		for range 1 + r.IntN(4) {
			text := randomText(r, append([]string{"", "", "", "./", "../", "**/", "s3a://b/"}, roots...), []string{"a", "b", "ab", "/", "/", "*", "**", "?", ".", "é", "\uFFFD", `\`})
			if g, err := ParseGlob(text, "/home/me"); err == nil {
				globs = append(globs, g)
			}
		}
		router, err := newRouter(roots[r.IntN(len(roots))]+"**", "db.t")
		if err != nil {
			t.Fatal(err)
		}
		set, router := newGlobSet(globs), router.WithRemovals(globs)
		for range 200 {
			parts := []string{"a", "a", "b", "b", "/", "/", ".", "é", "\xff", `\`}
			path := randomText(r, append([]string{"file:///home/me/", "wasbs://c@a.blob.core.windows.net/"}, roots...), parts)
			below := strings.TrimPrefix(path, router.Prefix())
			if r.IntN(4) == 0 {
				below = randomText(r, []string{""}, parts)
			}
			want := slices.ContainsFunc(globs, func(g *Glob) bool { return g.matches(path, below) })
			if matched[want]++; set.matches(path, below) != want {
				t.Fatalf("seed %d: %q on %q and %q: want %t", seed, globs, path, below, want)
			}
			usual := respell(path, router.Prefix())
			want = slices.ContainsFunc(globs, func(g *Glob) bool {
				return g.matches(respell(usual, g.prefix), strings.TrimPrefix(usual, router.Prefix()))
			})
			if router.Removes(path) != want {
				t.Fatalf("seed %d: removing %q from %q: want %t", seed, globs, path, want)
			}
		}
	}
	if matched[true] < 5000 || matched[false] < 5000 {
		t.Errorf("the answers are too one-sided to show anything: %v", matched)
	}
}

func TestOfAThousandGlobsOnlyAFewAreTried(t *testing.T) {
	for _, form := range []string{"part-%d.parquet", "*-%d.*", "s3://b/lake/*/day=%d/**", "orders/day=%d/", "**/day=%d/*.parquet"} {
		var globs []*Glob
		for n := range 1000 {
			g, err := ParseGlob(fmt.Sprintf(form, n), "/home/me")
			if err != nil {
				t.Fatal(err)
			}
			globs = append(globs, g)
		}
		tried := 0
		newGlobSet(globs).anyCandidate("s3://b/lake/orders/day=123/part-123.parquet", "orders/day=123/part-123.parquet", func(int32) bool {
			tried++
			return false
		})
		if tried == 0 || tried > 3 {
			t.Errorf("%s: %d globs were tried", form, tried)
		}
	}
}
