// Package hive reads a Hive metastore over Thrift, from Hive 2 to Hive 4.
package hive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"
	hms "github.com/beltran/gohive/hive_metastore"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/metastore"
)

// The metastore has no pages, so entries are asked for by name, in batches. That of partitions is the default of Hive's own client.
const (
	tablesPerCall     = 100
	partitionsPerCall = 300
)

type client struct {
	connections thrift.TClient
	io.Closer
}

// New takes connections that bound the calls in flight.
func New(connections thrift.TClient, closer io.Closer) metastore.Client {
	return client{connections: connections, Closer: closer}
}

// server is for one call: the generated client notes each answer in itself, without a lock.
func (c client) server() *hms.ThriftHiveMetastoreClient {
	return hms.NewThriftHiveMetastoreClient(c.connections)
}

func (c client) Databases(ctx context.Context) ([]string, error) {
	return c.server().GetAllDatabases(ctx)
}

func (c client) Tables(ctx context.Context, database string, wanted func(name string) bool) ([]metastore.Table, error) {
	names, err := c.server().GetAllTables(ctx, database)
	if err == nil && len(names) == 0 {
		// A database that is missing has no tables either.
		_, err = c.server().GetDatabase(ctx, database)
	}
	if err != nil {
		return nil, explained(err)
	}
	var tables []metastore.Table
	for batch := range slices.Chunk(slices.DeleteFunc(names, func(name string) bool { return !wanted(name) }), tablesPerCall) {
		more, err := c.tablesOrErrors(ctx, database, batch)
		if err != nil {
			return nil, err
		}
		tables = append(tables, more...)
	}
	return tables, nil
}

// tablesOrErrors halves a batch that the server rejects, until the table that it has an objection to stands alone.
func (c client) tablesOrErrors(ctx context.Context, database string, names []string) ([]metastore.Table, error) {
	tables, err := c.tables(ctx, database, names)
	switch {
	case !isAnswer(err):
		return tables, err
	case len(names) == 1:
		return []metastore.Table{{Name: names[0], Err: explained(err)}}, nil
	}
	first, err := c.tablesOrErrors(ctx, database, names[:len(names)/2])
	if err != nil {
		return nil, err
	}
	second, err := c.tablesOrErrors(ctx, database, names[len(names)/2:])
	return append(first, second...), err
}

func (c client) Table(ctx context.Context, database, name string) (metastore.Table, error) {
	tables, err := c.tables(ctx, database, []string{name})
	switch {
	case err != nil:
		return metastore.Table{}, explained(err)
	case len(tables) == 0:
		return metastore.Table{}, metastore.ErrNotFound
	}
	return tables[0], nil
}

// tables leaves out one that has been dropped since it was named.
func (c client) tables(ctx context.Context, database string, names []string) (tables []metastore.Table, _ error) {
	// Without this the server withholds an insert-only table, which would then not be refused by name.
	capabilities := &hms.ClientCapabilities{Values: []hms.ClientCapability{hms.ClientCapability_INSERT_ONLY_TABLES}}
	var entries []*hms.Table
	result, err := c.server().GetTableObjectsByNameReq(ctx, &hms.GetTablesRequest{DbName: database, TblNames: names, Capabilities: capabilities})
	if isUnknownCall(err) {
		// Before Hive 2.3.
		entries, err = c.server().GetTableObjectsByName(ctx, database, names)
	} else if err == nil {
		entries = result.Tables
	}
	for _, t := range entries {
		tables = append(tables, tableOf(t))
	}
	return tables, err
}

// Partitions starts again if one is dropped or renamed between the calls, since it would be missed under its new name.
func (c client) Partitions(ctx context.Context, database, table string) ([]metastore.Partition, error) {
	const attempts, all = 3, -1
	for attempt := 1; ; attempt++ {
		names, err := c.server().GetPartitionNames(ctx, database, table, all)
		if err != nil {
			return nil, explained(err)
		}
		partitions, err := c.partitionsNamed(ctx, database, table, names)
		switch {
		case err != nil:
			return nil, explained(err)
		case len(partitions) == len(names):
			return partitions, nil
		case attempt == attempts:
			return nil, fmt.Errorf("it names %d partitions, and then has %d of them", len(names), len(partitions))
		}
	}
}

func (c client) partitionsNamed(ctx context.Context, database, table string, names []string) ([]metastore.Partition, error) {
	if len(names) > 0 && len(names) <= partitionsPerCall {
		// All at once costs the server a quarter less than the same ones by name. One more is asked for, which would show that they have changed.
		entries, err := c.server().GetPartitions(ctx, database, table, int16(len(names)+1))
		if !isAnswer(err) {
			return appendPartitions(nil, entries), err
		}
	}
	partitions := make([]metastore.Partition, 0, len(names))
	for size := partitionsPerCall; len(names) > 0; {
		batch := names[:min(size, len(names))]
		entries, err := c.partitionBatch(ctx, database, table, batch)
		if isAnswer(err) && len(batch) > 1 {
			// A server may have a lower limit, in metastore.limit.partition.request.
			size = len(batch) / 2
			continue
		}
		if err != nil {
			return nil, err
		}
		partitions, names = appendPartitions(partitions, entries), names[len(batch):]
	}
	return partitions, nil
}

// partitionBatch tries the call that every release has so far, and then the one that Hive 4 means to replace it with.
func (c client) partitionBatch(ctx context.Context, database, table string, names []string) ([]*hms.Partition, error) {
	entries, err := c.server().GetPartitionsByNames(ctx, database, table, names)
	if !isUnknownCall(err) {
		return entries, err
	}
	result, err := c.server().GetPartitionsByNamesReq(ctx, &hms.GetPartitionsByNamesRequest{DbName: database, TblName: table, Names: names})
	if err != nil {
		return nil, err
	}
	return result.Partitions, nil
}

func isUnknownCall(err error) bool {
	failure, found := errors.AsType[thrift.TApplicationException](err)
	return found && failure.TypeId() == thrift.UNKNOWN_METHOD
}

// isAnswer reports whether the server is up, and has an objection to this call.
func isAnswer(err error) bool {
	failure, found := errors.AsType[thrift.TException](err)
	return found && (failure.TExceptionType() == thrift.TExceptionTypeCompiled || failure.TExceptionType() == thrift.TExceptionTypeApplication)
}

// explained gives an exception the server's words alone.
func explained(err error) error {
	if errors.As(err, new(*hms.NoSuchObjectException)) || errors.As(err, new(*hms.UnknownDBException)) {
		return metastore.ErrNotFound
	}
	var raised interface{ GetMessage() string }
	if errors.As(err, &raised) {
		return errors.New(raised.GetMessage())
	}
	return err
}
