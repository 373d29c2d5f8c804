// Package avro reads an Avro data file's top-level columns from its header, and counts its rows.
package avro
