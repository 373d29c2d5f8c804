// Package audit judges whether a table equals its source, whoever made the table.
//
// It holds the current snapshot's entries against the source's files, their footers and, if asked, their
// values. Rows that compaction moved are compared by their totals. What differs is a finding, and what
// could not be compared is said. It writes nothing.
package audit
