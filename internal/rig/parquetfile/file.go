package parquetfile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/parquet-go/parquet-go"
)

// Row holds one value for each top-level column, in order.
type Row = []any

// Record is a row by column name, and also the value of a struct or a map.
type Record = map[string]any

// File is the content of a file, and the rows that a reader must find in it.
type File struct {
	Data    []byte
	Records []Record
}

// New returns a file with these rows in one row group.
func New(schema string, rows ...Row) File {
	w := NewWriter(schema)
	file := File{Data: w.Write(rows)}
	for _, row := range rows {
		record := Record{}
		for i, c := range w.columns {
			record[c.name] = row[i]
		}
		file.Records = append(file.Records, record)
	}
	return file
}

// Save writes the file to disk, with its folders.
func (f File) Save(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, f.Data, 0o600)
}

// Writer makes many files of one schema, and reuses its buffers. It is not safe for concurrent use.
type Writer struct {
	columns []column
	out     bytes.Buffer
	parquet *parquet.GenericWriter[any]
}

// NewWriter returns a writer for a schema.
func NewWriter(schema string, options ...parquet.WriterOption) *Writer {
	w := &Writer{columns: parseFields(schema)}
	w.parquet = parquet.NewGenericWriter[any](&w.out, append(options, parquet.NewSchema("schema", groupOf(w.columns)))...)
	return w
}

// Write returns the bytes of a file with these row groups. They are valid until the next call.
func (w *Writer) Write(groups ...[]Row) []byte {
	w.out.Reset()
	w.parquet.Reset(&w.out)
	for _, group := range groups {
		rows := make([]parquet.Row, len(group))
		for i, row := range group {
			rows[i] = w.shred(row)
		}
		_, err := w.parquet.WriteRows(rows)
		must(err)
		must(w.parquet.Flush())
	}
	must(w.parquet.Close())
	return w.out.Bytes()
}

func (w *Writer) shred(row Row) parquet.Row {
	if len(row) != len(w.columns) {
		panic(fmt.Sprintf("parquetfile: row %v does not fit %d columns", row, len(w.columns)))
	}
	values := make(parquet.Row, 0, len(row))
	var at position
	for i, c := range w.columns {
		values = append(values, c.shred(row[i], at)...)
		at.leaf += c.leaves()
	}
	slices.SortStableFunc(values, func(a, b parquet.Value) int { return a.Column() - b.Column() })
	return values
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
