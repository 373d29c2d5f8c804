package engines

import (
	"bytes"
	"math"
	"slices"
)

// WriterFaults are what the program that wrote a Parquet file is known to get wrong.
type WriterFaults uint8

// The faults.
const (
	// WrongByteBounds are the bounds of every column that is stored as bytes.
	WrongByteBounds WriterFaults = 1 << iota
	// WrongDecimalBounds are the bounds of decimals that are stored as bytes.
	WrongDecimalBounds
	// WrongNullCounts are the null counts of columns that are stored as bytes of varying length.
	WrongNullCounts
	// OwnLZ4Framing makes a file that is compressed with LZ4 have the quirk OldLZ4.
	OwnLZ4Framing
)

// Has reports whether fault is among w.
func (w WriterFaults) Has(fault WriterFaults) bool { return w&fault != 0 }

type version struct{ major, minor int }

func (v version) before(other version) bool {
	return v.major < other.major || v.major == other.major && v.minor < other.minor
}

var never = version{major: math.MaxInt}

var writerFaults = [...]struct {
	writers []string
	fixedIn version
	faults  WriterFaults
}{
	// A writer that does not name itself may be any of those below.
	{[]string{""}, never, WrongByteBounds | WrongDecimalBounds},
	// Its statistics could point into a reused buffer (PARQUET-251).
	{[]string{"parquet-mr"}, version{1, 8}, WrongByteBounds | WrongDecimalBounds},
	// It compared decimals as plain bytes (PARQUET-1655).
	{[]string{"parquet-cpp", "parquet-cpp-arrow"}, version{4, 0}, WrongDecimalBounds},
	// It counted no nulls in dictionary arrays (ARROW-12513).
	{[]string{"parquet-cpp", "parquet-cpp-arrow"}, version{6, 0}, WrongNullCounts},
	// Only 1.x has this name.
	{[]string{"parquet-cpp"}, never, OwnLZ4Framing},
}

// FaultsOf takes a Parquet file's created_by, such as "parquet-mr version 1.13.1 (build db41831)".
func FaultsOf(createdBy []byte) WriterFaults {
	name, number, _ := bytes.Cut(createdBy, []byte(" version "))
	writer := string(bytes.TrimSpace(name))
	major, rest := leadingNumber(number)
	minor, _ := leadingNumber(bytes.TrimPrefix(rest, []byte(".")))
	var faults WriterFaults
	for _, row := range &writerFaults {
		if slices.Contains(row.writers, writer) && (version{major, minor}).before(row.fixedIn) {
			faults |= row.faults
		}
	}
	return faults
}

func leadingNumber(b []byte) (n int, rest []byte) {
	for ; len(b) > 0 && b[0] >= '0' && b[0] <= '9' && n < 1e6; b = b[1:] {
		n = n*10 + int(b[0]-'0')
	}
	return n, b
}
