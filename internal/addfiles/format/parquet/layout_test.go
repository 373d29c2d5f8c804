package parquet

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

func TestAFooterReadsAlikeWhateverWasReadBeforeIt(t *testing.T) {
	schemas, outcomes := &Schemas{}, map[bool]int{}
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 5))
		tail, size := randomFile(r, 1+r.IntN(6), 1)
		used := Decoder{Schemas: schemas}
		for range 200 {
			sibling := slices.Clone(tail)
			sibling[r.IntN(len(tail)-TrailerSize)] ^= 1 << r.IntN(8)
			for _, next := range [][]byte{sibling, sibling, tail} {
				got, want := used.Decode(next, size), (&Decoder{Schemas: schemas}).Decode(next, size)
				if !reflect.DeepEqual(got, want) {
					t.Fatalf("seed %d: %x reads as\n%+v, and in a new decoder as\n%+v", seed, next, got, want)
				}
				outcomes[got.Problem == nil]++
			}
		}
	}
	if outcomes[false] < 500 {
		t.Errorf("the damage is too slight to compare anything: %v", outcomes)
	}
}

func TestALayoutTakesValuesOfOtherLengths(t *testing.T) {
	encode := func(size int64, low string) []byte {
		l := libraryOver(t, nil)
		for _, id := range []int16{3, 12} {
			_ = l.WriteStructBegin(l.ctx, "")
			if id == 12 {
				_ = l.WriteFieldBegin(l.ctx, "", libraryTypes[tI64], 7)
				_ = l.WriteI64(l.ctx, size)
			}
			_ = l.WriteFieldBegin(l.ctx, "", libraryTypes[tStruct], id)
		}
		_ = l.WriteStructBegin(l.ctx, "")
		_ = l.WriteFieldBegin(l.ctx, "", libraryTypes[tBinary], 6)
		_ = l.WriteString(l.ctx, low)
		return append(l.buffer.Bytes(), tStop, tStop, tStop)
	}
	var c chunk
	(&parse{cursor: cursor{buf: encode(1, "a")}, dataEnd: format.MaxFooterSize}).parseChunk(&c)
	for bit := range 55 {
		size, low := int64(0x55aa55aa55aa55)>>bit, string(make([]byte, 5*bit))
		encoded := encode(size, low)
		length := c.layout.fill(append(encoded, make([]byte, 16)...), &c)
		if length != len(encoded) || c.numbers[storedSize] != size || string(c.bounds[modernMin]) != low {
			t.Errorf("size %d: took %d of %d bytes, and gave %+v", size, length, len(encoded), c)
		}
	}
}
