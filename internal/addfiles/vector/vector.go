package vector

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"

	"github.com/apache/iceberg-go/puffin"
	"github.com/apache/iceberg-go/table/dv"
)

// MaxSize is the most bytes in a bitmap. One of two billion rows takes less.
const MaxSize = puffin.DefaultMaxBlobSize

// frame is the length before a bitmap, and the checksum after it.
const frame = 4 + 4

// Vector is a deletion vector that has been checked against its file.
type Vector struct {
	// Blob is its bytes as a Puffin file has them.
	Blob      []byte
	positions *dv.RoaringPositionBitmap
}

// Span says which bytes of Path hold the vector, given the size of that file.
func (r *Ref) Span(fileSize int64) (offset, length int64, err error) {
	if r.Size < 0 || r.Size > MaxSize || r.Offset < 0 || r.Offset > fileSize-r.Size-frame {
		return 0, 0, fmt.Errorf("it should have %d bytes at offset %d of a file of %d", r.Size, r.Offset, fileSize)
	}
	return r.Offset, r.Size + frame, nil
}

// Decode takes the bytes of Span, or nil for an inline vector, and the number of rows in the data file.
func (r *Ref) Decode(blob []byte, fileRows int64) (*Vector, error) {
	if r.Path == "" {
		blob = append(binary.BigEndian.AppendUint32(nil, uint32(len(r.Inline))), r.Inline...)
		blob = binary.BigEndian.AppendUint32(blob, crc32.ChecksumIEEE([]byte(r.Inline)))
	}
	if r.Rows < 0 || r.Rows > fileRows {
		return nil, fmt.Errorf("it deletes %d rows, and the file has %d", r.Rows, fileRows)
	}
	// The library reserves room for as many bitmaps as the blob claims.
	const countAt = 8
	if len(blob) < countAt+8 || binary.LittleEndian.Uint64(blob[countAt:]) > uint64(len(blob)) {
		return nil, errors.New("it is not a bitmap of row positions in the portable format")
	}
	positions, err := dv.DeserializeDV(blob, r.Rows)
	if err != nil {
		return nil, err
	}
	// The library does not check a bitmap's order, on which every reader's look-ups depend.
	count, next := int64(0), uint64(0)
	for position := range positions.Positions() {
		if position >= uint64(fileRows) {
			return nil, fmt.Errorf("it deletes the row at position %d, and the file has %d rows", position, fileRows)
		}
		if position < next || !positions.Contains(position) {
			break
		}
		count, next = count+1, position+1
	}
	if count != r.Rows {
		return nil, errors.New("its positions are out of order")
	}
	return &Vector{Blob: blob, positions: positions}, nil
}

// Deletes reports whether the row at a position, counted from 0, is deleted.
func (v *Vector) Deletes(position int64) bool { return v.positions.Contains(uint64(position)) }

// BlobOffset is where the blob lies in a file that Puffin made.
const BlobOffset = puffin.MagicSize

// Puffin returns a file that holds just this vector. dataFile is spelled as its table has stored it.
func (v *Vector) Puffin(dataFile string) ([]byte, error) {
	const rowPositionID, inherited = 2147483645, -1
	var file bytes.Buffer
	w, err := puffin.NewWriter(&file)
	if err == nil {
		err = w.SetCreatedBy("terraform-provider-iceberg")
	}
	if err == nil {
		_, err = w.AddBlob(puffin.BlobMetadataInput{
			Type: puffin.BlobTypeDeletionVector, SnapshotID: inherited, SequenceNumber: inherited, Fields: []int32{rowPositionID},
			Properties: map[string]string{"referenced-data-file": dataFile, "cardinality": strconv.FormatInt(v.positions.Cardinality(), 10)},
		}, v.Blob)
	}
	if err == nil {
		err = w.Finish()
	}
	return file.Bytes(), err
}
