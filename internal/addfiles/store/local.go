package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

type local struct{}

// ErrIrregular is the error of an entry that is known to be neither a file nor a folder.
var ErrIrregular = errors.New("it is not a regular file")

func localError(err error) error {
	var failure *fs.PathError
	if errors.As(err, &failure) {
		err = failure.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return ErrNotFound
	case errors.Is(err, fs.ErrPermission):
		return ErrDenied
	}
	return err
}

// isAbsent also covers a path that leads through a file as if that were a folder.
func isAbsent(err error) bool { return errors.Is(err, ErrNotFound) || errors.Is(err, syscall.ENOTDIR) }

func (local) Resolve(path string) (string, error) {
	target, err := resolve(path)
	if isAbsent(err) {
		return "", ErrNotFound
	}
	return target, err
}

func resolve(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", localError(err)
	}
	target = filepath.ToSlash(target)
	if strings.HasSuffix(path, "/") && !strings.HasSuffix(target, "/") {
		target += "/"
	}
	return target, nil
}

func describe(o Object, info fs.FileInfo, err error) Object {
	switch {
	case err != nil:
		o.Err = localError(err)
	case !info.Mode().IsRegular():
		o.Err = ErrIrregular
	default:
		o.Size = info.Size()
		o.ModTime = info.ModTime().UnixNano()
	}
	return o
}

func (local) Peek(_ context.Context, folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if isAbsent(localError(err)) {
		return nil, nil
	}
	if err != nil {
		return nil, localError(err)
	}
	paths := make([]string, len(entries))
	for i, e := range entries {
		paths[i] = folder + e.Name()
	}
	return paths, nil
}

func (local) Stat(_ context.Context, location string) (Object, error) {
	info, err := os.Stat(location)
	o := describe(Object{Path: location}, info, err)
	if target, err := resolve(location); err == nil && target != location {
		o.Target = target
	}
	return o, o.Err
}

func (local) Read(_ context.Context, o Object, offset int64, buf []byte) error {
	if quickRead(o, offset, buf) {
		return nil
	}
	f, err := os.Open(o.Path)
	if err != nil {
		return localError(err)
	}
	defer func() { _ = f.Close() }()
	_, readErr := f.ReadAt(buf, offset)
	info, err := f.Stat()
	switch {
	case err != nil:
		return localError(err)
	case !o.isAt(info.Size(), info.ModTime().UnixNano()):
		return ErrChanged
	case readErr != nil:
		return localError(readErr)
	}
	return nil
}
