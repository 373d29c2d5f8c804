package metastore

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/listing"
)

const (
	// tablesAtOnce bounds the lists of partitions that are in memory while their folders are listed.
	tablesAtOnce = 12
	// listingsAtOnce is the number of folders that are listed side by side, over all tables.
	listingsAtOnce = 32
)

// Source is the tables of a metastore that the router's table pattern matches.
type Source struct {
	listing.Lake
	// Kind is "Hive" or "Glue", and Name is for messages, as in "the Hive metastore at thrift://host:9083".
	Kind, Name string
	Connect    func(ctx context.Context) (Client, error)
	// Hint says what to do about a call that failed.
	Hint func(err error) string
	// Delta reads the Delta tables among them.
	Delta source.Log
	// IsCatalog is set if our own tables are entered in this same metastore.
	IsCatalog bool
}

// search is one pass over the metastore.
type search struct {
	Source
	client    Client
	selection source.Selection
	leftovers *leftovers
	listings  *semaphore.Weighted
	// peeks has a func() peek for each folder in which logs were looked for.
	peeks sync.Map
}

func (s Source) begin(ctx context.Context, selection source.Selection) (*search, error) {
	client, err := s.Connect(ctx)
	if err != nil {
		return nil, s.unusable(err)
	}
	return &search{Source: s, client: client, selection: selection, leftovers: newLeftovers(s.Router), listings: semaphore.NewWeighted(listingsAtOnce)}, nil
}

func (s Source) unusable(err error) error {
	return fmt.Errorf("%s cannot be read: %s %s", s.Name, finding.Sentence(s.Redactor.Text(err)), s.Hint(err))
}

// Tables implements source.Source. A table is yielded as soon as its own folders have been listed.
func (s Source) Tables(ctx context.Context, selection source.Selection) iter.Seq2[source.Table, error] {
	return listing.Stream(ctx, selection.AsOf, func(ctx context.Context, send func(source.Table)) error {
		search, err := s.begin(ctx, selection)
		if err != nil {
			return err
		}
		defer search.client.Close()
		return search.run(ctx, send)
	})
}

func (s *search) run(ctx context.Context, send func(source.Table)) error {
	found, err := s.findEntries(ctx)
	if err != nil {
		return err
	}
	var pool errgroup.Group
	pool.SetLimit(tablesAtOnce)
	for _, name := range slices.Sorted(maps.Keys(found.byDestination)) {
		pool.Go(func() error {
			if table := s.read(ctx, name, found.byDestination[name]); ctx.Err() == nil {
				send(table)
			}
			return ctx.Err()
		})
	}
	if err := pool.Wait(); err != nil {
		return err
	}
	s.sendOrphans(found, send)
	if s.selection.Only != nil {
		send(source.Table{})
		return nil
	}
	if !found.anyMatched && !found.anyUnread {
		s.leftovers.warn(finding.Warn(finding.NothingMatched, "table_pattern matches no table in %s. Check its spelling, and that the credentials may see the tables.", s.Name))
	}
	leftovers, err := s.leftovers.finish(s.Space.Child())
	if err == nil {
		send(source.Table{Leftovers: leftovers})
	}
	return err
}

// sendOrphans yields the tables that were asked for by name, and to which the metastore gives nothing.
// They are never complete: dropping a source table, as one does after a migration, must not empty the table that took its place.
func (s *search) sendOrphans(found *entries, send func(source.Table)) {
	var orphans []string
	names := slices.Concat(s.selection.Remembered, slices.Collect(maps.Keys(s.selection.Only)))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		switch {
		case found.byDestination[name] != nil, !s.selection.Wants(name):
		case s.selection.Only != nil:
			send(source.Table{Name: name, Refusal: refuse("The source table is gone", "%s no longer gives it a table. Plan again", s.Name)})
		case !found.leftOut[name]:
			orphans = append(orphans, name)
			send(source.Table{Name: name})
		}
	}
	if len(orphans) > 0 {
		s.leftovers.warn(finding.Warn(finding.SourceGone, "No table of %s goes to %s any more, so nothing is added or removed there, in any mode. "+
			"Dropping a managed table also deletes its files, which an audit would show.", s.Name, abridged(orphans)))
	}
}
