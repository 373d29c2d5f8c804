// Package hivetable enters tables of plain files into a Hive metastore, for the provider to take as its source.
package hivetable

import (
	"context"
	"errors"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"
	hms "github.com/beltran/gohive/hive_metastore"
)

// Format is the classes by which Hive reads and writes files.
type Format struct{ Input, Output, SerDe string }

const classes = "org.apache.hadoop.hive."

// The formats.
var (
	Parquet = Format{classes + "ql.io.parquet.MapredParquetInputFormat", classes + "ql.io.parquet.MapredParquetOutputFormat", classes + "ql.io.parquet.serde.ParquetHiveSerDe"}
	Text    = Format{"org.apache.hadoop.mapred.TextInputFormat", classes + "ql.io.HiveIgnoreKeyTextOutputFormat", classes + "serde2.lazy.LazySimpleSerDe"}
	Symlink = Format{classes + "ql.io.SymlinkTextInputFormat", Text.Output, Parquet.SerDe}
)

// Table is an external table, or a view.
type Table struct {
	Name, Location string
	Format
	// Columns and Keys are each a name and a type, with a blank between them.
	Columns, Keys []string
	Parameters    map[string]string
	// Partitions has the location of each by its values, with slashes between them.
	Partitions map[string]string
	IsView     bool
}

// Type is as a metastore has it.
func (t Table) Type() string {
	if t.IsView {
		return "VIRTUAL_VIEW"
	}
	return "EXTERNAL_TABLE"
}

// Database is one in a metastore, with a connection to that. It is for one goroutine.
type Database struct {
	Name string
	*hms.ThriftHiveMetastoreClient
	net.Conn
}

// Create makes an empty database, with a folder for the tables that name no location.
func Create(ctx context.Context, uri, name, location string) (*Database, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(uri, "thrift://"))
	if err != nil {
		return nil, err
	}
	protocol := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportRW(conn), nil)
	d := &Database{Name: name, ThriftHiveMetastoreClient: hms.NewThriftHiveMetastoreClient(thrift.NewTStandardClient(protocol, protocol)), Conn: conn}
	if err := d.CreateDatabase(ctx, &hms.Database{Name: name, LocationUri: location}); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return d, nil
}

// Add enters a table with its partitions.
func (d *Database) Add(ctx context.Context, t Table) error {
	// Or the metastore would list each folder.
	parameters := map[string]string{"EXTERNAL": "TRUE", "DO_NOT_UPDATE_STATS": "true"}
	maps.Copy(parameters, t.Parameters)
	err := d.CreateTable(ctx, &hms.Table{
		DbName: d.Name, TableName: t.Name, TableType: t.Type(), Sd: t.storage(t.Location), PartitionKeys: fields(t.Keys), Parameters: parameters, WriteId: -1,
	})
	if err != nil || len(t.Partitions) == 0 {
		return err
	}
	var partitions []*hms.Partition
	for _, values := range slices.Sorted(maps.Keys(t.Partitions)) {
		partitions = append(partitions, &hms.Partition{DbName: d.Name, TableName: t.Name, Values: strings.Split(values, "/"), Sd: t.storage(t.Partitions[values]), WriteId: -1})
	}
	_, err = d.AddPartitions(ctx, partitions)
	return err
}

func (t Table) storage(location string) *hms.StorageDescriptor {
	return &hms.StorageDescriptor{
		Cols: fields(t.Columns), Location: location, InputFormat: t.Input, OutputFormat: t.Output, NumBuckets: -1,
		SerdeInfo: &hms.SerDeInfo{SerializationLib: t.SerDe, Parameters: map[string]string{"serialization.format": "1"}},
	}
}

func fields(columns []string) (all []*hms.FieldSchema) {
	for _, column := range columns {
		name, hiveType, _ := strings.Cut(column, " ")
		all = append(all, &hms.FieldSchema{Name: name, Type: hiveType})
	}
	return all
}
