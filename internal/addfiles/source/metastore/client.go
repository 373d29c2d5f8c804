package metastore

import (
	"context"
	"errors"
	"strings"
)

// ErrNotFound is a Client's error for a database or a table that does not exist.
var ErrNotFound = errors.New("it does not exist")

// Client reads a metastore, and has no way to change it. It is safe for concurrent use.
type Client interface {
	Databases(ctx context.Context) ([]string, error)
	// Tables returns those of a database whose names are wanted, in any order.
	Tables(ctx context.Context, database string, wanted func(name string) bool) ([]Table, error)
	Table(ctx context.Context, database, name string) (Table, error)
	// Partitions returns all of them, in any order, or an error.
	Partitions(ctx context.Context, database, table string) ([]Partition, error)
	Close() error
}

// Table is a metastore's entry for a table, in the terms that Hive and Glue share.
type Table struct {
	Name string
	// Type is such as EXTERNAL_TABLE or VIRTUAL_VIEW.
	Type string
	// IsLink is set if the entry only points to a table of another catalog.
	IsLink                 bool
	Columns, PartitionKeys []Column
	Parameters             Parameters
	Storage
	// Err is set, and only Name beside it, if the entry could not be read.
	Err error
}

// Column has its type in Hive's notation.
type Column struct{ Name, Type, Comment string }

// Storage says where the files of a table or a partition lie, and how they are read.
type Storage struct {
	Location           string
	InputFormat, SerDe string
	// Settings are the SerDe's parameters.
	Settings Parameters
	// IsScattered is set if there are files elsewhere than directly in Location: Hive's skewed folders, or Glue's additional locations.
	IsScattered bool
}

// Partition has a value for each of its table's keys.
type Partition struct {
	Values []string
	Storage
}

// Parameters have keys in any letter case, as the engines that wrote them differ.
type Parameters map[string]string

// Get returns "" for a key that is missing.
func (p Parameters) Get(key string) string {
	if value, found := p[key]; found {
		return value
	}
	spelling := ""
	for k := range p {
		if strings.EqualFold(k, key) {
			spelling = max(spelling, k)
		}
	}
	return p[spelling]
}

// Is reports whether a key has a value, in any letter case.
func (p Parameters) Is(key, value string) bool {
	return strings.EqualFold(strings.TrimSpace(p.Get(key)), value)
}
