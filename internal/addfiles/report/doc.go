// Package report shows plans to people and programs: as rows, as the text in a
// diff, as a file of error rows, and as progress while they are made. It decides nothing.
package report
