package parquet

import (
	"bytes"
	"slices"

	spec "github.com/parquet-go/parquet-go/format"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// The field numbers in this file are those of parquet.thrift.

// parse is the state of reading one FileMetaData.
type parse struct {
	cursor
	*Decoder
	schema  *schema
	problem *finding.Finding
	rows    int64
	quirks  engines.Quirks
	// dataEnd is where the footer begins.
	dataEnd int64
}

func (p *parse) reject(f *finding.Finding) {
	if p.problem == nil && !p.failed {
		p.problem = f
	}
	p.fail()
}

func (p *parse) fileMetaData() (createdBy []byte) {
	// Thrift allows any order of fields, but these two can only be read after the schema.
	rowGroupsAt, ordersAt := -1, -1
	haveRowGroups := false
	for id, kind := p.field(0); kind != tStop; id, kind = p.field(id) {
		switch {
		case id == 2 && kind == tList && p.schema == nil:
			p.readSchema()
		case id == 4 && kind == tList && p.schema != nil && !haveRowGroups:
			p.rowGroups()
			haveRowGroups = true
		case id == 6 && kind == tBinary:
			createdBy = p.binary()
		case id == 8:
			p.reject(finding.New(finding.EncryptedFile, "its columns are encrypted"))
		default:
			if id == 4 && kind == tList {
				rowGroupsAt = p.pos
			} else if id == 7 && kind == tList {
				ordersAt = p.pos
			}
			p.skip(kind, 0)
		}
	}
	if p.failed || p.schema == nil || haveRowGroups == (rowGroupsAt >= 0) {
		p.fail()
		return nil
	}
	if !haveRowGroups {
		p.pos = rowGroupsAt
		p.rowGroups()
	}
	if ordersAt >= 0 && !p.failed {
		p.pos = ordersAt
		p.columnOrders()
	}
	return createdBy
}

func (p *parse) readSchema() {
	if p.lastSchema != nil && bytes.HasPrefix(p.buf[p.pos:], p.lastSchema.Key[1:]) {
		p.pos += len(p.lastSchema.Key) - 1
	} else {
		start := p.pos
		if n := p.structs(); n > format.MaxColumns {
			p.reject(format.Corrupt("its schema has %d columns, and the limit is %d", n, format.MaxColumns))
			return
		}
		p.pos = start
		p.skip(tList, 0)
		if p.failed {
			return
		}
		p.lastSchema = p.Schemas.internElements(p.buf[start:p.pos])
	}
	p.schema = p.lastSchema
	if problem := p.schema.Problem; problem != nil && problem.Code == finding.CorruptFile {
		p.reject(problem)
	}
	p.columns = slices.Grow(p.columns[:0], len(p.schema.stored))[:len(p.schema.stored)]
	clear(p.columns)
	p.offsets = p.offsets[:0]
}

func (p *parse) rowGroups() {
	for n := p.structs(); n > 0 && !p.failed; n-- {
		p.rowGroup()
	}
	var stored int64
	for i := range p.columns {
		stored += p.columns[i].size
	}
	if stored > p.dataEnd {
		p.reject(format.Corrupt("the footer describes %d bytes of data, but only %d precede it", stored, p.dataEnd))
	}
}

func (p *parse) rowGroup() {
	rows, offset, chunks := int64(-1), int64(0), -1
	for id, kind := p.field(0); kind != tStop; id, kind = p.field(id) {
		switch {
		case id == 1 && kind == tList && chunks < 0:
			chunks, offset = p.chunks()
		case id == 3 && kind == tI64:
			rows = p.varint()
		default:
			p.skip(kind, 1)
		}
	}
	switch {
	case rows < 0 || p.rows+rows < 0:
		p.fail()
	case rows == 0:
	case p.schema.Problem != nil:
		p.rows += rows
	case chunks != len(p.columns):
		p.reject(format.Corrupt("a row group has %d columns, but the schema has %d", max(chunks, 0), len(p.columns)))
	default:
		p.rows += rows
		p.offsets = append(p.offsets, offset)
		for i := range p.columns {
			if leaf := &p.schema.stored[i]; !p.columns[i].fold(leaf, rows) {
				p.reject(format.Corrupt("a row group stores column %q as another type than the schema says", leaf.Path))
			}
		}
	}
}

// chunks reads a row group's columns into the accumulators' current chunks.
func (p *parse) chunks() (count int, offset int64) {
	count = p.structs()
	for i := 0; i < count && !p.failed; i++ {
		if i >= len(p.columns) {
			p.skip(tStruct, 2)
			continue
		}
		p.columnChunk(&p.columns[i].chunk)
	}
	if count > 0 && len(p.columns) > 0 {
		first := &p.columns[0].chunk
		offset = first.dataOffset
		if first.dictionaryOffset > 0 && first.dictionaryOffset < offset {
			offset = first.dictionaryOffset
		}
	}
	return count, offset
}

func (p *parse) columnChunk(c *chunk) {
	*c = chunk{physical: -1, values: -1, nulls: -1, nans: -1}
	for id, kind := p.field(0); kind != tStop; id, kind = p.field(id) {
		switch {
		case id == 1 && kind == tBinary:
			if len(p.binary()) > 0 {
				p.reject(format.Corrupt("it is a summary whose row groups lie in other files"))
			}
		case id == 3 && kind == tStruct:
			p.columnMetaData(c)
		case id == 8 || id == 9:
			p.reject(finding.New(finding.EncryptedFile, "its columns are encrypted"))
		default:
			p.skip(kind, 3)
		}
	}
}

func (p *parse) columnMetaData(c *chunk) {
	for id, kind := p.field(0); kind != tStop; id, kind = p.field(id) {
		switch {
		case kind == tI32 || kind == tI64:
			v := p.varint()
			switch id {
			case 1:
				c.physical = v
			case 4:
				p.noteCodec(spec.CompressionCodec(v))
			case 5:
				c.values = v
			case 7:
				c.size = v
				if v < 0 || v > p.dataEnd {
					p.reject(format.Corrupt("the footer describes a column of %d bytes, but only %d precede it", v, p.dataEnd))
				}
			case 9:
				c.dataOffset = v
			case 11:
				c.dictionaryOffset = v
			}
		case id == 2 && kind == tList && c.physical == int64(spec.Boolean):
			p.booleanEncodings()
		case id == 12 && kind == tStruct:
			p.statistics(c)
		default:
			p.skip(kind, 4)
		}
	}
}

func (p *parse) statistics(c *chunk) {
	for id, kind := p.field(0); kind != tStop; id, kind = p.field(id) {
		switch {
		case kind == tBinary:
			v := p.binary()
			switch id {
			case 1:
				c.legacy.max = v
			case 2:
				c.legacy.min = v
			case 5:
				c.modern.max = v
			case 6:
				c.modern.min = v
			}
		case id == 3 && kind == tI64:
			c.nulls = p.varint()
		case id == 9 && kind == tI64:
			c.nans = p.varint()
		case (id == 7 || id == 8) && kind == tFalse:
			c.inexact = true
		default:
			p.skip(kind, 5)
		}
	}
}

func (p *parse) columnOrders() {
	count := p.structs()
	for i := range p.columns {
		p.columns[i].order = unknownOrder
		if count != len(p.columns) {
			continue
		}
		for id, kind := p.field(0); kind != tStop; id, kind = p.field(id) {
			// 1 is the order that the type defines, 2 is IEEE 754's total order.
			if id == 1 || id == 2 && p.schema.stored[i].encoding.floating() {
				p.columns[i].order = knownOrder
			}
			p.skip(kind, 2)
		}
	}
}
