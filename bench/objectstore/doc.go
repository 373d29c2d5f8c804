// Package objectstore stands in for S3: SeaweedFS on loopback, behind a proxy that delays and counts
// every request. A local lake can be mounted in its bucket, and is then served without SeaweedFS, which is slower than its clients.
package objectstore
