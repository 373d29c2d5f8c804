// Package records reads some columns of a Parquet file row by row, for the files in which another table format keeps its log.
//
// arrow-go decodes the pages, after our own cursor has found the footer's lengths true. Memory is bounded by a page
// and a dictionary of each column that is read.
package records
