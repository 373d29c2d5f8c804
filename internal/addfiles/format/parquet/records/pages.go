package records

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
)

// MaxPageValues is the most values in one page.
const MaxPageValues = 16 << 20

// buffers are those in which the library decodes levels.
var buffers = sync.Pool{New: func() any { return memory.NewResizableBuffer(memory.DefaultAllocator) }}

func openChunk(group *file.RowGroupReader, leaf int) (file.ColumnChunkReader, error) {
	pages, err := group.GetColumnPageReader(leaf)
	if err != nil {
		return nil, err
	}
	//nolint:staticcheck // No other call lets pages be checked before the library allocates for them.
	return file.NewColumnReader(group.MetaData().Schema.Column(leaf), &checkedPages{PageReader: pages}, memory.DefaultAllocator, &buffers), nil
}

// checkedPages stops at a page that claims too many values. The library limits a page's bytes, but allocates by that count.
type checkedPages struct {
	file.PageReader
	err error
}

func (p *checkedPages) Next() bool {
	if p.err != nil || !p.PageReader.Next() {
		return false
	}
	page, most := p.Page(), MaxPageValues
	if _, isDictionary := page.(*file.DictionaryPage); isDictionary {
		// Each text or integer takes four bytes at least.
		most = min(most, len(page.Data())/4)
	}
	if int(page.NumValues()) > most {
		p.err = fmt.Errorf("a page claims %d values, and can have %d", page.NumValues(), most)
	}
	return p.err == nil
}

func (p *checkedPages) Err() error { return cmp.Or(p.err, p.PageReader.Err()) }
