// Package seaweed runs SeaweedFS, which stands in for S3, and says how to reach it.
package seaweed
