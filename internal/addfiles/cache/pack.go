package cache

import (
	"bufio"
	"encoding/binary"
	"os"
	"slices"
	"time"

	"github.com/zeebo/xxh3"
)

// A pack is a run of values, then an index with a row for each (key, length,
// checksum), then the number of rows.
const (
	rowSize   = len(Key{}) + 4 + 8
	countSize = 4
)

// MaxRecords bounds a pack, whose index is held in memory.
const MaxRecords = 1 << 20

// Pack is a set of records that are written together, open for reading. It is safe for concurrent use.
type Pack struct {
	file  *os.File
	index map[Key]place
}

type place struct {
	offset   int64
	checksum uint64
	length   uint32
}

// The checksum covers the key too, so a damaged index cannot pair a key with another's value.
func checksum(key Key, value []byte) uint64 { return xxh3.HashSeed(value, xxh3.Hash(key[:])) }

// Open returns the pack of this name, which is empty if it cannot be read.
func (d Dir) Open(name string) *Pack {
	if d == "" {
		return &Pack{}
	}
	file, err := os.Open(d.path(name))
	if err != nil {
		return &Pack{}
	}
	p := &Pack{file: file}
	if info, err := file.Stat(); err == nil {
		p.readIndex(info.Size())
		if now := time.Now(); now.Sub(info.ModTime()) > time.Hour {
			_ = os.Chtimes(file.Name(), now, now)
		}
	}
	return p
}

func (p *Pack) readIndex(size int64) {
	var count [countSize]byte
	if _, err := p.file.ReadAt(count[:], size-countSize); err != nil {
		return
	}
	indexSize := int64(binary.LittleEndian.Uint32(count[:])) * int64(rowSize)
	valuesEnd := size - countSize - indexSize
	if valuesEnd < 0 || indexSize > MaxRecords*int64(rowSize) {
		return
	}
	rows := make([]byte, indexSize)
	if _, err := p.file.ReadAt(rows, valuesEnd); err != nil {
		return
	}
	p.index = make(map[Key]place, len(rows)/rowSize)
	offset := int64(0)
	for row := range slices.Chunk(rows, rowSize) {
		at := place{offset: offset, length: binary.LittleEndian.Uint32(row[len(Key{}):]), checksum: binary.LittleEndian.Uint64(row[rowSize-8:])}
		offset += int64(at.length)
		if offset > valuesEnd {
			return
		}
		p.index[Key(row)] = at
	}
}

// Get reads a record into buf, which it grows as needed.
func (p *Pack) Get(key Key, buf []byte) ([]byte, bool) {
	at, ok := p.index[key]
	if !ok {
		return buf, false
	}
	buf = slices.Grow(buf[:0], int(at.length))[:at.length]
	_, err := p.file.ReadAt(buf, at.offset)
	return buf, err == nil && checksum(key, buf) == at.checksum
}

// Close releases the pack.
func (p *Pack) Close() {
	if p.file != nil {
		_ = p.file.Close()
	}
}

// PackWriter writes a pack, which replaces the one of its name when it is closed.
type PackWriter struct {
	target string
	draft  *os.File
	out    *bufio.Writer
	index  []byte
}

// Create starts a pack. If that fails, the writer discards what it is given.
func (d Dir) Create(name string) *PackWriter {
	if d == "" || os.MkdirAll(string(d), 0o700) != nil {
		return &PackWriter{}
	}
	draft, err := os.CreateTemp(string(d), "*"+draftSuffix)
	if err != nil {
		return &PackWriter{}
	}
	return &PackWriter{target: d.path(name), draft: draft, out: bufio.NewWriterSize(draft, 32<<10)}
}

// Put adds a record, unless the pack is full.
func (w *PackWriter) Put(key Key, value []byte) {
	if w.draft == nil || len(w.index) == MaxRecords*rowSize {
		return
	}
	_, _ = w.out.Write(value) // Flush reports the first failure.
	w.index = binary.LittleEndian.AppendUint32(append(w.index, key[:]...), uint32(len(value)))
	w.index = binary.LittleEndian.AppendUint64(w.index, checksum(key, value))
}

// Close publishes the pack if all of it was written.
func (w *PackWriter) Close() {
	if w.draft == nil {
		return
	}
	_, _ = w.out.Write(binary.LittleEndian.AppendUint32(w.index, uint32(len(w.index)/rowSize)))
	flushErr := w.out.Flush()
	closeErr := w.draft.Close()
	if flushErr != nil || closeErr != nil || os.Rename(w.draft.Name(), w.target) != nil {
		_ = os.Remove(w.draft.Name())
	}
}
