// Package values reads the values of a Parquet file's columns, and sums them up as a footer would.
//
// arrow-go decodes the pages, since it limits their sizes before it allocates. One column of one
// row group is open at a time, so memory is bounded by a page and a dictionary, whatever the file's size.
package values
