// Package manifest encodes, scans and rewrites Iceberg manifests.
//
// iceberg-go's manifest writer takes longer for an entry than all else that happens
// to a file, as the benchmarks here show. It also cannot write a partition field whose
// name is not an Avro name, or two decimal ones. Manifest lists are small and are left to iceberg-go.
package manifest
