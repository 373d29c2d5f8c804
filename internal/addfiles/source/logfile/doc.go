// Package logfile has what the readers of table logs share: listing a log's folder, reading its files
// in pieces, the URIs by which it names data files, and the times of its versions.
package logfile
