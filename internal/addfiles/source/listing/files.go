package listing

import (
	"context"
	"iter"
	"sync"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// statsAtOnce is the number of named files that are looked up side by side.
const statsAtOnce = 128

// Files is the source that a list of paths makes. The list is the whole truth, so no table format's log is looked for.
type Files struct {
	Lake
	// Paths are absolute.
	Paths []string
}

// Tables implements source.Source. A table is yielded as soon as the last of its paths has been looked up.
func (s Files) Tables(ctx context.Context, selection source.Selection) iter.Seq2[source.Table, error] {
	return Stream(ctx, selection.AsOf, func(ctx context.Context, send func(source.Table)) error {
		all := newTables(s.Lake, selection)
		if err := s.lookUp(ctx, all, send); err != nil {
			return err
		}
		for _, t := range all.inOrder() {
			if !t.current {
				send(all.value(t))
			}
		}
		leftovers, nothingMatched, err := all.finish()
		if err != nil {
			return err
		}
		if nothingMatched {
			leftovers.Warnings = leftovers.Warnings.With(finding.Warn(finding.NothingMatched, "No entry of files goes to a table."))
		}
		send(source.Table{Leftovers: leftovers})
		return nil
	})
}

func (s Files) lookUp(ctx context.Context, all *tables, send func(source.Table)) error {
	var mu sync.Mutex
	left, r := map[string]int{}, s.newRouter()
	for _, path := range s.Paths {
		left[r.route(source.File{Path: path}).to.Table]++
	}
	pool, ctx := errgroup.WithContext(ctx)
	pool.SetLimit(statsAtOnce)
	for _, path := range s.Paths {
		f := r.route(source.File{Path: path})
		wanted := f.to.Table != "" && all.selection.Wants(f.to.Table)
		pool.Go(finding.Guarded(func() error {
			if wanted {
				found := s.Record(s.stat(ctx, path))
				f.Version, f.Target, f.Problem = found.Version, found.Target, found.Problem
			}
			s.Listed(1)
			mu.Lock()
			defer mu.Unlock()
			all.add(f)
			left[f.to.Table]--
			if wanted && left[f.to.Table] == 0 && ctx.Err() == nil {
				send(all.value(all.named(f.to.Table)))
			}
			return ctx.Err()
		}))
	}
	return pool.Wait()
}

func (s Files) stat(ctx context.Context, path string) (o store.Object) {
	lake, err := s.Stores.For(ctx, path)
	if err == nil {
		o, err = lake.Stat(ctx, path)
	}
	o.Path, o.Err = path, err
	return o
}

// Trace implements source.Source. A path that the list does not name is none of this source's.
func (s Files) Trace(ctx context.Context, space *spill.Space, query source.Query) (source.Traces, error) {
	return s.Identify(ctx, space, query, func(path string) source.Trace { return source.Trace{File: source.File{Path: path}} })
}
