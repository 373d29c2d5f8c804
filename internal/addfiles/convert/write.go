package convert

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

const (
	// PartsAtOnce is the number of parts that one pass over an original should write.
	PartsAtOnce = 32
	// Memory is about the most that one call of Write holds.
	Memory = 2*groupBytes + readAhead + backlog

	// groupBytes is the size, before compression, at which the row groups in the making are written out. The columns are copied side by side in windows of windowBytes.
	groupBytes, windowBytes = 96 << 20, 16 << 20
	mostWindowRows          = 256 << 10
)

// Write makes some copies in one pass. into has their files by the parts' positions in the rehearsal, and without divisions just one, at 0.
func (r *Recipe) Write(ctx context.Context, original Original, divisions []format.Division, into map[int]io.Writer) error {
	root, err := r.storedSchema()
	if err != nil {
		return err
	}
	w := &writing{Recipe: r, outputs: map[uint16]*output{}}
	if divisions != nil {
		w.divider = newDivider(divisions)
	}
	behind := startWriteBehind()
	for part, sink := range into {
		w.outputs[uint16(part)] = &output{sink: sink, behind: behind}
	}
	err = r.read(original, func(o *opened) error {
		w.original = o
		return w.copyFile(ctx, root)
	})
	behind.finish()
	for _, out := range w.outputs {
		err = cmp.Or(out.err(), err)
	}
	return err
}

// writing is the state of one call of Write.
type writing struct {
	*Recipe
	original *opened
	// divider is nil if the file stays whole.
	divider *divider
	outputs map[uint16]*output
	// held is about the size of the row groups in the making.
	held int64
	// position is that of the next row in the original.
	position int64
}

func (w *writing) copyFile(ctx context.Context, root *schema.GroupNode) (err error) {
	properties := w.properties(root)
	for _, out := range w.outputs {
		if out.file, err = file.NewParquetWriterWithError(out, root, file.WithWriterProps(properties)); err != nil {
			return err
		}
	}
	err = w.original.eachGroup(func(group *file.RowGroupReader) error { return w.copyGroup(ctx, group) })
	for _, out := range w.outputs {
		if err == nil {
			err = out.file.Close()
		}
	}
	return err
}

func (w *writing) copyGroup(ctx context.Context, group *file.RowGroupReader) (err error) {
	columns, size := make([]*copier, len(w.steps)), int64(0)
	for i := range w.steps {
		c, err := w.original.cursor(group, &w.steps[i])
		if err != nil {
			return err
		}
		defer c.close()
		columns[i] = newCopier(c, i)
		chunk, err := group.MetaData().ColumnChunk(c.leaf)
		if err != nil {
			return Damage{err}
		}
		// A cast, or the loss of an encoding, may make a small value take eight bytes.
		columns[i].size = max(chunk.TotalUncompressedSize(), 8*chunk.NumValues())
		size += columns[i].size
	}
	// The largest start first, so that the cores finish together.
	slices.SortStableFunc(columns, func(a, b *copier) int { return cmp.Compare(b.size, a.size) })
	if w.divider != nil {
		defer w.divider.end()
		err = w.divider.begin(w.original, w.Recipe, group)
	}
	rowSize := size/group.NumRows() + 1
	window := int(min(max(windowBytes/rowSize, 1), mostWindowRows))
	for left := int(group.NumRows()); left > 0 && err == nil; left -= window {
		rows := min(left, window)
		err = cmp.Or(ctx.Err(), w.copyWindow(columns, rows))
		if w.held += int64(rows) * rowSize; w.held >= groupBytes && err == nil {
			err = w.flush()
		}
	}
	for i := 0; i < len(columns) && err == nil; i++ {
		err = columns[i].finish()
	}
	return err
}

func (w *writing) copyWindow(columns []*copier, rows int) (err error) {
	partOf := []uint16{0}
	if w.divider != nil {
		if partOf, err = w.divider.next(rows); err != nil {
			return err
		}
	}
	if w.deletes != nil {
		partOf = w.withoutDeleted(partOf, rows)
	}
	for _, part := range partOf {
		if out := w.outputs[part]; out != nil && out.group == nil {
			if out.group, err = out.file.AppendBufferedRowGroupChecked(); err != nil {
				return err
			}
		}
	}
	var pool errgroup.Group
	pool.SetLimit(runtime.GOMAXPROCS(0))
	errs := make([]error, len(columns))
	for i, c := range columns {
		pool.Go(func() error {
			errs[i] = guarded(func() error {
				if w.divider == nil && w.deletes == nil {
					return c.copyWhole(rows, w.outputs[0])
				}
				return c.copyDivided(partOf, w.outputs)
			})
			return nil
		})
	}
	_ = pool.Wait() // Each column keeps its own error, so that the first is always the same.
	return cmp.Or(errs...)
}

// withoutDeleted gives the deleted ones among the next rows a part that has no output.
func (w *writing) withoutDeleted(partOf []uint16, rows int) []uint16 {
	if w.divider == nil {
		partOf = make([]uint16, rows)
	}
	for row := range partOf {
		if w.deletes(w.position + int64(row)) {
			partOf[row] = MostParts
		}
	}
	w.position += int64(rows)
	return partOf
}

func (w *writing) flush() error {
	w.held = 0
	for _, out := range w.outputs {
		if out.group == nil {
			continue
		}
		if err := cmp.Or(out.group.Close(), out.err()); err != nil {
			return err
		}
		out.group = nil
	}
	return nil
}
