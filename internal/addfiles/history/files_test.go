package history

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/cache"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog/memcatalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func file(name string, size int64) memcatalog.File {
	return memcatalog.File{Path: "s3://lake/" + name, Size: size, Rows: 1}
}

// newTable has a, b and c, from iceberg-go's own writer.
func newTable(t *testing.T) *memcatalog.Catalog {
	c := memcatalog.New()
	must(0, c.Engine().Create(t.Context(), "db.t", iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.Int64})))
	must(0, c.Engine().Append(t.Context(), "db.t", file("b", 1), file("a", 1)))
	must(0, c.Engine().Append(t.Context(), "db.t", file("c", 1)))
	return c
}

func readFiles(t *testing.T, c *memcatalog.Catalog, listings cache.Dir) (string, error) {
	opened := must(c.Open(t.Context()))
	defer opened.Close()
	files, err := Read(t.Context(), spilltest.Space(), must(opened.Load(t.Context(), "db.t")), listings)
	names := func(run spill.Run[File]) []string {
		return spilltest.Map(t, run, func(f File) string {
			name := fmt.Sprint(path.Base(f.Path), f.Size)
			if f.Held {
				name += " held"
			}
			if f.Held || f.Marked {
				name += " " + f.Fate.String()
			}
			return name
		})
	}
	return fmt.Sprint("live ", names(files.Live), ", retired ", names(files.Retired)), err
}

func TestLiveFilesAreToldFromRetiredOnes(t *testing.T) {
	for steps, want := range map[string]string{
		"":                       "live [a1 b1 c1], retired []",
		"delete":                 "live [b1 c1], retired [a1 held deleted]",
		"compact":                "live [c1 d2], retired [a1 held rewritten b1 held rewritten]",
		"delete restore":         "live [a1 b1 c1], retired [a1 held withdrawn]",
		"delete rewrite":         "live [a9 b1 c1], retired [a1 held deleted]",
		"delete restore compact": "live [c1 d2], retired [a1 held rewritten b1 held rewritten]",
		"delete compact-rest":    "live [d2], retired [a1 held deleted b1 held rewritten c1 held rewritten]",
		"compact-rest expire":    "live [a1 d2], retired [b1 rewritten c1 rewritten]",
		"delete rewrite expire":  "live [a9 b1 c1], retired [a1 forgotten]",
		"delete rewrite delete ": "live [b1 c1], retired [a1 held deleted a9 held deleted]",
	} {
		c := newTable(t)
		ctx, engine, a, b := t.Context(), c.Engine(), file("a", 1), file("b", 1)
		deeds := map[string]func() error{
			"delete":       func() error { return engine.Delete(ctx, "db.t", a.Path) },
			"restore":      func() error { return engine.Append(ctx, "db.t", a) },
			"rewrite":      func() error { return engine.Append(ctx, "db.t", file("a", 9)) },
			"compact":      func() error { return engine.Replace(ctx, "db.t", []string{a.Path, b.Path}, file("d", 2)) },
			"compact-rest": func() error { return engine.Replace(ctx, "db.t", []string{b.Path, file("c", 1).Path}, file("d", 2)) },
			"expire":       func() error { return engine.Expire(ctx, "db.t") },
		}
		for step := range strings.FieldsSeq(steps) {
			must(0, deeds[step]())
		}
		if got := must(readFiles(t, c, "")); strings.ReplaceAll(got, "a9 held deleted a1 held deleted", "a1 held deleted a9 held deleted") != want {
			t.Errorf("after %q: got %s, want %s", steps, got, want)
		}
	}
}

func TestAMissingTableHasNoFiles(t *testing.T) {
	if got := must(readFiles(t, memcatalog.New(), "")); got != "live [], retired []" {
		t.Errorf("got %s", got)
	}
}

func TestLostManifestsGiveOneReasonUnlessTheyAreCached(t *testing.T) {
	c, listings := newTable(t), cache.Dir(t.TempDir())
	want := must(readFiles(t, c, listings))
	for _, name := range c.Files() {
		if strings.HasSuffix(name, ".avro") && !strings.Contains(name, "snap-") {
			must(0, c.IO().Remove(name))
		}
	}
	if got := must(readFiles(t, c, listings)); got != want {
		t.Errorf("the cache gives %s, want %s", got, want)
	}
	reasons := map[string]bool{}
	for range 20 {
		_, err := readFiles(t, c, "")
		reasons[fmt.Sprint(err)] = true
	}
	if len(reasons) != 1 || !strings.Contains(fmt.Sprint(reasons), "the manifest mem://") {
		t.Errorf("the reasons are %v", reasons)
	}
}
