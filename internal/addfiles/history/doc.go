// Package history knows which files a table holds, and which it once held.
//
// Read lists both from the retained snapshots. Where snapshots have expired, the
// Lineage says which files may have been in them, going by the Watermark that
// each of our commits leaves in the table's properties. Only Read does I/O.
package history
