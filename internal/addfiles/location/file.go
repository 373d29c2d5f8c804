package location

import (
	"errors"
	"strings"
)

// OfFile is Absolute for what must name one file. Space around it does not count.
func OfFile(typed, workDir string) (string, error) {
	typed = strings.TrimSpace(typed)
	if typed == "" {
		return "", errors.New("it is empty")
	}
	path, err := Absolute(typed, workDir)
	if err == nil && (strings.HasSuffix(path, "/") || strings.HasSuffix(Folder(path), "://")) {
		err = errors.New("it names a folder; use path_pattern for that")
	}
	return path, err
}
