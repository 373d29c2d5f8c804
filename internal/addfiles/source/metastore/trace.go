package metastore

import (
	"context"
	"errors"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Trace implements source.Source. A path in a partition that was dropped or moved is no longer the source's, even if the file is still there.
func (s Source) Trace(ctx context.Context, space *spill.Space, query source.Query) (source.Traces, error) {
	origin := query.Table.Origin
	traces, err := s.Identify(ctx, space, query, func(path string) source.Trace {
		trace := source.Trace{File: source.File{Path: path}}
		if origin == nil || origin.Claims == nil || !origin.Claims(path) {
			return trace
		}
		trace.Whereabouts = source.Absent
		// A Delta table's paths do not tell their partitions.
		if origin.PartitionOf != nil {
			trace.File.Partition = origin.PartitionOf(path)
		}
		return trace
	})
	if err == nil && query.LookAgain && query.Table.Complete && origin != nil && origin.PartitionOf != nil {
		traces.Files, err = s.lookAgain(ctx, space, query.Table, traces.Files)
	}
	return traces, err
}

// lookAgain finds the live files that arrived, and that another run registered, after this one had read the table.
func (s Source) lookAgain(ctx context.Context, space *spill.Space, table source.Table, traces spill.Run[source.Trace]) (spill.Run[source.Trace], error) {
	mayHaveArrived := func(t *source.Trace) bool { return t.Stored.Live && t.Whereabouts != source.Listed }
	if first, err := traces.Find(mayHaveArrived); first == nil || err != nil {
		return traces, err
	}
	s.Space, s.Listed = space, func(int) {}
	now, err := s.readAgain(ctx, table.Name, route.ParseTableName(table.Origin.Route))
	if err != nil {
		return traces, err
	}
	// In the order of the paths as they are stored, which for a file that we registered is how the source spells it.
	return spill.Write(space, func(add func(source.Trace) error) error {
		return spill.Join(traces, now, func(t *source.Trace, found []source.File) error {
			trace := *t
			if mayHaveArrived(t) && len(found) > 0 && found[0].Size == t.Stored.Size {
				trace.Whereabouts, trace.File = source.Arrived, found[0]
			}
			return add(trace)
		})
	})
}

func (s Source) readAgain(ctx context.Context, destination string, name route.TableName) (files spill.Run[source.File], _ error) {
	search, err := s.begin(ctx, source.Selection{})
	if err != nil {
		return files, err
	}
	defer search.client.Close()
	found, err := search.client.Table(ctx, name.Database, name.Table)
	if err != nil {
		return files, err
	}
	table := search.read(ctx, destination, []entry{{name: name, Table: &found}})
	if table.Refusal != nil {
		return files, errors.New(table.Refusal.Cause)
	}
	return table.Files, table.Err
}
