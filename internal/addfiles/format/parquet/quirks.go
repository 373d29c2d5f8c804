package parquet

import (
	spec "github.com/parquet-go/parquet-go/format"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
)

func quirksOf(codec spec.CompressionCodec) engines.Quirks {
	switch codec {
	case spec.Brotli, spec.LZO:
		return engines.RareCodec
	case spec.Lz4:
		return engines.OldLZ4
	default:
		return 0
	}
}

// allQuirks completes those of the chunks with what only the whole footer tells.
func (p *parse) allQuirks(faults engines.WriterFaults) engines.Quirks {
	if !faults.Has(engines.OwnLZ4Framing) {
		p.quirks &^= engines.OldLZ4
	}
	for i := range p.columns {
		if last := &p.latest[i].bounds; last[modernMin] == nil && last[legacyMin] != nil && p.schema.stored[i].encoding == decimalBytes {
			p.quirks |= engines.SignedDecimalBounds
		}
	}
	return p.quirks
}

// booleanEncodings reads the encodings of a boolean chunk. RLE is listed for the levels too, so it is the lack of PLAIN that tells.
func (p *parse) booleanEncodings() engines.Quirks {
	count, kind := p.list()
	if count > 0 && kind != tI32 {
		p.fail()
	}
	plain := false
	for ; count > 0 && !p.failed; count-- {
		plain = p.varint() == int64(spec.Plain) || plain
	}
	if plain {
		return 0
	}
	return engines.RunLengthBooleans
}
