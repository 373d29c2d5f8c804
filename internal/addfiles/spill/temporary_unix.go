//go:build !windows

package spill

import "os"

// createTemporary returns a file without a name, which no crash leaves behind.
func createTemporary() (*os.File, error) {
	file, err := os.CreateTemp("", "iceberg-spill-")
	if err == nil {
		_ = os.Remove(file.Name()) // It works all the same.
	}
	return file, err
}
