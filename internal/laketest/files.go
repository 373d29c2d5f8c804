package laketest

import (
	"os"
	"path/filepath"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/parquetfile"
)

// Row holds one value for each top-level column, in order.
type Row = parquetfile.Row

// Record is a row by column name, and also the value of a struct or a map.
type Record = parquetfile.Record

// File is the content of a file, and the rows that a reader must find in it.
type File = parquetfile.File

// Files maps paths below a lake's top, with slashes, to their content.
type Files map[string]File

// Parquet returns a file with these rows. Package parquetfile describes the notation of the schema and
// the values, in which Table gives them back.
func Parquet(schema string, rows ...Row) File { return parquetfile.New(schema, rows...) }

// IDs returns a file with the one column "id long", for where the schema does not matter.
func IDs(values ...int) File {
	rows := make([]Row, len(values))
	for i, value := range values {
		rows[i] = Row{value}
	}
	return Parquet("id long", rows...)
}

// Raw returns a file that holds just this text.
func Raw(text string) File { return File{Data: []byte(text)} }

// ReadFile returns the text of a local file, which must exist.
func ReadFile(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	check.NoError(t, err)
	return string(content)
}
