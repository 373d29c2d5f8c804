// Package follow decides what a table has to give up and take in again in order to follow its source.
//
// It knows which files are a registration's own, where the rows of a compacted file went, and what
// can still be proven after snapshots have expired. It is pure.
package follow
