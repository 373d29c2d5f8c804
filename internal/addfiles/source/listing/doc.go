// Package listing has the two sources that go by paths alone: Folders lists all
// that lies below a pattern's fixed part, and Files takes the paths that a user
// names. Both send each path to the table that the router gives it. Where a
// folder has the log of a table format that is asked for, Folders has that log
// give the files instead.
package listing
