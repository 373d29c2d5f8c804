// Package parquet turns a Parquet file's footer into its schema, row count and statistics.
//
// parquet-go decodes a Parquet schema, once for all files that share it. Row
// groups are read by a cursor of our own, because parquet-go's structures report
// a missing null count as zero, lack the exactness flags and the NaN count, and
// are allocated from lengths that a damaged file can inflate to hundreds of gigabytes.
package parquet
