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

// uvarint is small enough to be inlined, which with binary.Uvarint it is not: decoding would take half as long again.
func (r *compactReader) uvarint() (v uint64) {
	for shift := uint(0); r.pos < len(r.buf); shift += 7 {
		b := r.buf[r.pos]
		r.pos++
		v |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return v
		}
	}
	r.failed = true
	return 0
}

func (r *compactReader) varint() int64 {
	u := r.uvarint()
	return int64(u>>1) ^ -int64(u&1)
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
