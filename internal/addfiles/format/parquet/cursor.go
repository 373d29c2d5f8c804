package parquet

import "encoding/binary"

// The types of Thrift's compact protocol.
const (
	tStop = iota
	tTrue
	tFalse
	tByte
	tI16
	tI32
	tI64
	tDouble
	tBinary
	tList
	tSet
	tMap
	tStruct
	tUUID
)

// Parquet's own structures nest eight deep; a schema is a flat list.
const maxThriftDepth = 32

// cursor walks Thrift's compact protocol without allocating. After the first
// fault it is at the end of its input, where every loop stops, so callers check
// failed once, when they are done.
type cursor struct {
	buf    []byte
	pos    int
	failed bool
	// recording, if set, is told of the values that may be different next time: those that are skipped, or read as any.
	recording *layout
}

func (c *cursor) fail() { c.failed, c.pos = true, len(c.buf) }

func (c *cursor) byte() byte {
	if c.pos >= len(c.buf) {
		c.failed = true
		return 0
	}
	c.pos++
	return c.buf[c.pos-1]
}

func (c *cursor) uvarint() uint64 {
	var v uint64
	for i, b := range c.buf[c.pos:min(c.pos+binary.MaxVarintLen64, len(c.buf))] {
		v |= uint64(b&0x7f) << (7 * uint(i) & 63)
		if b < 0x80 {
			c.pos += i + 1
			return v
		}
	}
	c.fail()
	return 0
}

func (c *cursor) varint() int64 { return unzigzag(c.uvarint()) }

func unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.buf)-c.pos) {
		c.fail()
		return nil
	}
	c.pos += int(n)
	return c.buf[c.pos-int(n) : c.pos]
}

func (c *cursor) binary() []byte { return c.take(c.uvarint()) }

func (c *cursor) anyInteger(slot uint8) int64 {
	from := c.pos
	v := c.varint()
	c.record(from, integerHole, slot)
	return v
}

func (c *cursor) anyBinary(slot uint8) []byte {
	from := c.pos
	v := c.binary()
	c.record(from, binaryHole, slot)
	return v
}

func (c *cursor) record(from int, kind hole, slot uint8) {
	if c.recording != nil {
		c.recording.record(c.buf, from, c.pos, kind, slot)
	}
}

// field reads the header of the field after the one numbered last. At the struct's end the type is tStop.
func (c *cursor) field(last int) (id int, kind byte) {
	b := c.byte()
	if b >= 0x10 || b == tStop {
		return last + int(b>>4), b & 0x0f
	}
	return int(c.varint()), b
}

// list reads a list's header. Each element takes a byte at least, which bounds the length.
func (c *cursor) list() (length int, kind byte) {
	b := c.byte()
	n := uint64(b >> 4)
	if n == 0x0f {
		n = c.uvarint()
	}
	if n > uint64(len(c.buf)-c.pos) || b&0x0f > tUUID {
		c.fail()
		return 0, tStop
	}
	return int(n), b & 0x0f
}

// structs reads the header of a list that must hold structs.
func (c *cursor) structs() int {
	n, kind := c.list()
	if n > 0 && kind != tStruct {
		c.fail()
		return 0
	}
	return n
}

// skip passes over a field's value.
func (c *cursor) skip(kind byte, depth int) {
	if depth > maxThriftDepth {
		c.fail()
		return
	}
	switch kind {
	case tTrue, tFalse:
	case tByte:
		c.byte()
	case tI16, tI32, tI64:
		c.anyInteger(ignored)
	case tDouble:
		c.take(8)
	case tUUID:
		c.take(16)
	case tBinary:
		c.anyBinary(ignored)
	case tList, tSet:
		for n, element := c.list(); n > 0 && !c.failed; n-- {
			c.skipElement(element, depth+1)
		}
	case tMap:
		if n := c.uvarint(); n > 0 {
			for kinds := c.byte(); n > 0 && !c.failed; n-- {
				c.skipElement(kinds>>4, depth+1)
				c.skipElement(kinds&0x0f, depth+1)
			}
		}
	case tStruct:
		for _, field := c.field(0); field != tStop; _, field = c.field(0) {
			c.skip(field, depth+1)
		}
	default:
		c.fail()
	}
}

// skipElement differs from skip in that a boolean takes a byte of its own.
func (c *cursor) skipElement(kind byte, depth int) {
	if kind == tTrue || kind == tFalse {
		kind = tByte
	}
	c.skip(kind, depth)
}
