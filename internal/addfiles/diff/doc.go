// Package diff compares the files that a source gives a table with those in the
// table's history, and says of each whether it is new, unchanged, changed, gone
// or retired. It is pure: no context, no clock, and no I/O beyond its runs.
package diff
