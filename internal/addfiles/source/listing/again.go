package listing

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// absentee is a trace in the order of the lake's paths.
type absentee struct{ source.Trace }

func (a *absentee) Key() string { return a.File.Path }

// lookAgain finds the live files that arrived, and that another run registered, after this one had listed the lake.
func (s Folders) lookAgain(ctx context.Context, space *spill.Space, traces spill.Run[source.Trace]) (spill.Run[source.Trace], error) {
	folder := ""
	absent, err := spill.Sort(space, func(add func(absentee) error) error {
		return traces.Each(func(t *source.Trace) error {
			if t.Whereabouts != source.Absent || !t.Stored.Live {
				return nil
			}
			folder = location.CommonFolder(cmp.Or(folder, t.File.Path), t.File.Path)
			return add(absentee{*t})
		})
	})
	if err != nil || absent.Len() == 0 {
		return traces, err
	}
	listed, err := s.listAgain(ctx, space, folder)
	if err != nil {
		return traces, err
	}
	arrived, err := spill.Sort(space, func(add func(source.Trace) error) error {
		return spill.Join(absent, listed, func(a *absentee, found []source.File) error {
			if len(found) == 0 || found[0].Size != a.Stored.Size {
				return nil
			}
			trace := a.Trace
			trace.Whereabouts, trace.File.Version = source.Arrived, found[0].Version
			return add(trace)
		})
	})
	if err != nil {
		return traces, err
	}
	return spill.Write(space, func(add func(source.Trace) error) error {
		return spill.EachDistinct([]spill.Run[source.Trace]{arrived, traces}, func(t *source.Trace) error { return add(*t) })
	})
}

func (s Folders) listAgain(ctx context.Context, space *spill.Space, folder string) (spill.Run[source.File], error) {
	return spill.Sort(space, func(add func(source.File) error) error {
		lake, err := s.Stores.For(ctx, folder)
		if err != nil {
			return err
		}
		var (
			mu     sync.Mutex
			addErr error
		)
		err = lake.List(ctx, folder, store.ListOptions{Fate: s.Router.Fate}, func(batch store.Batch) {
			mu.Lock()
			defer mu.Unlock()
			for _, o := range batch.Objects {
				if addErr == nil {
					addErr = add(s.Record(o))
				}
			}
		})
		if errors.Is(err, store.ErrNotFound) {
			return nil
		}
		return cmp.Or(err, addErr)
	})
}
