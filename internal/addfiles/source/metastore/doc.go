// Package metastore is the source that takes its tables from a Hive metastore or from Glue.
//
// The metastore says which columns and partitions a table has, and where each partition lies.
// Storage says which files are in those folders. A table whose rows are anything other than
// the rows of those files, matched by column name, is refused.
package metastore
