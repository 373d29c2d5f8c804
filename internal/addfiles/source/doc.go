// Package source says which files a table should hold. It has the interface of a
// source and the records that every source gives. The sources are below it.
//
// A source is only ever read.
package source
