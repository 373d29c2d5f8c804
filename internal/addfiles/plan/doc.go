// Package plan decides everything about one table: its verdict, its schema, the
// files that it takes, the error rows and the warnings.
//
// There is one Plan value. The report is rendered from it and the commit carries
// it out, so a check added here reaches both. Deciding is pure: no context, no
// clock, and no I/O beyond its runs. It passes over the files a few times, and
// keeps in memory only what is true of a whole class of them.
package plan
