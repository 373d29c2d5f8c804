// Package sparkschema reads the JSON in which Spark writes a schema. A Delta log holds one,
// and so does a metastore's entry for one of Spark's datasource tables.
package sparkschema
