package spill

import (
	"encoding/binary"
	"slices"
)

// Record is what a run holds.
type Record interface {
	// Key orders the run, byte by byte.
	Key() string
	// Transcode passes each field to the coder, always in the same order. It is used both to write and to read.
	Transcode(*Coder)
}

// pointerTo lets the compiler check that a run's type is a Record.
type pointerTo[T any] interface {
	*T
	Record
}

// Coder writes the fields of records to a block, or reads them from one.
type Coder struct {
	reading bool
	buf     []byte
	damaged bool

	// previous are the texts of the record before, and slot is the number of texts of this one so far.
	previous []string
	slot     int
	// shared are the values that records of the block point to.
	shared []any
}

func (c *Coder) record(r Record) {
	c.slot = 0
	r.Transcode(c)
}

// count transcodes a number that is not negative.
func (c *Coder) count(n int) int {
	if !c.reading {
		c.buf = binary.AppendUvarint(c.buf, uint64(n))
		return n
	}
	v, size := binary.Uvarint(c.buf)
	if size <= 0 || int(v) < 0 {
		c.damaged = true
		return 0
	}
	c.buf = c.buf[size:]
	return int(v)
}

func (c *Coder) take(n int) []byte {
	if n > len(c.buf) {
		c.damaged, n = true, 0
	}
	taken := c.buf[:n:n]
	c.buf = c.buf[n:]
	return taken
}

// Int transcodes a number.
func (c *Coder) Int(v *int64) {
	if !c.reading {
		c.buf = binary.AppendVarint(c.buf, *v)
		return
	}
	var size int
	*v, size = binary.Varint(c.buf)
	c.damaged = c.damaged || size <= 0
	c.take(max(size, 0))
}

// Bool transcodes a flag.
func (c *Coder) Bool(v *bool) {
	var n uint8
	if *v {
		n = 1
	}
	Byte(c, &n)
	*v = n == 1
}

// Byte transcodes a small enumeration.
func Byte[T ~uint8](c *Coder, v *T) { *v = T(c.count(int(*v))) }

// Text transcodes a string as its difference from the same field of the record before. Sorted
// paths take few bytes that way, and a text that repeats is neither stored nor allocated again.
func Text[T ~string](c *Coder, v *T) {
	if c.slot == len(c.previous) {
		c.previous = append(c.previous, "")
	}
	before := &c.previous[c.slot]
	c.slot++
	if !c.reading {
		text := string(*v)
		same := c.count(commonPrefix(*before, text))
		c.count(len(text) - same)
		c.buf = append(c.buf, text[same:]...)
		*before = text
		return
	}
	same := c.count(0)
	rest := c.take(c.count(0))
	if same > len(*before) {
		c.damaged = true
		return
	}
	*before = (*before)[:same] + string(rest)
	*v = T(*before)
}

func commonPrefix(a, b string) int {
	if a == b {
		return len(a)
	}
	const stride = 16
	n, limit := 0, min(len(a), len(b))
	for n+stride <= limit && a[n:n+stride] == b[n:n+stride] {
		n += stride
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

// Bytes transcodes bytes, and tells nil from empty. What is read must not be changed.
func Bytes[T ~[]byte](c *Coder, v *T) {
	switch {
	case c.reading:
		if n := c.count(0); n > 0 {
			*v = c.take(n - 1)
		}
	case *v == nil:
		c.count(0)
	default:
		c.count(len(*v) + 1)
		c.buf = append(c.buf, *v...)
	}
}

// List transcodes a slice whose elements take a byte at least.
func List[T any](c *Coder, v *[]T, element func(*Coder, *T)) {
	n := c.count(len(*v))
	if c.reading && n > 0 {
		c.damaged = c.damaged || n > len(c.buf)
		*v = make([]T, min(n, len(c.buf)))
	}
	for i := range *v {
		element(c, &(*v)[i])
	}
}

// Shared transcodes a pointer to a value that many records have in common. The value stays in memory.
func Shared[T any](c *Coder, v **T) {
	if c.reading {
		var ok bool
		if i := c.count(0); i < len(c.shared) {
			*v, ok = c.shared[i].(*T)
		}
		c.damaged = c.damaged || !ok
		return
	}
	i := slices.Index(c.shared, any(*v))
	if i < 0 {
		i = len(c.shared)
		c.shared = append(c.shared, *v)
	}
	c.count(i)
}
