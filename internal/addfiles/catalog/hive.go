package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/user"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go/catalog/hive"
	"github.com/apache/thrift/lib/go/thrift"
	"github.com/beltran/gohive/hive_metastore"
)

const (
	// The names are those of Hive's own client and of Iceberg's in Java, and then of PyIceberg.
	hiveTLSKey, hiveTrustKey = "hive.metastore.use.SSL", "hive.metastore.truststore.path"
	tableOwnerKey            = "hive.metastore.table.owner"
	databaseOwnerKey         = "hive.metastore.database.owner"
	ownerKey, ugiKey         = "owner", "ugi"
)

// openHive gives iceberg-go a client of our own. Its own has one connection, which calls
// from several goroutines garble, and it waits for ever.
func (*connector) openHive(ctx context.Context, c *Catalog) error {
	pool, err := c.dialHive(ctx)
	if err != nil {
		return err
	}
	client := metastore{hive_metastore.NewThriftHiveMetastoreClient(pool), pool, c.Properties}
	c.inner = hive.NewCatalogWithClient(client, c.Properties)
	c.release = func() { _ = client.Close() }
	return nil
}

// HiveClient is for a Hive metastore that is a source. It is safe for concurrent use, and its connections have to be closed.
func (a Address) HiveClient(ctx context.Context) (thrift.TClient, io.Closer, error) {
	pool, err := a.dialHive(ctx)
	return pool, pool, err
}

// dialHive makes a first connection: a metastore that is down must fail the run, even if no table is asked for.
func (a Address) dialHive(ctx context.Context) (*thriftPool, error) {
	pool, err := a.thriftPool()
	if err != nil {
		return nil, err
	}
	return pool, pool.use(ctx, func(net.Conn) error { return nil })
}

func (a Address) thriftPool() (*thriftPool, error) {
	addresses, err := metastoreAddresses(a.URI)
	if err != nil {
		return nil, err
	}
	pool := newThriftPool(addresses)
	pool.user, pool.group, _ = strings.Cut(a.Properties[ugiKey], ":")
	secure, err := strconv.ParseBool(cmp.Or(a.Properties[hiveTLSKey], "false"))
	if err != nil {
		return nil, fmt.Errorf("the property %s is %q; write true or false", hiveTLSKey, a.Properties[hiveTLSKey])
	}
	caKey := caBundleKey
	if a.Properties[hiveTrustKey] != "" {
		caKey = hiveTrustKey
	}
	if secure {
		pool.tls, err = a.tlsConfig(caKey)
	}
	return pool, err
}

// metastore is the generated client in the shape that iceberg-go wants.
type metastore struct {
	*hive_metastore.ThriftHiveMetastoreClient
	*thriftPool
	properties map[string]string
}

// GetTable avoids get_table, which Hive 4.0.1 dropped.
func (m metastore) GetTable(ctx context.Context, database, name string) (*hive_metastore.Table, error) {
	result, err := m.GetTableReq(ctx, &hive_metastore.GetTableRequest{DbName: database, TblName: name})
	if err != nil {
		return nil, err
	}
	return result.Table, nil
}

// currentUser is who owns what is created, unless a property names another.
func (m metastore) currentUser() string {
	if name := cmp.Or(m.user, os.Getenv("HADOOP_USER_NAME")); name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return ""
}

func (m metastore) CreateDatabase(ctx context.Context, database *hive_metastore.Database) error {
	database.OwnerName, database.OwnerType = new(cmp.Or(m.properties[databaseOwnerKey], m.currentUser())), new(hive_metastore.PrincipalType_USER)
	return m.ThriftHiveMetastoreClient.CreateDatabase(ctx, database)
}

func (m metastore) CreateTable(ctx context.Context, t *hive_metastore.Table) error {
	t.Owner = cmp.Or(t.Parameters[tableOwnerKey], t.Parameters[ownerKey], m.properties[tableOwnerKey], m.currentUser())
	t.OwnerType = hive_metastore.PrincipalType_USER
	return noteWrite(ctx, m.ThriftHiveMetastoreClient.CreateTable(ctx, t))
}

// AlterTable asks for a conditional update besides the lock, which writers with engine.hive.lock-enabled=false do not take.
// A metastore from before HIVE-26882 ignores that, and such writers must not use one.
func (m metastore) AlterTable(ctx context.Context, database, name string, t *hive_metastore.Table) error {
	return noteWrite(ctx, m.AlterTableWithEnvironmentContext(ctx, database, name, t, &hive_metastore.EnvironmentContext{Properties: map[string]string{
		"expected_parameter_key": hive.MetadataLocationKey, "expected_parameter_value": t.Parameters[hive.PreviousMetadataLocationKey],
		// Or the metastore would list the table's folder.
		"DO_NOT_UPDATE_STATS": "true",
	}}))
}

// noteWrite tells the exchange whether the metastore answered a call that changes a table.
func noteWrite(ctx context.Context, err error) error {
	write, _ := ctx.Value(exchangeKey{}).(*exchange)
	if write == nil || errors.As(err, new(unsent)) {
		return err
	}
	exception, raised := errors.AsType[thrift.TException](err)
	write.answered = raised && exception.TExceptionType() == thrift.TExceptionTypeCompiled
	write.outcomeUnknown = write.outcomeUnknown || !write.answered
	return err
}

func (m metastore) CheckLock(ctx context.Context, id int64) (*hive_metastore.LockResponse, error) {
	return m.ThriftHiveMetastoreClient.CheckLock(ctx, &hive_metastore.CheckLockRequest{Lockid: id})
}

func (m metastore) Unlock(ctx context.Context, id int64) error {
	return m.ThriftHiveMetastoreClient.Unlock(ctx, &hive_metastore.UnlockRequest{Lockid: id})
}
