package records

import (
	"cmp"
	"errors"
	"fmt"

	arrow "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
)

const (
	batchSize = 512
	// valueSize is what a Value takes beside its text.
	valueSize = 32
)

// cursor puts one row after another of a column chunk into a cell.
type cursor struct {
	chunk file.ColumnChunkReader
	cell  *Cell
	// A value is present at the definition level ofValue. From ofEntry on it counts, even if it is null.
	ofValue, ofEntry int16

	// The batch has these levels, and a value for each that is ofValue. The first unread ones are at level and value.
	definitions, repetitions []int16
	levels, level            int
	values, value            int
	texts                    []arrow.ByteArray
	ints                     []int32
	longs                    []int64
}

func newCursor(chunk file.ColumnChunkReader, cell *Cell) *cursor {
	leaf := chunk.Descriptor()
	c := &cursor{
		chunk: chunk, cell: cell, ofValue: leaf.MaxDefinitionLevel(), ofEntry: leaf.MaxDefinitionLevel(),
		definitions: make([]int16, batchSize), repetitions: make([]int16, batchSize),
	}
	if leaf.MaxRepetitionLevel() > 0 && leaf.SchemaNode().RepetitionType() == arrow.Repetitions.Optional {
		c.ofEntry--
	}
	switch chunk.(type) {
	case *file.ByteArrayColumnChunkReader:
		c.texts = make([]arrow.ByteArray, batchSize)
	case *file.Int32ColumnChunkReader:
		c.ints = make([]int32, batchSize)
	case *file.Int64ColumnChunkReader:
		c.longs = make([]int64, batchSize)
	}
	return c
}

// fill reports whether a level is left, and reads a batch if that takes one.
func (c *cursor) fill() (more bool, err error) {
	for c.level == c.levels {
		if !c.chunk.HasNext() {
			return false, c.chunk.Err()
		}
		var levels int64
		switch chunk := c.chunk.(type) {
		case *file.ByteArrayColumnChunkReader:
			levels, c.values, err = chunk.ReadBatchInPage(batchSize, c.texts, c.definitions, c.repetitions)
		case *file.Int32ColumnChunkReader:
			levels, c.values, err = chunk.ReadBatchInPage(batchSize, c.ints, c.definitions, c.repetitions)
		case *file.Int64ColumnChunkReader:
			levels, c.values, err = chunk.ReadBatchInPage(batchSize, c.longs, c.definitions, c.repetitions)
		default:
			err = errors.New("it holds neither text nor integers")
		}
		if err != nil || levels == 0 {
			return false, cmp.Or(err, errors.New("a page has fewer values than it claims"))
		}
		c.levels, c.level, c.value = int(levels), 0, 0
	}
	return true, nil
}

func (c *cursor) next() error {
	if more, err := c.fill(); !more {
		return cmp.Or(err, errors.New("it ends before its row group does"))
	}
	c.cell.Values = c.cell.Values[:0]
	for size := 0; size <= MaxCellSize; size += valueSize {
		switch definition := c.definitions[c.level]; {
		case definition > c.ofValue, definition == c.ofValue && c.value == c.values:
			return errors.New("its levels do not fit its values")
		case definition == c.ofValue:
			value := c.take()
			c.cell.Values = append(c.cell.Values, value)
			size += len(value.Text)
		case definition >= c.ofEntry:
			c.cell.Values = append(c.cell.Values, Value{IsNull: true})
		}
		c.level++
		if more, err := c.fill(); !more || c.repetitions[c.level] == 0 {
			return err
		}
	}
	return fmt.Errorf("a row has more than %d bytes in it", MaxCellSize)
}

func (c *cursor) take() Value {
	c.value++
	switch {
	case c.texts != nil:
		return Value{Text: string(c.texts[c.value-1])}
	case c.ints != nil:
		return Value{Number: int64(c.ints[c.value-1])}
	}
	return Value{Number: c.longs[c.value-1]}
}
