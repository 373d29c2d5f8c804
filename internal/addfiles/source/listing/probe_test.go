package listing

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
)

func probe(ctx context.Context, stores store.Opener, paths []string) (map[string]finding.Code, error) {
	stored := must(spill.Sort(spilltest.Space(), func(add func(source.Stored) error) (err error) {
		for _, p := range paths {
			err = errors.Join(err, add(source.Stored{Path: p}))
		}
		return err
	}))
	absent, err := lakeOn(stores, bucket+"{t}/**").Probe(ctx, spilltest.Space(), stored)
	codes := map[string]finding.Code{}
	return codes, errors.Join(err, absent.Each(func(a *source.Absence) error {
		codes[a.Path] = a.Problem.Code
		return nil
	}))
}

func numbered(format string, n int) (paths []string) {
	for i := range n {
		paths = append(paths, fmt.Sprintf(format, i))
	}
	return paths
}

func TestAProbeTellsWhatIsGoneFromWhatCannotBeSeen(t *testing.T) {
	s := storeWith("a/1", "a/_hidden")
	s.Fail(func(_ memstore.Op, path string) error {
		return map[string]error{bucket + "a/denied": store.ErrDenied, bucket + "a/down": errors.New("503"), "gs://closed/1": errors.New("no credentials")}[path]
	})
	want := map[string]finding.Code{
		"s3a://b/a/2": finding.FileNotFound, bucket + "a/2": finding.FileNotFound, "s3://other/1": finding.FileNotFound, bucket + "a/down": finding.ReadFailed,
		bucket + "a/denied": finding.AccessDenied, "hdfs://n/1": finding.AccessDenied, "a/1": finding.AccessDenied, "gs://closed/1": finding.AccessDenied,
	}
	got := must(probe(t.Context(), s, append(slices.Collect(maps.Keys(want)), bucket+"a/1", "s3n://b/a/1", bucket+"a/_hidden")))
	if !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestAProbeOfManyFilesTakesFewRequests(t *testing.T) {
	down := errors.New("503")
	mine := slices.Concat(numbered("x/a/p=%d/f", 300), numbered("x/b/%d", 300))
	for name, c := range map[string]struct {
		others       int
		fail         func(op memstore.Op, path string) error
		mostStats    int64
		gone, denied int
		failed       int
	}{
		"one listing does":            {gone: 2},
		"a crowded folder is avoided": {others: 70_000, gone: 2},
		"a folder that cannot be entered is looked up": {mostStats: 301, gone: 2, fail: func(op memstore.Op, path string) error {
			return map[bool]error{true: down}[op == memstore.OpList && path == bucket+"x/b/"]
		}},
		"a denial ends at a sub-folder": {mostStats: 2 * samples, gone: 1, denied: 300, fail: func(_ memstore.Op, path string) error {
			return map[bool]error{true: store.ErrDenied}[path == bucket+"x/" || strings.HasPrefix(path, bucket+"x/b/")]
		}},
		"files may be read but not listed": {mostStats: 600 + samples, gone: 2, fail: func(op memstore.Op, _ string) error {
			return map[bool]error{true: store.ErrDenied}[op == memstore.OpList]
		}},
		"a store is down": {mostStats: samples, failed: 600, fail: func(memstore.Op, string) error { return down }},
		"look-ups alone fail": {mostStats: statsAtOnce, failed: 301, fail: func(op memstore.Op, path string) error {
			return map[bool]error{true: down}[op == memstore.OpStat || path == bucket+"x/b/"]
		}},
	} {
		s := storeWith(slices.Concat(mine[1:599], numbered("x/c%d", c.others))...)
		var stats atomic.Int64
		s.Fail(func(op memstore.Op, path string) error {
			if op == memstore.OpStat {
				stats.Add(1)
			}
			if c.fail == nil || op == memstore.OpOpen {
				return nil
			}
			return c.fail(op, path)
		})
		var paths []string
		for _, p := range mine {
			paths = append(paths, bucket+p)
		}
		count := map[finding.Code]int{}
		for _, code := range must(probe(t.Context(), s, paths)) {
			count[code]++
		}
		if count[finding.FileNotFound] != c.gone || count[finding.AccessDenied] != c.denied || count[finding.ReadFailed] != c.failed || stats.Load() > c.mostStats {
			t.Errorf("%s: got %v after %d look-ups", name, count, stats.Load())
		}
	}
}

func TestAProbeOfADiskSeesThroughLinks(t *testing.T) {
	root := t.TempDir() + "/"
	paths := numbered(root+"a/%d", worthListing)
	err := os.MkdirAll(root+"a/now-a-folder", 0o700)
	for _, p := range paths {
		err = errors.Join(err, os.WriteFile(p, nil, 0o600))
	}
	if err := errors.Join(err, os.Symlink(root, root+"a/up"), os.Symlink(root+"nothing", root+"a/dangling")); err != nil {
		t.Fatal(err)
	}
	want := map[string]finding.Code{}
	for _, name := range []string{"dangling", "now-a-folder", "1/below-a-file", "no/folder"} {
		want[root+"a/"+name] = finding.FileNotFound
	}
	paths = append(paths, root+"a/up/a/1", "file://"+root+"a/2")
	if got := must(probe(t.Context(), store.New(nil, 1), slices.AppendSeq(paths, maps.Keys(want)))); !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestACancelledProbeHasNoAnswer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got, err := probe(ctx, storeWith(), []string{bucket + "1"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", got, err)
	}
}
