package avrofile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
)

// Magic begins every container.
const Magic = "Obj\x01"

// The header's standard keys.
const (
	SchemaKey = "avro.schema"
	codecKey  = "avro.codec"
)

const (
	syncSize = 16
	// Sizes are read from the file, so they are bounded before anything is allocated.
	maxHeaderKeys = 10_000
	maxHeaderSize = 64 << 20
	maxBlockSize  = 1 << 30
)

// ErrDamaged is returned for bytes that are not a whole container.
var ErrDamaged = errors.New("it is cut off or damaged")

// Reader reads a container's blocks in order.
type Reader struct {
	Metadata map[string][]byte

	in            *bufio.Reader
	sync          [syncSize]byte
	stored, plain bytes.Buffer
	inflater      io.ReadCloser
}

// NewReader reads the header.
func NewReader(in *bufio.Reader) (*Reader, error) {
	r := &Reader{in: in, Metadata: map[string][]byte{}}
	if err := r.header(); err != nil {
		return nil, damage(err)
	}
	return r, nil
}

// damage keeps the underlying reader's own failures apart from an early end.
func damage(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrDamaged
	}
	return err
}

func (r *Reader) header() error {
	if err := r.take(int64(len(Magic))); err != nil {
		return err
	}
	if r.stored.String() != Magic {
		return ErrDamaged
	}
	room := int64(maxHeaderSize)
	for keys := 0; ; {
		count, err := binary.ReadVarint(r.in)
		if err == nil && count < 0 {
			// A negative count is followed by the size of that part of the map.
			count = -count
			_, err = binary.ReadVarint(r.in)
		}
		if err != nil {
			return err
		}
		if count == 0 {
			_, err = io.ReadFull(r.in, r.sync[:])
			return err
		}
		for ; count != 0; count-- {
			keys++
			if keys > maxHeaderKeys {
				return ErrDamaged
			}
			key, err := r.headerBytes(&room)
			if err != nil {
				return err
			}
			if r.Metadata[string(key)], err = r.headerBytes(&room); err != nil {
				return err
			}
		}
	}
}

func (r *Reader) headerBytes(room *int64) ([]byte, error) {
	size, err := binary.ReadVarint(r.in)
	if err != nil {
		return nil, err
	}
	*room -= size
	if size < 0 || *room < 0 {
		return nil, ErrDamaged
	}
	err = r.take(size)
	return bytes.Clone(r.stored.Bytes()), err
}

// take reads n bytes into r.stored, which grows only as far as the input really goes.
func (r *Reader) take(n int64) error {
	r.stored.Reset()
	_, err := io.CopyN(&r.stored, r.in, n)
	return err
}

// block passes the next block's stored size to consume. It returns io.EOF at the container's end.
func (r *Reader) block(consume func(size int64) error) (records int64, err error) {
	if _, err := r.in.Peek(1); err != nil {
		return 0, err
	}
	if records, err = binary.ReadVarint(r.in); err != nil {
		return 0, damage(err)
	}
	size, err := binary.ReadVarint(r.in)
	if err != nil {
		return 0, damage(err)
	}
	if records < 0 || size < 0 || size > maxBlockSize {
		return 0, ErrDamaged
	}
	if err := consume(size); err != nil {
		return 0, damage(err)
	}
	var sync [syncSize]byte
	if _, err := io.ReadFull(r.in, sync[:]); err != nil {
		return 0, damage(err)
	}
	if sync != r.sync {
		return 0, ErrDamaged
	}
	return records, nil
}

// CountRecords sums the remaining blocks' counts without decompressing them.
func (r *Reader) CountRecords() (int64, error) {
	for total := int64(0); total >= 0; {
		records, err := r.block(func(size int64) error {
			_, err := r.in.Discard(int(size))
			return err
		})
		if errors.Is(err, io.EOF) {
			return total, nil
		}
		if err != nil {
			return 0, err
		}
		total += records
	}
	return 0, ErrDamaged
}

// Next returns a block's records, decompressed and valid until the next call, or io.EOF.
func (r *Reader) Next() (records int64, data []byte, err error) {
	if records, err = r.block(r.take); err != nil {
		return 0, nil, err
	}
	data, err = r.decompress()
	return records, data, damage(err)
}

func (r *Reader) decompress() ([]byte, error) {
	switch codec := string(r.Metadata[codecKey]); codec {
	case "", "null":
		return r.stored.Bytes(), nil
	case "deflate":
		if r.inflater == nil {
			r.inflater = flate.NewReader(&r.stored)
		} else if err := r.inflater.(flate.Resetter).Reset(&r.stored, nil); err != nil {
			return nil, err
		}
		r.plain.Reset()
		_, err := r.plain.ReadFrom(io.LimitReader(r.inflater, maxBlockSize))
		return r.plain.Bytes(), err
	case "snappy":
		return decodeSnappy(r.stored.Bytes())
	case "zstandard":
		d, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxBlockSize))
		if err != nil {
			return nil, err
		}
		defer d.Close()
		return d.DecodeAll(r.stored.Bytes(), nil)
	default:
		return nil, fmt.Errorf("its codec %q is not supported", codec)
	}
}

// decodeSnappy takes a block that ends in the big-endian CRC-32 of its uncompressed bytes.
func decodeSnappy(block []byte) ([]byte, error) {
	end := max(len(block)-crc32.Size, 0)
	if n, err := snappy.DecodedLen(block[:end]); err != nil || n > maxBlockSize {
		return nil, ErrDamaged
	}
	plain, err := snappy.Decode(nil, block[:end])
	if err == nil && crc32.ChecksumIEEE(plain) != binary.BigEndian.Uint32(block[end:]) {
		return nil, ErrDamaged
	}
	return plain, err
}
