package report

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
)

// Output is a kind of local file that the provider writes.
type Output struct {
	Argument string
	// wrote tells a file of this kind from any other.
	wrote func(firstLine []byte) bool
}

// terraformsOwn may be missing or empty when a plan looks, as a new state is.
var terraformsOwn = regexp.MustCompile(`(?i)\.(tfstate(\.backup|\.lock\.info)?|(tf|tofu|tfvars)(\.json)?|lock\.hcl)$`)

// Check fails unless the path is free, or has an empty file or an earlier output of this kind.
func (o Output) Check(path string) error {
	const longestLine = 1 << 20
	info, err := os.Stat(path)
	switch {
	case terraformsOwn.MatchString(filepath.Base(path)):
		return fmt.Errorf("%s is named like one of Terraform's own files; give %s another name", path, o.Argument)
	case err != nil:
		return nil // There is nothing to replace, or the write will say what is wrong.
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file; give %s the path of one", path, o.Argument)
	case info.Size() == 0:
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	defer func() { _ = f.Close() }()
	if line, _ := bufio.NewReader(io.LimitReader(f, longestLine)).ReadBytes('\n'); !o.wrote(line) {
		return fmt.Errorf("%s is not an earlier %s, so it is left as it is; choose another path, or delete that file", path, o.Argument)
	}
	return nil
}

func cannotWrite(path string, err error) error {
	return fmt.Errorf("%s cannot be written: %w; choose a path in a folder that you can write to", path, err)
}

// replace puts the file in place at once, so that no reader sees half of it.
func (o Output) replace(path string, write func(io.Writer) error) error {
	if err := o.Check(path); err != nil {
		return err
	}
	if err := replaceFile(path, write); err != nil {
		return cannotWrite(path, err)
	}
	return nil
}

func replaceFile(path string, write func(io.Writer) error) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(folder, "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	out := bufio.NewWriter(draft)
	if err := errors.Join(cmp.Or(write(out), out.Flush()), draft.Chmod(0o644), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
