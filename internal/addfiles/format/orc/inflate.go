package orc

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// The values of CompressionKind in orc_proto.proto.
const (
	noCodec     = 0
	zlibCodec   = 1
	snappyCodec = 2
	lz4Codec    = 4
	zstdCodec   = 5
)

// A chunk's header has 23 bits for its length.
const maxChunk = 1 << 23

// inflate joins a run of chunks, each compressed or stored as it is.
func inflate(chunks []byte, codec uint64) ([]byte, error) {
	if codec == noCodec {
		return chunks, nil
	}
	var out []byte
	for len(chunks) > 0 {
		if len(chunks) < 3 {
			return nil, errFooter
		}
		header := int(chunks[0]) | int(chunks[1])<<8 | int(chunks[2])<<16
		chunks = chunks[3:]
		if header>>1 > len(chunks) {
			return nil, errFooter
		}
		chunk := chunks[:header>>1]
		chunks = chunks[len(chunk):]
		if header&1 == 0 {
			var err error
			if chunk, err = inflateChunk(chunk, codec); err != nil {
				return nil, fmt.Errorf("its footer cannot be decompressed: %w", err)
			}
		}
		if len(chunk) > maxChunk || len(out)+len(chunk) > format.MaxFooterSize {
			return nil, errFooter
		}
		out = append(out, chunk...)
	}
	return out, nil
}

func inflateChunk(chunk []byte, codec uint64) ([]byte, error) {
	switch codec {
	case zlibCodec:
		return io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(chunk)), maxChunk+1))
	case snappyCodec:
		if n, err := snappy.DecodedLen(chunk); err != nil || n > maxChunk {
			return nil, snappy.ErrCorrupt
		}
		return snappy.Decode(nil, chunk)
	case lz4Codec:
		// LZ4 blocks do not state their size, and shrink data 255 times at most.
		out := make([]byte, min(maxChunk, 255*len(chunk)))
		n, err := lz4.UncompressBlock(chunk, out)
		return out[:max(n, 0)], err
	case zstdCodec:
		r, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxChunk))
		if err != nil {
			return nil, err
		}
		defer r.Close()
		return r.DecodeAll(chunk, nil)
	}
	return nil, errors.New("only zlib, snappy, lz4 and zstd are supported")
}
