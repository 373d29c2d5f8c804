package spill

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// createTemporary returns a file that goes when it is closed, which no crash leaves behind.
func createTemporary() (*os.File, error) {
	name := filepath.Join(os.TempDir(), "iceberg-spill-"+rand.Text())
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
