package parquet

import (
	"encoding/binary"
	"math/bits"
)

// layout is the bytes of a column chunk's metadata, with holes in place of its values. From one row group or
// file to the next a column mostly differs only in those, and filling the holes is much quicker than parsing.
type layout struct {
	steps []step
	// end is the position that the steps have come to, while they are being recorded.
	end int
}

// step is up to four bytes that must be the same again, and then a hole.
type step struct {
	fixed, mask uint32
	length      uint8
	hole        hole
	// slot is the index in a chunk's numbers or bounds that the value goes to.
	slot uint8
}

type hole uint8

const (
	noHole hole = iota
	integerHole
	binaryHole
)

const (
	fixedPerStep = 4
	// mostSteps bounds the memory that a strange chunk can take. It is parsed each time.
	mostSteps = 128
)

// record notes a value that lies in buf[from:to]. Whatever was read since the last one is fixed.
func (l *layout) record(buf []byte, from, to int, kind hole, slot uint8) {
	for last := false; !last && len(l.steps) < mostSteps; {
		var fixed [fixedPerStep]byte
		n := copy(fixed[:], buf[l.end:from])
		s := step{fixed: binary.LittleEndian.Uint32(fixed[:]), mask: 1<<(8*n) - 1, length: uint8(n)}
		l.end += n
		if last = l.end == from; last {
			s.hole, s.slot, l.end = kind, slot, to
		}
		l.steps = append(l.steps, s)
	}
}

// fill reads a chunk of this layout from the start of buf into c, and returns its length. It returns 0 for any other chunk.
func (l *layout) fill(buf []byte, c *chunk) (length int) {
	if len(l.steps) == mostSteps {
		return 0
	}
	pos, steps := uint(0), l.steps
	for i := range steps {
		const window = 16
		if pos+window > uint(len(buf)) {
			return 0
		}
		s, ahead := &steps[i], (*[window]byte)(buf[pos:pos+window])
		if binary.LittleEndian.Uint32(ahead[:])&s.mask != s.fixed {
			return 0
		}
		pos += uint(s.length)
		if s.hole == noHole {
			continue
		}
		// A varint ends with the first byte whose top bit is clear. One of more than eight bytes is left to the parser.
		word := binary.LittleEndian.Uint64(ahead[s.length%8:])
		ends := ^word & 0x8080808080808080
		if ends == 0 {
			return 0
		}
		pos += uint(bits.TrailingZeros64(ends))/8 + 1
		if s.hole == integerHole {
			if s.slot != ignored {
				c.numbers[s.slot] = unzigzag(joinSevens(word & (ends ^ (ends - 1))))
			}
			continue
		}
		n := joinSevens(word & (ends ^ (ends - 1)))
		if n > uint64(uint(len(buf))-pos) {
			return 0
		}
		c.bounds[s.slot] = buf[pos : pos+uint(n)]
		pos += uint(n)
	}
	return int(pos)
}

// joinSevens puts the low seven bits of each byte together: in pairs, in fours, and then all.
func joinSevens(w uint64) uint64 {
	if w < 0x80 {
		return w
	}
	w = w&0x007f007f007f007f | w&0x7f007f007f007f00>>1
	w = w&0x00003fff00003fff | w&0x3fff00003fff0000>>2
	return w&0x000000000fffffff | w&0x0fffffff00000000>>4
}
