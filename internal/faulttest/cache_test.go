package faulttest

import (
	"os"
	"path/filepath"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

func TestTheCacheSparesReadsAndChangesNoResult(t *testing.T) {
	c := pendingAppend(t, laketest.SQLiteAndS3)
	c.cacheDir = t.TempDir()
	reads := func() (footers int, report string) {
		before := len(c.storage.Calls(proxy.FooterReads))
		d := c.plan()
		return len(c.storage.Calls(proxy.FooterReads)) - before, d.tables[c.Table("a")].report + d.tables[c.Table("b")].report
	}
	eachPack := func(change func(path string, content []byte) error) {
		packs, err := filepath.Glob(filepath.Join(c.cacheDir, "*"))
		check.NoError(t, err)
		check.Equal(t, "that the cache holds files", len(packs) > 0, true)
		for _, path := range packs {
			content, err := os.ReadFile(path)
			check.NoError(t, err)
			check.NoError(t, change(path, content))
		}
	}

	cold, want := reads()
	check.Contains(t, want, "add 1 file")
	check.Equal(t, "the reads with a cold cache", cold, 2)
	for _, step := range []struct {
		cache  string
		change func(path string, content []byte) error
		reads  int
	}{
		{"warm", func(string, []byte) error { return nil }, 0},
		{"cut short", func(path string, content []byte) error { return os.WriteFile(path, content[:len(content)/2], 0o600) }, 2},
		{"with a flipped bit", func(path string, content []byte) error {
			content[1] ^= 1
			return os.WriteFile(path, content, 0o600)
		}, 2},
		{"deleted", func(path string, _ []byte) error { return os.Remove(path) }, 2},
	} {
		eachPack(step.change)
		footers, report := reads()
		check.Equal(t, "the reads with a cache that is "+step.cache, footers, step.reads)
		check.Equal(t, "the report with a cache that is "+step.cache, report, want)
	}

	c.Put(files{"b/1": laketest.Parquet("ie long", laketest.Row{1})})
	footers, report := reads()
	check.Equal(t, "the reads after a file was replaced by one of its size", footers, 1)
	check.Contains(t, report, "ie long")
	c.recovers("a", "b")
}
