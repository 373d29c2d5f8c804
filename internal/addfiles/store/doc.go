// Package store lists a lake and reads ranges of its files, on local disk, S3,
// GCS and Azure. A listing says when a folder is complete, and follows symbolic
// links without going round in circles. The package has no way to write or delete.
package store
