package listing

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// Paths is a list of absolute locations.
type Paths interface {
	// Each visits them in their order. After an error, those that were visited do not count.
	Each(visit func(path string) error) error
	// Argument is the name of the one that gives them.
	Argument() string
}

// PathList is the argument files.
type PathList []string

// Argument implements Paths.
func (PathList) Argument() string { return "files" }

// Each implements Paths.
func (l PathList) Each(visit func(string) error) error {
	for _, path := range l {
		if err := visit(path); err != nil {
			return err
		}
	}
	return nil
}

// PathFile is the argument files_from: a local file with a path on each line. Relative ones start at WorkDir.
//
// What it does not name may be removed from a table, so a file that shows any sign of being incomplete is an error.
type PathFile struct{ Name, WorkDir string }

// longestLine is far above what any store allows for a path.
const longestLine = 64 << 10

const writeItWhole = "write the list under another name, and rename it once it is complete"

var (
	errIrregular = errors.New("it is not a regular file, and the list is read again at apply; write the paths to a file")
	errRewritten = errors.New("it changed while it was read; " + writeItWhole)
	errNoPath    = errors.New("it has no path, which is what a failed listing leaves; write the list again, or set files = [] to name no file")
	errCutShort  = errors.New("its last line does not end in a line break, so it may be cut short; end every line with one, and " + writeItWhole)
)

// Argument implements Paths.
func (PathFile) Argument() string { return "files_from" }

// Each implements Paths.
func (f PathFile) Each(visit func(string) error) error {
	err := f.read(visit)
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == f.Name {
		err = fmt.Errorf("%w; it must exist and be readable when Terraform plans, and again when it applies", failed.Err)
	}
	return fmt.Errorf("files_from: %s cannot be used: %w", finding.Plain(f.Name), err)
}

func (f PathFile) read(visit func(string) error) error {
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(f.Name); err == nil && !info.Mode().IsRegular() {
		return errIrregular
	}
	file, err := os.Open(f.Name)
	if err != nil {
		return err
	}
	defer file.Close()
	before, err := file.Stat()
	if err != nil {
		return err
	}
	if err := f.parse(bufio.NewReaderSize(file, longestLine), visit); err != nil {
		return err
	}
	after, err := file.Stat()
	if err == nil && (after.Size() != before.Size() || !after.ModTime().Equal(before.ModTime())) {
		return errRewritten
	}
	return err
}

func (f PathFile) parse(lines *bufio.Reader, visit func(string) error) error {
	const byteOrderMark = "\uFEFF"
	for number, paths := 1, 0; ; number++ {
		line, err := lines.ReadSlice('\n')
		if number == 1 {
			line = bytes.TrimPrefix(line, []byte(byteOrderMark))
		}
		switch isLast := errors.Is(err, io.EOF); {
		case bytes.IndexByte(line, 0) >= 0:
			return fmt.Errorf("line %d has a zero byte; write UTF-8 text with one path on each line", number)
		case errors.Is(err, bufio.ErrBufferFull):
			return fmt.Errorf("line %d is longer than the limit of %d bytes; write one path on each line", number, longestLine)
		case isLast && len(line) > 0:
			return errCutShort
		case isLast && paths == 0:
			return errNoPath
		case isLast:
			return nil
		case err != nil:
			return err
		case len(bytes.TrimSpace(line)) == 0:
			continue
		}
		path, err := location.OfFile(string(line), f.WorkDir)
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if err := visit(path); err != nil {
			return err
		}
		paths++
	}
}
