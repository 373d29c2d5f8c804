package report

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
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

// ErrorsFile is the output with every error row.
var ErrorsFile = Output{Argument: "errors_file", wrote: func(firstLine []byte) bool {
	var row ErrorRow
	decoder := json.NewDecoder(bytes.NewReader(firstLine))
	decoder.DisallowUnknownFields()
	return decoder.Decode(&row) == nil && row.File != "" && row.Code != "" && row.Error != ""
}}

// WriteFile replaces a local file with the rows as JSON Lines.
func (e Errors) WriteFile(path string) error {
	return ErrorsFile.replace(path, func(out io.Writer) error {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		return e.Each(func(row ErrorRow) error { return encoder.Encode(row) })
	})
}
