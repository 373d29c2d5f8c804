package listing

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// Lake is what both sources need.
type Lake struct {
	Router   *route.Router
	Stores   store.Opener
	Redactor finding.Redactor
	// InWarehouse, if set, tells the paths that Stores reaches with other properties than the source's.
	InWarehouse func(path string) bool
	// Space gets the lists of files.
	Space *spill.Space
	// OwnFiles are local files and folders that we write ourselves. They are skipped, should they lie in the lake.
	OwnFiles []string
	// Logs read the folders of other table formats, by the name of the log's own folder. A table of any other format is refused.
	Logs map[string]source.Log
	// ZoneOf returns a table's source_time_zone, or nil.
	ZoneOf func(table string) *time.Location
	// Listed is told the number of paths in each batch.
	Listed func(paths int)
}

// cannotList explains a folder that cannot be listed.
func (l Lake) cannotList(folder string, err error) error {
	remedy := "Check the storage properties in the provider block and that the store is up, then plan again."
	switch {
	case errors.Is(err, store.ErrNotFound):
		remedy = "Check the bucket and folder in path_pattern, and create them if they are new."
	case errors.Is(err, store.ErrDenied):
		remedy = "Check the storage credentials, and that they may list that folder."
	}
	return fmt.Errorf("%s cannot be listed: %s %s", finding.Plain(folder), finding.Sentence(l.Redactor.Text(err)), remedy)
}

// Record is an object as a file without a partition.
func (l Lake) Record(o store.Object) source.File {
	if o.Err != nil {
		return source.File{Path: o.Path, Version: source.UnknownVersion, Target: o.Target, Problem: store.Problem(o.Err, l.Redactor)}
	}
	version := source.Version{Size: o.Size, ModTime: o.ModTime, ETag: o.ETag, Revision: o.Revision}
	return source.File{Path: o.Path, Version: version, Target: o.Target, Archived: o.Archived}
}

// Stream turns a search, which may send from any goroutine, into the sequence that Source.Tables returns.
func Stream(ctx context.Context, asOf source.Cutoff, search func(ctx context.Context, send func(source.Table)) error) iter.Seq2[source.Table, error] {
	return func(yield func(source.Table, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var err error
		found := make(chan source.Table)
		go func() {
			defer close(found)
			err = finding.Guarded(func() error {
				if err := await(ctx, asOf); err != nil {
					return err
				}
				return search(ctx, func(t source.Table) { found <- t })
			})()
		}()
		wanted := true
		for t := range found {
			wanted = wanted && yield(t, nil)
			if !wanted {
				cancel()
			}
		}
		if wanted && err != nil {
			yield(source.Table{}, err)
		}
	}
}

// await lets the cut-off's second pass, so that every listing sees the same files before it.
func await(ctx context.Context, cutoff source.Cutoff) error {
	// File times come from a clock that ticks a little late. A cut-off well in the future holds nothing back.
	const lag, longest = 20 * time.Millisecond, 5 * time.Second
	wait := time.Until(cutoff.Truncate(time.Second).Add(time.Second + lag))
	if cutoff.IsZero() || wait <= 0 || wait >= longest {
		return nil
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}
