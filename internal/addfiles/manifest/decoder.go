package manifest

// decoder reads Avro's binary encoding. After a fault it stays at the end of its input.
type decoder struct {
	buf    []byte
	pos    int
	failed bool
}

func (d *decoder) fail() { d.failed, d.pos = true, len(d.buf) }

func (d *decoder) long() int64 {
	var u uint64
	for shift := uint(0); shift < 64 && d.pos < len(d.buf); shift += 7 {
		b := d.buf[d.pos]
		d.pos++
		u |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return int64(u>>1) ^ -int64(u&1)
		}
	}
	d.fail()
	return 0
}

func (d *decoder) take(n int64) []byte {
	if n < 0 || n > int64(len(d.buf)-d.pos) {
		d.fail()
		return nil
	}
	d.pos += int(n)
	return d.buf[d.pos-int(n) : d.pos]
}

func (d *decoder) bytes() []byte { return d.take(d.long()) }

// branch resolves a union to the type of the value that follows.
func (d *decoder) branch(t *avroNode) *avroNode {
	if t.kind != kindUnion {
		return t
	}
	i := d.long()
	if i < 0 || i >= int64(len(t.children)) {
		d.fail()
		return &avroNode{kind: kindFixed}
	}
	return t.children[i]
}

func (d *decoder) number(t *avroNode) number {
	t = d.branch(t)
	if t.kind == kindVarint {
		return known(d.long())
	}
	d.skip(t)
	return number{}
}

// text reads a string or bytes. It is nil only for null.
func (d *decoder) text(t *avroNode) []byte {
	t = d.branch(t)
	if t.kind == kindBytes {
		return d.bytes()
	}
	d.skip(t)
	return nil
}

// items has read consume each item of an optional array, whose items must have this many parts.
func (d *decoder) items(t *avroNode, parts int, read func(parts []*avroNode)) {
	t = d.branch(t)
	if t.meaning == meansNull {
		return
	}
	if t.kind != kindArray || len(t.children) != parts {
		d.fail()
		return
	}
	for n := d.long(); n != 0; n = d.long() {
		if n < 0 {
			n = -n
			d.long()
		}
		if n > int64(len(d.buf)-d.pos) {
			d.fail()
		}
		for ; n > 0 && !d.failed; n-- {
			read(t.children)
		}
	}
}

// pairs has read consume each value of an optional map from column ids.
func (d *decoder) pairs(t *avroNode, read func(id int, value *avroNode)) {
	d.items(t, 2, func(parts []*avroNode) { read(int(d.number(parts[0]).value), parts[1]) })
}

func (d *decoder) skip(t *avroNode) {
	switch t.kind {
	case kindVarint:
		d.long()
	case kindBytes:
		d.bytes()
	case kindFixed:
		d.take(t.size)
	case kindUnion:
		d.skip(d.branch(t))
	case kindRecord:
		for _, field := range t.children {
			d.skip(field)
		}
	case kindArray:
		for n := d.long(); n != 0; n = d.long() {
			switch {
			case n < 0:
				// A negative count is followed by the size of that many items.
				d.bytes()
			case n > int64(len(d.buf)-d.pos):
				d.fail()
			default:
				for ; n > 0; n-- {
					for _, part := range t.children {
						d.skip(part)
					}
				}
			}
		}
	}
}
