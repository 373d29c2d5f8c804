// Package listing has the two sources that go by paths alone: Folders lists all
// that lies below a pattern's fixed part, and Files takes the paths that a user
// names. Both send each path to the table that the router gives it.
package listing
