package format

import "encoding/binary"

// compactReader reads the bytes that this package appends. After a fault it is
// at the end of its input, so callers check failed once, when they are done.
type compactReader struct {
	buf    []byte
	pos    int
	failed bool
}

func (r *compactReader) fail() { r.failed, r.pos = true, len(r.buf) }

func (r *compactReader) byte() byte {
	if r.pos >= len(r.buf) {
		r.fail()
		return 0
	}
	r.pos++
	return r.buf[r.pos-1]
}

func (r *compactReader) uvarint() uint64 {
	v, n := binary.Uvarint(r.buf[r.pos:])
	if n <= 0 {
		r.fail()
		return 0
	}
	r.pos += n
	return v
}

func (r *compactReader) varint() int64 {
	v, n := binary.Varint(r.buf[r.pos:])
	if n <= 0 {
		r.fail()
		return 0
	}
	r.pos += n
	return v
}

func (r *compactReader) bytes() []byte {
	n := r.uvarint()
	if n > uint64(len(r.buf)-r.pos) {
		r.fail()
		return nil
	}
	start := r.pos
	r.pos += int(n)
	return r.buf[start:r.pos]
}

func appendBytes[T ~string | ~[]byte](dst []byte, b T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(b))), b...)
}
