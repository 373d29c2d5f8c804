package manifest

import (
	"errors"
	"io"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/avrofile"
)

// scanned is the fields of one entry that we look at. Offsets are into block.
type scanned struct {
	status                           int64
	snapshot, sequence, fileSequence number
	rows, size, firstRow             number
	path                             []byte
	// partition is the tuple's key.
	partition []byte

	block                      []byte
	fileStart, fileEnd         int
	firstRowStart, firstRowEnd int
}

func (e *scanned) isWhole() bool {
	return e.status >= statusExisting && e.status <= statusDeleted && e.path != nil && e.size.valid && e.rows.valid
}

// number is an optional long.
type number struct {
	value int64
	valid bool
}

func (n number) or(inherited int64) int64 {
	if n.valid {
		return n.value
	}
	return inherited
}

// scan passes each entry to visit, which must not keep it.
func scan(container *avrofile.Reader, visit func(*scanned)) error {
	schema, err := compileSchema(container.Metadata[avrofile.SchemaKey])
	if err != nil {
		return err
	}
	var e scanned
	for {
		records, block, err := container.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		d := decoder{buf: block}
		for ; records > 0; records-- {
			e = scanned{block: block, partition: e.partition[:0]}
			d.fields(schema, &e)
			if d.failed || !e.isWhole() {
				return avrofile.ErrDamaged
			}
			visit(&e)
		}
		if d.pos != len(block) {
			return avrofile.ErrDamaged
		}
	}
}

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
		return number{value: d.long(), valid: true}
	}
	d.skip(t)
	return number{}
}

// fields reads an entry, or the data file within it.
func (d *decoder) fields(record *avroNode, e *scanned) {
	for i, t := range record.children {
		switch record.ids[i] {
		case statusID:
			e.status = d.number(t).value
		case snapshotID:
			e.snapshot = d.number(t)
		case sequenceID:
			e.sequence = d.number(t)
		case fileSequenceID:
			e.fileSequence = d.number(t)
		case dataFileID:
			e.fileStart = d.pos
			t = d.branch(t)
			if t.kind != kindRecord {
				d.fail()
				return
			}
			d.fields(t, e)
			e.fileEnd = d.pos
		case pathID:
			if d.branch(t).kind != kindBytes {
				d.fail()
			}
			e.path = d.bytes()
		case partitionID:
			e.partition = d.appendPartitionKey(e.partition, t)
		case rowsID:
			e.rows = d.number(t)
		case sizeID:
			e.size = d.number(t)
		case firstRowID:
			e.firstRowStart = d.pos
			e.firstRow = d.number(t)
			e.firstRowEnd = d.pos
		default:
			d.skip(t)
		}
	}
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
