// Package streaming reads which files the file sink of Spark Structured Streaming has committed.
//
// Its log has a file for each batch: the line "v1", and then one JSON object for each data file.
// Every so often a batch is written as N.compact, which includes all before it.
package streaming
