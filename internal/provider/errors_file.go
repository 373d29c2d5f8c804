package provider

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/detect"
)

// errorRow is an error row as errors_file and the data source give it.
type errorRow struct {
	File  string `json:"file"  tfsdk:"file"`
	Table string `json:"table" tfsdk:"table"`
	Code  string `json:"code"  tfsdk:"code"`
	Error string `json:"error" tfsdk:"error"`
}

func errorRowOf(row finding.Row) errorRow {
	return errorRow{File: row.File, Table: row.Table, Code: string(row.Code), Error: row.Message()}
}

// writeErrorsFile replaces the file at once, so that no reader sees half of it.
func writeErrorsFile(location string, rows []finding.Row) error {
	if err := replaceFile(location, rows); err != nil {
		return fmt.Errorf("%s cannot be written: %w; choose a path in a folder that you can write to", location, err)
	}
	return nil
}

func replaceFile(location string, rows []finding.Row) error {
	if err := checkReplaceable(location); err != nil {
		return err
	}
	folder := filepath.Dir(location)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(folder, "."+filepath.Base(location)+"-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	out := bufio.NewWriter(draft)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for _, row := range rows {
		_ = encoder.Encode(errorRowOf(row)) // Flush reports the first failure.
	}
	if err := errors.Join(out.Flush(), draft.Chmod(0o644), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), location)
}

// checkReplaceable keeps a slip in errors_file from replacing a data file or a device.
func checkReplaceable(location string) error {
	info, err := os.Stat(location)
	if err != nil {
		return nil // There is nothing to replace, or the write will say what is wrong.
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	f, err := os.Open(location)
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
