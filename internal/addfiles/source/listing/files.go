package listing

import (
	"cmp"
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
	Paths Paths
}

// namedPath is an entry of the list.
type namedPath struct{ path string }

func (p *namedPath) Key() string { return p.path }

func (p *namedPath) Transcode(c *spill.Coder) { spill.Text(c, &p.path) }

// read goes through the list once, so that all that follows sees the same one.
func (s Files) read(ctx context.Context, space *spill.Space) (spill.Run[namedPath], error) {
	return spill.Sort(space, func(add func(namedPath) error) error {
		return s.Paths.Each(func(path string) error { return cmp.Or(ctx.Err(), add(namedPath{path})) })
	})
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
			leftovers.Warnings = leftovers.Warnings.With(finding.Warn(finding.NothingMatched, "No entry of %s goes to a table.", s.Paths.Argument()))
		}
		send(source.Table{Leftovers: leftovers})
		return nil
	})
}

func (s Files) lookUp(ctx context.Context, all *tables, send func(source.Table)) error {
	scratch := s.Space.Scratch()
	defer scratch.Release()
	paths, err := s.read(ctx, scratch)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	left, r := map[string]int{}, s.newRouter()
	err = paths.Each(func(p *namedPath) error {
		left[r.route(source.File{Path: p.path}).to.Table]++
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	pool, ctx := errgroup.WithContext(ctx)
	pool.SetLimit(statsAtOnce)
	err = paths.Each(func(p *namedPath) error {
		f := r.route(source.File{Path: p.path})
		wanted := f.to.Table != "" && all.selection.Wants(f.to.Table)
		pool.Go(finding.Guarded(func() error {
			if wanted {
				found := s.Record(s.stat(ctx, f.Path))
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
		return ctx.Err()
	})
	return cmp.Or(pool.Wait(), err)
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
