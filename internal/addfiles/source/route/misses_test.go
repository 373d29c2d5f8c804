package route

import (
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestAnExclusionThatMissesIsToldTheFormThatMatches(t *testing.T) {
	paths := []string{"a/scratch/x", "a/b/scratch/y", "t/1", "t/scratch/2", "t/scratch/1", "t/_SUCCESS"}
	for glob, says := range map[string]string{
		"scratch":            `matches no file, so /w/lake/a/b/scratch/y is not excluded. Write "**/scratch/**"`,
		"scratch/":           `Write "**/scratch/**"`,
		"t/scratch":          `so /w/lake/t/scratch/1 is not excluded. Write "t/scratch/**"`,
		"/t/scratch":         `Write "t/scratch/**"`,
		"lake/t/scratch":     `Write "lake/t/scratch/**"`,
		"/w/lake/t/scratch":  `Write "/w/lake/t/scratch/**"`,
		"scratch/y":          `Write "**/scratch/y"`,
		"a/**/scratch/**":    `does not match /w/lake/a/scratch/x, since /**/ stands for at least one folder. Add "a/scratch/**"`,
		"t/**/scratch/**":    `Add "t/scratch/**"`,
		"*.tmp":              `No file matches these entries of exclude: "*.tmp".`,
		"t/scratch/":         "",
		"**/scratch/**":      "",
		"1":                  "",
		"a/**/y":             "",
		"../w/lake/t/1":      "",
		"_SUCCESS":           "",
		"t/** t/scratch/**":  "",
		"a/**/scratch/** a/": "",
	} {
		var globs []*Glob
		for text := range strings.FieldsSeq(glob) {
			globs = append(globs, must(ParseGlob(text, "/w")))
		}
		router := must(NewRouter(must(ParsePattern("lake/{t}/**", "/w")), must(ParseTemplate("db.{t}")), globs))
		var said [2]string
		for i := range said {
			misses := router.WatchExclusions()
			for _, path := range paths {
				misses.See("/w/lake/"+path, router.Route("/w/lake/"+path).Skip)
			}
			for _, w := range misses.Warnings() {
				said[i] += w.Text
			}
			slices.Reverse(paths)
		}
		if check.Equal(t, glob+", listed backwards", said[1], said[0]); !strings.Contains(said[0], says) || says == "" && said[0] != "" {
			t.Errorf("%s: %s", glob, said[0])
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
