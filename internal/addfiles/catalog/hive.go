package catalog

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"time"

	"github.com/apache/iceberg-go/catalog/hive"
	"github.com/apache/thrift/lib/go/thrift"
	"github.com/beltran/gohive/hive_metastore"
)

const (
	hiveConnections = 4
	// hiveTimeout is the default of Hive's own client.
	hiveTimeout = 10 * time.Minute
)

// openHive gives iceberg-go a client of our own. Its own has one connection, which calls
// from several goroutines garble, and it waits for ever.
func (*connector) openHive(ctx context.Context, c *Catalog) error {
	u, err := url.Parse(c.URI)
	if err != nil {
		return err
	}
	pool := &thriftPool{address: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "9083")), idle: make(chan net.Conn, hiveConnections)}
	for range hiveConnections {
		pool.idle <- nil
	}
	// A metastore that is down must fail the run, even if no table is asked for.
	if err := pool.use(ctx, func(net.Conn) error { return nil }); err != nil {
		return err
	}
	client := metastore{hive_metastore.NewThriftHiveMetastoreClient(pool), pool}
	c.inner = hive.NewCatalogWithClient(client, c.Properties)
	c.release = func() { _ = client.Close() }
	return nil
}

// metastore is the generated client in the shape that iceberg-go wants.
type metastore struct {
	*hive_metastore.ThriftHiveMetastoreClient
	*thriftPool
}

// GetTable avoids get_table, which Hive 4.0.1 dropped.
func (m metastore) GetTable(ctx context.Context, database, name string) (*hive_metastore.Table, error) {
	result, err := m.GetTableReq(ctx, &hive_metastore.GetTableRequest{DbName: database, TblName: name})
	if err != nil {
		return nil, err
	}
	return result.Table, nil
}

func (m metastore) CheckLock(ctx context.Context, id int64) (*hive_metastore.LockResponse, error) {
	return m.ThriftHiveMetastoreClient.CheckLock(ctx, &hive_metastore.CheckLockRequest{Lockid: id})
}

func (m metastore) Unlock(ctx context.Context, id int64) error {
	return m.ThriftHiveMetastoreClient.Unlock(ctx, &hive_metastore.UnlockRequest{Lockid: id})
}

// thriftPool gives each call a connection to itself.
type thriftPool struct {
	address string
	// idle holds nil for each connection that is yet to be made.
	idle chan net.Conn
}

func (p *thriftPool) Call(ctx context.Context, method string, args, result thrift.TStruct) (meta thrift.ResponseMeta, err error) {
	err = p.use(ctx, func(conn net.Conn) (err error) {
		protocol := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportRW(conn), nil)
		meta, err = thrift.NewTStandardClient(protocol, protocol).Call(ctx, method, args, result)
		return err
	})
	return meta, err
}

// use lends a connection, and drops it if the call fails, since an answer may still be on its way.
func (p *thriftPool) use(ctx context.Context, call func(net.Conn) error) (err error) {
	var conn net.Conn
	select {
	case conn = <-p.idle:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	defer func() { p.idle <- conn }()
	ctx, cancel := context.WithTimeoutCause(ctx, hiveTimeout, fmt.Errorf("%w after %s", errTimeout, hiveTimeout))
	defer cancel()
	if conn == nil {
		if conn, err = (&net.Dialer{Timeout: defaultTimeout}).DialContext(ctx, "tcp", p.address); err != nil {
			return err
		}
	}
	lent := conn
	stop := context.AfterFunc(ctx, func() { _ = lent.Close() })
	err = call(conn)
	if !stop() || err != nil {
		_ = conn.Close()
		conn = nil
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func (p *thriftPool) Close() error {
	for range hiveConnections {
		if conn := <-p.idle; conn != nil {
			_ = conn.Close()
		}
		defer func() { p.idle <- nil }()
	}
	return nil
}
