package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/avrofile"
)

// scanned is the fields of one entry that we look at. Offsets are into block.
type scanned struct {
	status                           int64
	snapshot, sequence, fileSequence number
	rows, size, firstRow             number
	path, referenced                 []byte
	// partition is the tuple's key.
	partition []byte

	block []byte
	// own are the entry's fields and file those of its data file. They are noted only if locates is set.
	own, file []field
	locates   bool
}

// field is where one field of an entry lies.
type field struct {
	id         int
	node       *avroNode
	start, end int
	// mended, if set, is written in place of those bytes.
	mended []byte
}

func (e *scanned) decoder(f field) decoder { return decoder{buf: e.block[f.start:f.end]} }

func (e *scanned) isWhole() bool {
	return e.status >= statusExisting && e.status <= statusDeleted && e.path != nil && e.size.valid && e.rows.valid
}

// number is an optional long.
type number struct {
	value int64
	valid bool
}

func known(n int64) number { return number{value: n, valid: true} }

func (n number) or(inherited int64) int64 {
	if n.valid {
		return n.value
	}
	return inherited
}

func open(encoded []byte) (*avrofile.Reader, error) {
	return avrofile.NewReader(bufio.NewReader(bytes.NewReader(encoded)))
}

// scan passes each entry to visit, which must not keep it.
func scan(container *avrofile.Reader, visit func(*scanned) error) error {
	return walk(container, true, visit)
}

// walk is a scan that may spare itself noting where the fields lie.
func walk(container *avrofile.Reader, locates bool, visit func(*scanned) error) error {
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
			e = scanned{block: block, partition: e.partition[:0], own: e.own[:0], file: e.file[:0], locates: locates}
			d.fields(schema, &e, &e.own)
			if d.failed || !e.isWhole() {
				return avrofile.ErrDamaged
			}
			if err := visit(&e); err != nil {
				return err
			}
		}
		if d.pos != len(block) {
			return avrofile.ErrDamaged
		}
	}
}

// fields reads an entry, or the data file within it, and notes in seen where each field lies.
func (d *decoder) fields(record *avroNode, e *scanned, seen *[]field) {
	for i, t := range record.children {
		start := d.pos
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
			file := d.branch(t)
			if file.kind != kindRecord || seen == &e.file {
				d.fail()
				return
			}
			d.fields(file, e, &e.file)
		case pathID:
			e.path = d.text(t)
		case referencedID:
			e.referenced = d.text(t)
		case partitionID:
			e.partition = d.appendPartitionKey(e.partition, t)
		case rowsID:
			e.rows = d.number(t)
		case sizeID:
			e.size = d.number(t)
		case firstRowID:
			e.firstRow = d.number(t)
		default:
			d.skip(t)
		}
		if e.locates {
			*seen = append(*seen, field{id: record.ids[i], node: t, start: start, end: d.pos})
		}
	}
}
