// Package delta reads which files a Delta Lake table has, and what its columns are, from its log.
// It follows PROTOCOL.md of delta-io/delta, and reads nothing outside _delta_log.
//
// The log's folder is listed (index), a version is chosen (version), the newest checkpoint up to it and the commits
// after that are sorted by path (replay), and each path's last word decides whether it is live (live).
package delta
