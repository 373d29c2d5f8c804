package avrofile

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
)

const blockSize = 256 << 10

// Deflate is the one codec that every Iceberg reader has. A compressor is large, so they are shared.
var deflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // The level is valid.
	return w
}}

// A large lake is many containers of one or two blocks, and growing a block anew for each would show.
var blocks = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Writer builds a deflated container in memory.
type Writer struct {
	out []byte
	// block is nil while records is 0.
	block   *bytes.Buffer
	records int64
	sync    [syncSize]byte
}

// NewWriter starts a container. The metadata must hold SchemaKey.
func NewWriter(metadata map[string]string) *Writer {
	w := &Writer{}
	_, _ = rand.Read(w.sync[:]) // It never fails.
	w.out = binary.AppendVarint([]byte(Magic), int64(len(metadata)+1))
	w.out = AppendBytes(AppendBytes(w.out, codecKey), "deflate")
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		w.out = AppendBytes(AppendBytes(w.out, key), metadata[key])
	}
	w.out = append(append(w.out, 0), w.sync[:]...)
	return w
}

// AppendBytes encodes Avro's string or bytes.
func AppendBytes[T ~string | ~[]byte](dst []byte, b T) []byte {
	return append(binary.AppendVarint(dst, int64(len(b))), b...)
}

// Add appends one encoded record.
func (w *Writer) Add(record []byte) {
	if w.block == nil {
		w.block = blocks.Get().(*bytes.Buffer)
	}
	w.block.Write(record)
	w.records++
	if w.block.Len() >= blockSize {
		w.flush()
	}
}

// Size estimates the container's length, taking the block being filled to shrink by half.
func (w *Writer) Size() int {
	if w.block == nil {
		return len(w.out)
	}
	return len(w.out) + w.block.Len()/2
}

// Finish returns the whole container.
func (w *Writer) Finish() []byte {
	if w.records > 0 {
		w.flush()
	}
	return w.out
}

func (w *Writer) flush() {
	deflater, deflated := deflaters.Get().(*flate.Writer), blocks.Get().(*bytes.Buffer)
	deflater.Reset(deflated)
	// Writes to a bytes.Buffer do not fail.
	_, _ = deflater.Write(w.block.Bytes())
	_ = deflater.Close()
	w.out = binary.AppendVarint(w.out, w.records)
	w.out = AppendBytes(w.out, deflated.Bytes())
	w.out = append(w.out, w.sync[:]...)
	deflaters.Put(deflater)
	for _, used := range []*bytes.Buffer{w.block, deflated} {
		used.Reset()
		blocks.Put(used)
	}
	w.block, w.records = nil, 0
}
