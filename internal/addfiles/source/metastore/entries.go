package metastore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
)

// databasesAtOnce is the number of databases whose tables are asked for side by side.
const databasesAtOnce = 4

// entry is a table of the metastore that has files to give.
type entry struct {
	name route.TableName
	*Table
}

// entries is which tables of the metastore go to which of ours. All must be known before any is read, since two may go to one.
type entries struct {
	mu sync.Mutex
	// byDestination has each list in the order of names.
	byDestination map[string][]entry
	// leftOut are the destinations of the tables in exclude.
	leftOut map[string]bool
	// anyMatched is set once table_pattern has matched a name, and anyUnread once a database has failed.
	anyMatched, anyUnread bool
}

func (s *search) findEntries(ctx context.Context) (*entries, error) {
	pattern := s.Router.TablePattern()
	databases := []string{pattern.Fixed().Database}
	if databases[0] == "" {
		all, err := s.client.Databases(ctx)
		if err != nil {
			return nil, s.unusable(err)
		}
		databases = slices.DeleteFunc(all, func(name string) bool { return !pattern.MatchesDatabase(name) })
	}
	found := &entries{byDestination: map[string][]entry{}, leftOut: map[string]bool{}}
	pool, ctx := errgroup.WithContext(ctx)
	pool.SetLimit(databasesAtOnce)
	for _, database := range databases {
		pool.Go(finding.Guarded(func() error { return s.findInDatabase(ctx, database, found) }))
	}
	err := pool.Wait()
	for _, sources := range found.byDestination {
		slices.SortFunc(sources, func(a, b entry) int { return cmp.Compare(a.name.String(), b.name.String()) })
	}
	return found, err
}

func (s *search) findInDatabase(ctx context.Context, database string, found *entries) error {
	tables, err := s.tablesOf(ctx, database, func(table string) bool {
		name := route.TableName{Database: database, Table: table}
		return s.wants(name, found)
	})
	found.mu.Lock()
	defer found.mu.Unlock()
	isNamed := s.Router.TablePattern().Fixed().Database != ""
	switch everyTable := (route.TableName{Database: database, Table: "*"}); {
	case err == nil, errors.Is(err, ErrNotFound) && !isNamed:
	case errors.Is(err, ErrNotFound):
		return fmt.Errorf("%s has no database %q. Check table_pattern, and that the credentials may see that database", s.Name, database)
	case isNamed, ctx.Err() != nil:
		return s.unusable(err)
	case !s.Router.ExcludesTable(everyTable):
		found.anyUnread = true
		return s.leftovers.reject(s.Space.Child(), everyTable.String(), finding.New(finding.ReadFailed,
			"the tables of that database cannot be read from %s: %s If they are not wanted, add %q to exclude", s.Name, finding.Sentence(s.Redactor.Text(err)), everyTable))
	default:
		s.watch(everyTable.String(), everyTable.String(), true)
	}
	for i := range tables {
		e := entry{name: route.TableName{Database: database, Table: tables[i].Name}, Table: &tables[i]}
		switch to := s.Router.RouteTable(e.name); {
		case e.skippedAs() != "":
			s.leftovers.skip(e.skippedAs(), e.name)
		case to.Problem == nil:
			found.byDestination[to.Table] = append(found.byDestination[to.Table], e)
		default:
			if err := s.leftovers.reject(s.Space.Child(), e.name.String(), to.Problem); err != nil {
				return err
			}
		}
	}
	return nil
}

// tablesOf asks for a table by its name where the pattern spells that out, which takes fewer rights and requests.
func (s *search) tablesOf(ctx context.Context, database string, wanted func(name string) bool) ([]Table, error) {
	name := s.Router.TablePattern().Fixed().Table
	if name == "" {
		return s.client.Tables(ctx, database, wanted)
	}
	// The entry of another shard's table is not asked for. That one is never wanted, but has to be accounted for.
	if to := s.Router.RouteTable(route.TableName{Database: database, Table: name}); !s.selection.Shard.Has(to.Table) && !wanted(name) {
		return nil, nil
	}
	table, err := s.client.Table(ctx, database, name)
	if errors.Is(err, ErrNotFound) || err == nil && !wanted(name) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	table.Name = name
	return []Table{table}, nil
}

// wants reports whether a table's entry has to be read, and accounts for an excluded one.
func (s *search) wants(name route.TableName, found *entries) bool {
	to := s.Router.RouteTable(name)
	if to == (route.Destination{}) {
		return false
	}
	found.mu.Lock()
	defer found.mu.Unlock()
	found.anyMatched = true
	if !s.selection.Shard.Has(to.Table) {
		s.leftovers.leave(name, to)
		return false
	}
	if to.Skip {
		found.leftOut[to.Table] = true
		s.leftovers.skip(excluded, name)
		s.watch(name.String(), name.String(), true)
		return false
	}
	return s.selection.Wants(to.Table)
}
