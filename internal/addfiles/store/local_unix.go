//go:build unix

package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// These shortcuts run once for every file, where the os package would take twice the time in system
// calls. They handle the ordinary case alone, and leave every other to the portable code.

// quickStat describes an entry of an open folder, if it is a regular file.
func quickStat(dir *os.File, name string, o *Object) bool {
	var stat unix.Stat_t
	if unix.Fstatat(int(dir.Fd()), name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return false
	}
	o.Size = stat.Size
	o.ModTime = stat.Mtim.Nano()
	return true
}

// quickRead reports whether it filled buf out of the version that o describes.
func quickRead(o Object, offset int64, buf []byte) bool {
	fd, err := unix.Open(o.Path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(fd) }()
	var stat unix.Stat_t
	n, err := unix.Pread(fd, buf, offset)
	return err == nil && n == len(buf) && unix.Fstat(fd, &stat) == nil && o.isAt(stat.Size, stat.Mtim.Nano())
}
