package records

import (
	"errors"
	"fmt"
	"io"
	"strings"

	arrow "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/parquet"
)

// The limits on one file.
const (
	MaxRows     = 100_000_000
	MaxPageSize = 128 << 20
	// MaxCellSize bounds the bytes that one row has in one column.
	MaxCellSize = 32 << 20
)

const bufferSize = 1 << 20

// Column names a leaf of text or integers.
type Column struct {
	// Path is dotted. It ends at a list or map, since writers name the levels inside those differently.
	Path string
	// Leaf counts the leaves below Path: a map has its keys at 0 and its values at 1.
	Leaf int
}

// Value has a text or a number, whichever its column holds.
type Value struct {
	Text   string
	Number int64
	IsNull bool
}

// Cell is what one row has in one column. It is zero if the file lacks the column.
type Cell struct {
	// Values has one for each entry of a list or map. Any other column has one, unless that is null.
	Values []Value
}

// One returns the value of a column that is no list or map.
func (c Cell) One() Value {
	if len(c.Values) == 0 {
		return Value{IsNull: true}
	}
	return c.Values[0]
}

// Each visits the rows in order. A row has a cell for each column, and is valid during the call.
// An error may be one of the file's or of visit's, and is otherwise about damage.
func Each(f io.ReaderAt, size int64, columns []Column, visit func(row []Cell) error) (err error) {
	defer func() {
		// The library indexes by lengths that a damaged page gives it.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its pages cannot be decoded: %.200v", cause)
		}
	}()
	if err := checkFooter(f, size); err != nil {
		return err
	}
	properties := arrow.NewReaderProperties(nil)
	properties.BufferedStreamEnabled, properties.BufferSize = true, bufferSize
	properties.MaxCompressedPageSize, properties.MaxUncompressedPageSize = MaxPageSize, MaxPageSize
	opened, err := file.NewParquetReader(io.NewSectionReader(f, 0, size), file.WithReadProps(properties))
	if err != nil {
		return err
	}
	left := opened.NumRows()
	if left > MaxRows {
		return fmt.Errorf("it has %d rows, and the limit is %d", left, MaxRows)
	}
	for i := 0; i < opened.NumRowGroups() && left >= 0; i++ {
		group := opened.RowGroup(i)
		left -= group.NumRows()
		if group.NumRows() > 0 && left >= 0 {
			if err := eachInGroup(group, columns, visit); err != nil {
				return err
			}
		}
	}
	if left != 0 {
		return errors.New("its row groups do not add up to its rows")
	}
	return nil
}

// checkFooter keeps the library from a footer whose lengths would make it allocate without bound.
func checkFooter(f io.ReaderAt, size int64) error {
	tail := make([]byte, min(size, parquet.TrailerSize))
	if _, err := f.ReadAt(tail, size-int64(len(tail))); err != nil {
		return err
	}
	if !parquet.EndsFile(tail, size) {
		return errors.New("it does not end as a Parquet file does")
	}
	length, problem := parquet.TailSize(tail, size)
	if problem != nil {
		return errors.New(problem.Cause)
	}
	tail = make([]byte, length)
	if _, err := f.ReadAt(tail, size-length); err != nil {
		return err
	}
	decoder := parquet.Decoder{Schemas: &parquet.Schemas{}}
	// A column that no table could have does no harm here.
	problem = decoder.Decode(tail, size).Problem
	if problem != nil && (problem.Code == finding.CorruptFile || problem.Code == finding.EncryptedFile) {
		return errors.New(problem.Cause)
	}
	return nil
}

func eachInGroup(group *file.RowGroupReader, columns []Column, visit func([]Cell) error) error {
	var cursors []*cursor
	row := make([]Cell, len(columns))
	for i, wanted := range columns {
		leaf := find(group.MetaData().Schema, wanted)
		if leaf < 0 {
			continue
		}
		chunk, err := openChunk(group, leaf)
		if err != nil {
			return err
		}
		defer func() { _ = chunk.Close() }()
		cursors = append(cursors, newCursor(chunk, &row[i]))
	}
	for range group.NumRows() {
		for _, c := range cursors {
			if err := c.next(); err != nil {
				return fmt.Errorf("column %q: %w", c.chunk.Descriptor().Path(), err)
			}
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	for _, c := range cursors {
		if more, err := c.fill(); more || err != nil {
			return errors.Join(fmt.Errorf("column %q does not end with its row group", c.chunk.Descriptor().Path()), err)
		}
	}
	return nil
}

// find returns the number of a leaf, or -1.
func find(s *schema.Schema, wanted Column) int {
	before := wanted.Leaf
	for i := range s.NumColumns() {
		if !strings.HasPrefix(s.Column(i).Path()+".", wanted.Path+".") {
			continue
		}
		if before == 0 {
			return i
		}
		before--
	}
	return -1
}
