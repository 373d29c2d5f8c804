package parquet

import (
	spec "github.com/parquet-go/parquet-go/format"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
)

func (p *parse) noteCodec(codec spec.CompressionCodec) {
	switch codec {
	case spec.Brotli, spec.LZO:
		p.quirks |= engines.RareCodec
	case spec.Lz4:
		p.quirks |= engines.OldLZ4
	default:
	}
}

// allQuirks completes those of the chunks with what only the whole footer tells.
func (p *parse) allQuirks(faults engines.WriterFaults) engines.Quirks {
	if !faults.Has(engines.OwnLZ4Framing) {
		p.quirks &^= engines.OldLZ4
	}
	for i := range p.columns {
		if last := &p.columns[i].chunk; last.modern.min == nil && last.legacy.min != nil && p.schema.stored[i].encoding == decimalBytes {
			p.quirks |= engines.SignedDecimalBounds
		}
	}
	return p.quirks
}

// booleanEncodings reads the encodings of a boolean chunk. RLE is listed for the levels too, so it is the lack of PLAIN that tells.
func (p *parse) booleanEncodings() {
	count, kind := p.list()
	if count > 0 && kind != tI32 {
		p.fail()
	}
	plain := false
	for ; count > 0 && !p.failed; count-- {
		plain = p.varint() == int64(spec.Plain) || plain
	}
	if !plain {
		p.quirks |= engines.RunLengthBooleans
	}
}
