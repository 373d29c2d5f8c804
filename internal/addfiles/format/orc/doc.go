// Package orc reads an ORC file's row count and top-level columns from its footer.
package orc
