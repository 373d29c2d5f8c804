// Package glue reads the Glue Data Catalog.
package glue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsretry "github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/retry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/metastore"
)

// The most that Glue allows.
const (
	namesPerPage      = 100
	partitionsPerPage = 1000
	segments          = 10
)

// callsAtOnce is over all tables. Glue throttles a whole account, which other jobs share.
const callsAtOnce = 10

// whenThrottled starts where the SDK's own few attempts have ended.
var whenThrottled = retry.Policy{First: time.Second, Longest: 20 * time.Second, Total: 5 * time.Minute}

type client struct {
	server *glue.Client
	// catalog is nil for that of the caller's account.
	catalog *string
	calls   *semaphore.Weighted
}

// New takes "" for the catalog of the caller's account.
func New(server *glue.Client, catalogID string) metastore.Client {
	c := client{server: server, calls: semaphore.NewWeighted(callsAtOnce)}
	if catalogID != "" {
		c.catalog = &catalogID
	}
	return c
}

func (client) Close() error { return nil }

// call keeps its turn while it waits, so that throttling slows all calls down.
func call[In, Out any](ctx context.Context, c client, operation func(context.Context, *In, ...func(*glue.Options)) (*Out, error), input *In) (*Out, error) {
	if err := c.calls.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.calls.Release(1)
	for backoff := retry.New(whenThrottled); ; {
		output, err := operation(ctx, input)
		if errors.As(err, new(*types.EntityNotFoundException)) {
			return nil, metastore.ErrNotFound
		}
		if err == nil || !awsretry.IsErrorThrottles(awsretry.DefaultThrottles).IsErrorThrottle(err).Bool() || !backoff.Retry() {
			return output, err
		}
		if err := backoff.Sleep(ctx); err != nil {
			return nil, err
		}
	}
}

// eachPage goes on for as long as there is a token, since a page may be empty without being the last.
func eachPage(fetch func(token *string) (next *string, err error)) error {
	var token *string
	for {
		next, err := fetch(token)
		switch {
		case err != nil, aws.ToString(next) == "":
			return err
		case aws.ToString(next) == aws.ToString(token):
			return errors.New("it gave the same page twice")
		}
		token = next
	}
}

func (c client) Databases(ctx context.Context) (names []string, _ error) {
	err := eachPage(func(token *string) (*string, error) {
		page, err := call(ctx, c, c.server.GetDatabases, &glue.GetDatabasesInput{CatalogId: c.catalog, MaxResults: aws.Int32(namesPerPage), NextToken: token})
		if err != nil {
			return nil, err
		}
		for _, database := range page.DatabaseList {
			names = append(names, aws.ToString(database.Name))
		}
		return page.NextToken, nil
	})
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}

func (c client) Tables(ctx context.Context, database string, wanted func(name string) bool) (tables []metastore.Table, _ error) {
	// A table that is created meanwhile may push another onto the next page too.
	seen := map[string]bool{}
	err := eachPage(func(token *string) (*string, error) {
		page, err := call(ctx, c, c.server.GetTables, &glue.GetTablesInput{CatalogId: c.catalog, DatabaseName: &database, MaxResults: aws.Int32(namesPerPage), NextToken: token})
		if err != nil {
			return nil, err
		}
		for i := range page.TableList {
			name := aws.ToString(page.TableList[i].Name)
			if !seen[name] && wanted(name) {
				tables = append(tables, tableOf(&page.TableList[i]))
			}
			seen[name] = true
		}
		return page.NextToken, nil
	})
	if err != nil {
		return nil, err
	}
	return tables, nil
}

func (c client) Table(ctx context.Context, database, name string) (metastore.Table, error) {
	found, err := call(ctx, c, c.server.GetTable, &glue.GetTableInput{CatalogId: c.catalog, DatabaseName: &database, Name: &name})
	if err != nil {
		return metastore.Table{}, err
	}
	if found.Table == nil {
		return metastore.Table{}, metastore.ErrNotFound
	}
	return tableOf(found.Table), nil
}

// Partitions takes one request for a table that fits a page, and reads any other in segments.
func (c client) Partitions(ctx context.Context, database, table string) ([]metastore.Partition, error) {
	fetch := func(ctx context.Context, segment *types.Segment, token *string) (partitions []metastore.Partition, next *string, _ error) {
		page, err := call(ctx, c, c.server.GetPartitions, &glue.GetPartitionsInput{
			CatalogId: c.catalog, DatabaseName: &database, TableName: &table, ExcludeColumnSchema: aws.Bool(true),
			MaxResults: aws.Int32(partitionsPerPage), Segment: segment, NextToken: token,
		})
		if err != nil {
			return nil, nil, err
		}
		for _, p := range page.Partitions {
			partitions = append(partitions, metastore.Partition{Values: p.Values, Storage: storageOf(p.StorageDescriptor)})
		}
		return partitions, page.NextToken, nil
	}
	if first, next, err := fetch(ctx, nil, nil); err != nil || aws.ToString(next) == "" {
		return first, err
	}
	var found [segments][]metastore.Partition
	pool, ctx := errgroup.WithContext(ctx)
	for i := range int32(segments) {
		pool.Go(func() error {
			return eachPage(func(token *string) (*string, error) {
				more, next, err := fetch(ctx, &types.Segment{SegmentNumber: i, TotalSegments: aws.Int32(segments)}, token)
				found[i] = append(found[i], more...)
				return next, err
			})
		})
	}
	if err := pool.Wait(); err != nil {
		return nil, err
	}
	// A service that only imitates Glue may give every segment all of them.
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(found[:]...), func(p metastore.Partition) bool {
		key := fmt.Sprintf("%q", p.Values)
		isRepeated := seen[key]
		seen[key] = true
		return isRepeated
	}), nil
}
