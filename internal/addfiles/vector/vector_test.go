package vector

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/apache/iceberg-go/puffin"
	"github.com/apache/iceberg-go/table/dv"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func blobOf(t testing.TB, positions ...uint64) []byte {
	bitmap := dv.NewRoaringPositionBitmap()
	for _, position := range positions {
		bitmap.Set(position)
	}
	blob, err := dv.SerializeDV(bitmap)
	check.NoError(t, err)
	return blob
}

func inline(blob []byte, rows int) *Ref {
	return &Ref{Rows: int64(rows), Inline: string(blob[4 : len(blob)-4])}
}

func TestAPuffinFileHasTheVectorOfItsSource(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 0))
		rows, deleted := 1+r.IntN(100_000), map[int64]bool{}
		var positions []uint64
		for _, position := range r.Perm(rows)[:r.IntN(rows)] {
			positions, deleted[int64(position)] = append(positions, uint64(position)), true
		}
		blob := blobOf(t, positions...)
		v, err := inline(blob, len(positions)).Decode(nil, int64(rows))
		check.NoError(t, err)
		for position := range int64(rows) {
			if v.Deletes(position) != deleted[position] {
				t.Fatalf("seed %d is wrong about row %d", seed, position)
			}
		}
		file, err := v.Puffin("s3://lake/a")
		check.NoError(t, err)
		reader, err := puffin.NewReader(bytes.NewReader(file))
		check.NoError(t, err)
		read, err := reader.ReadBlob(0)
		check.NoError(t, err)
		check.Equal(t, "the blob, its offset and its file", []any{bytes.Equal(read.Data, blob), read.Metadata.Offset, read.Metadata.Properties["referenced-data-file"]},
			[]any{true, int64(BlobOffset), "s3://lake/a"})
	}
}

func TestAVectorThatDoesNotFitItsFileIsAnError(t *testing.T) {
	blob := blobOf(t, 1, 7)
	flipped := bytes.Clone(blob)
	flipped[len(flipped)-5] ^= 1
	for want, decode := range map[string]func() (*Vector, error){
		"position 7, and the file has 7 rows": func() (*Vector, error) { return inline(blob, 2).Decode(nil, 7) },
		"cardinality":                         func() (*Vector, error) { return inline(blob, 3).Decode(nil, 8) },
		"CRC":                                 func() (*Vector, error) { return (&Ref{Rows: 2, Path: "v"}).Decode(flipped, 8) },
		"portable format":                     func() (*Vector, error) { return (&Ref{Inline: "0123456789abcdef"}).Decode(nil, 8) },
	} {
		_, err := decode()
		check.Contains(t, err.Error(), want)
	}
	_, _, err := (&Ref{Offset: 1, Size: 32}).Span(40)
	check.Contains(t, err.Error(), "32 bytes at offset 1")
}

func TestAnIDIsAStoredFormat(t *testing.T) {
	for _, path := range []string{"s3://lake/t/v.bin", "/moved/v.bin"} {
		check.Equal(t, path, (&Ref{Rows: 2, Path: path, Offset: 1, Size: 36}).ID(), 14342757731642444406)
	}
}
