package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/detect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// ErrorRow is an error row as errors_file and the data source give it.
type ErrorRow struct {
	File  string `json:"file"`
	Table string `json:"table"`
	Code  string `json:"code"`
	Error string `json:"error"`
}

// Errors are the error rows of a run, by table. Those of paths without a table are under "".
type Errors map[string][]spill.Run[finding.Row]

// With adds rows. A file that has a row already keeps that one.
func (e Errors) With(more Errors) Errors {
	all := Errors{}
	maps.Copy(all, e)
	for table, rows := range more {
		all[table] = slices.Concat(all[table], rows)
	}
	return all
}

// Each visits the rows in the order of their tables, then their paths.
func (e Errors) Each(visit func(ErrorRow) error) error {
	for _, table := range slices.Sorted(maps.Keys(e)) {
		err := spill.EachDistinct(e[table], func(row *finding.Row) error {
			return visit(ErrorRow{File: row.File, Table: row.Table, Code: string(row.Code), Error: row.Message()})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// WriteFile replaces a local file with the rows as JSON Lines. It does so at once, so that no reader sees half of it.
func (e Errors) WriteFile(path string) error {
	if err := e.replaceFile(path); err != nil {
		return fmt.Errorf("%s cannot be written: %w; choose a path in a folder that you can write to", path, err)
	}
	return nil
}

func (e Errors) replaceFile(path string) error {
	if err := checkReplaceable(path); err != nil {
		return err
	}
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
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	err = e.Each(func(row ErrorRow) error { return encoder.Encode(row) })
	if err := errors.Join(cmp.Or(err, out.Flush()), draft.Chmod(0o644), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// checkReplaceable keeps a slip in errors_file from replacing a data file or a device.
func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return nil // There is nothing to replace, or the write will say what is wrong.
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	head := make([]byte, 4)
	if n, _ := f.Read(head); detect.IsDataFile(head[:n]) {
		return errors.New("it is a data file")
	}
	return nil
}
