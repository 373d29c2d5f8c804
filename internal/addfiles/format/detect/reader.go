package detect

import (
	"bytes"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/avro"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/orc"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/parquet"
)

// Schemas makes each distinct schema once, whatever its format. The zero value is ready, and safe for concurrent use.
type Schemas struct {
	parquet  parquet.Schemas
	outlines format.Outlines
}

// Intern returns the schema that has this Key. It may keep the key.
func (all *Schemas) Intern(key []byte) *format.Schema {
	if parquet.IsKey(key) {
		return all.parquet.Intern(key)
	}
	return all.outlines.Intern(key)
}

// Reader reads one file after another, reusing its buffers. It is not safe for concurrent use.
type Reader struct {
	Schemas *Schemas
	// CountAvroRows asks for the walk over a whole Avro file that its row count takes.
	CountAvroRows bool
	// TailNeeded is the size of tail that would have held the last Parquet footer.
	TailNeeded int64

	parquet parquet.Decoder
}

// Read examines a file, starting with its last tailSize bytes. The statistics are valid
// until the next call. An error is one of f's: a fault in the bytes is the facts' Problem.
func (r *Reader) Read(f format.File, tailSize int64) (format.Facts, error) {
	size := f.Size()
	if size == 0 {
		return format.Facts{Problem: format.Corrupt("the file is empty")}, nil
	}
	tailSize = min(max(tailSize, parquet.TrailerSize), size)
	tail, err := f.Range(size-tailSize, tailSize)
	switch {
	case err != nil:
		return format.Facts{}, err
	case parquet.EndsFile(tail, size):
		return r.readParquet(f, tail)
	case tailSize == size:
		return r.readByHead(f, tail)
	}
	head, err := f.Range(0, headSize)
	if err != nil {
		return format.Facts{}, err
	}
	return r.readByHead(f, head)
}

func (r *Reader) readParquet(f format.File, tail []byte) (format.Facts, error) {
	size := f.Size()
	need, problem := parquet.TailSize(tail, size)
	if problem != nil {
		return format.Facts{Format: format.Parquet, Problem: problem}, nil
	}
	r.TailNeeded = need
	if need > int64(len(tail)) {
		var err error
		if tail, err = f.Range(size-need, need); err != nil {
			return format.Facts{}, err
		}
	}
	r.parquet.Schemas = &r.Schemas.parquet
	return r.parquet.Decode(tail[int64(len(tail))-need:], size), nil
}

func (r *Reader) readByHead(f format.File, head []byte) (format.Facts, error) {
	switch {
	case bytes.HasPrefix(head, []byte(parquet.Magic)):
		return format.Facts{Format: format.Parquet, Problem: format.Corrupt("it begins as Parquet but has no footer, so it is cut off")}, nil
	case bytes.HasPrefix(head, []byte(orc.Magic)):
		return orc.Read(f, &r.Schemas.outlines)
	case bytes.HasPrefix(head, []byte(avro.Magic)):
		return avro.Read(f, &r.Schemas.outlines, r.CountAvroRows)
	}
	return format.Facts{Problem: finding.New(finding.UnknownFormat, "its first bytes are not those of Parquet, ORC or Avro")}, nil
}

// headSize is the length of the longest magic.
const headSize = 4
