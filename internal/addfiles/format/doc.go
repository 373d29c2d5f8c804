// Package format knows what a data file says about itself, in types that belong
// to no one file format: its schema, its row count and its statistics.
//
// The packages below it turn bytes into these facts, and detect picks among them.
// None trusts what it reads, and none does I/O of its own.
package format
