// Package vector knows deletion vectors: where a source keeps one, its bytes, which Delta Lake and Iceberg share, and the Puffin file that holds it for a table.
package vector
