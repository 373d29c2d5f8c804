// Package memstore is a lake in memory, for tests. It holds any number of
// buckets, can be made to fail, and keeps a log of its reads.
package memstore
