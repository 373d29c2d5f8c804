package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
)

var libraryTypes = [...]thrift.TType{
	tTrue: thrift.BOOL, tFalse: thrift.BOOL, tByte: thrift.BYTE, tI16: thrift.I16, tI32: thrift.I32, tI64: thrift.I64,
	tDouble: thrift.DOUBLE, tBinary: thrift.STRING, tList: thrift.LIST, tSet: thrift.SET, tMap: thrift.MAP,
	tStruct: thrift.STRUCT, tUUID: thrift.UUID,
}

// library is Apache Thrift's compact protocol over a buffer in memory.
type library struct {
	*thrift.TCompactProtocol
	ctx    context.Context
	buffer *thrift.TMemoryBuffer
}

func libraryOver(t *testing.T, encoded []byte) library {
	buffer := &thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(encoded)}
	// The limit keeps a damaged length from being allocated.
	return library{thrift.NewTCompactProtocolConf(buffer, &thrift.TConfiguration{MaxMessageSize: 1 << 20}), t.Context(), buffer}
}

func randomType(r *rand.Rand, depth int) thrift.TType {
	if depth > 3 {
		return libraryTypes[tTrue+r.IntN(tBinary)]
	}
	return libraryTypes[tTrue+r.IntN(tUUID)]
}

func randomInteger(r *rand.Rand) int64 { return int64(r.Uint64()) >> r.IntN(64) }

// writeRandom ignores errors, since writes to memory do not fail.
func (l library) writeRandom(r *rand.Rand, kind thrift.TType, depth int) {
	// From 15 on, a length has bytes of its own.
	length := []int{0, 1, 2, 3, 14, 15, 16}[r.IntN(max(7-2*depth, 4))]
	switch kind {
	case thrift.BOOL:
		_ = l.WriteBool(l.ctx, r.IntN(2) == 0)
	case thrift.BYTE:
		_ = l.WriteByte(l.ctx, int8(r.Int()))
	case thrift.I16:
		_ = l.WriteI16(l.ctx, int16(randomInteger(r)))
	case thrift.I32:
		_ = l.WriteI32(l.ctx, int32(randomInteger(r)))
	case thrift.I64:
		_ = l.WriteI64(l.ctx, randomInteger(r))
	case thrift.DOUBLE:
		_ = l.WriteDouble(l.ctx, r.NormFloat64())
	case thrift.STRING:
		_ = l.WriteBinary(l.ctx, bytes.Repeat([]byte{byte(r.Int())}, length*r.IntN(12)))
	case thrift.UUID:
		_ = l.WriteUUID(l.ctx, thrift.Tuuid{byte(r.Int()), 15: byte(r.Int())})
	case thrift.LIST, thrift.SET:
		element := randomType(r, depth)
		_ = l.WriteListBegin(l.ctx, element, length)
		for range length {
			l.writeRandom(r, element, depth+1)
		}
	case thrift.MAP:
		key, value := randomType(r, depth), randomType(r, depth)
		_ = l.WriteMapBegin(l.ctx, key, value, length)
		for range length {
			l.writeRandom(r, key, depth+1)
			l.writeRandom(r, value, depth+1)
		}
	default:
		_ = l.WriteStructBegin(l.ctx, "")
		id := int16(0)
		for range length {
			// A step outside 1 to 15 takes the long form of a field's header.
			id += int16(r.IntN(24) - 4)
			field := randomType(r, depth)
			_ = l.WriteFieldBegin(l.ctx, "", field, id)
			l.writeRandom(r, field, depth+1)
		}
		_ = l.WriteFieldStop(l.ctx)
		_ = l.WriteStructEnd(l.ctx)
	}
}

func randomStruct(t *testing.T, r *rand.Rand) []byte {
	l := libraryOver(t, nil)
	l.writeRandom(r, thrift.STRUCT, 0)
	return l.buffer.Bytes()
}

// value reads what the cursor can read, and gives for the rest the number of bytes that follow it.
func (l library) value(kind thrift.TType) any {
	switch kind {
	case thrift.I16, thrift.I32, thrift.I64:
		return must(l.ReadI64(l.ctx))
	case thrift.DOUBLE:
		return must(l.ReadDouble(l.ctx))
	case thrift.STRING:
		return string(must(l.ReadBinary(l.ctx)))
	case thrift.LIST:
		element, length, err := l.ReadListBegin(l.ctx)
		items := []any{element}
		for range must(length, err) {
			items = append(items, l.value(element))
		}
		return items
	case thrift.STRUCT:
		var fields []any
		must(l.ReadStructBegin(l.ctx))
		for {
			_, field, id, err := l.ReadFieldBegin(l.ctx)
			switch must(field, err) {
			case thrift.STOP:
				return must(fields, l.ReadStructEnd(l.ctx))
			case thrift.BOOL:
				fields = append(fields, int(id), must(l.ReadBool(l.ctx)))
			default:
				fields = append(fields, int(id), l.value(field))
			}
		}
	}
	err := l.Skip(l.ctx, kind)
	return must(l.buffer.Len(), err)
}

func cursorValue(c *cursor, kind byte) any {
	switch kind {
	case tI16, tI32, tI64:
		return c.varint()
	case tDouble:
		return math.Float64frombits(binary.LittleEndian.Uint64(c.take(8)))
	case tBinary:
		return string(c.binary())
	case tList:
		length, element := c.list()
		items := []any{libraryTypes[element]}
		for range length {
			items = append(items, cursorValue(c, element))
		}
		return items
	case tStruct:
		var fields []any
		for id, field := c.field(0); field != tStop; id, field = c.field(id) {
			if field == tTrue || field == tFalse {
				fields = append(fields, id, field == tTrue)
			} else {
				fields = append(fields, id, cursorValue(c, field))
			}
		}
		return fields
	}
	c.skipElement(kind, 0)
	return len(c.buf) - c.pos
}

func TestTheCursorReadsWhatApacheThriftReads(t *testing.T) {
	for seed := range uint64(1000) {
		encoded := randomStruct(t, rand.New(rand.NewPCG(seed, 1)))
		c := cursor{buf: encoded}
		got, want := cursorValue(&c, tStruct), libraryOver(t, encoded).value(thrift.STRUCT)
		if c.failed || c.pos != len(encoded) || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: %x reads up to byte %d as\n%v, want\n%v", seed, encoded, c.pos, got, want)
		}
	}
}

func TestTheCursorAndApacheThriftAgreeOnDamagedBytes(t *testing.T) {
	outcomes := map[bool]int{}
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 2))
		encoded := randomStruct(t, r)
		if at := r.IntN(len(encoded)); r.IntN(4) == 0 {
			encoded = encoded[:at]
		} else {
			encoded[at] = byte(r.Int())
		}
		c, l := cursor{buf: encoded}, libraryOver(t, encoded)
		c.skip(tStruct, 0)
		err := thrift.Skip(l.ctx, l, thrift.STRUCT, maxThriftDepth+1)
		end := len(encoded) - l.buffer.Len()
		if c.failed != (err != nil) || err == nil && c.pos != end {
			t.Errorf("seed %d: the cursor ends at %d (failed: %t), the library at %d (%v)", seed, c.pos, c.failed, end, err)
		}
		outcomes[c.failed]++
	}
	if outcomes[true] < 300 || outcomes[false] < 300 {
		t.Errorf("the damage is too one-sided to compare anything: %v", outcomes)
	}
}

func TestEvenAnEmptyListMustNameATypeThatThriftHas(t *testing.T) {
	for header, fails := range map[byte]bool{tStop: false, tUUID: false, tUUID + 1: true} {
		c := cursor{buf: []byte{header}}
		c.skip(tList, 0)
		if c.failed != fails {
			t.Errorf("the header %#x: failed is %t", header, c.failed)
		}
	}
}
