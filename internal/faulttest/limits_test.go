package faulttest

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestFilesThatClaimTooMuchAreErrorRowsBesideGoodOnes(t *testing.T) {
	t.Parallel()
	framed := func(footer []byte, claimed int) laketest.File {
		return laketest.File{Data: slices.Concat([]byte("PAR1"), footer, binary.LittleEndian.AppendUint32(nil, uint32(claimed)), []byte("PAR1"))}
	}
	// Thrift: version 1, then a schema of 2^31-1 elements; and a struct as the first field of a struct, over and over.
	falseLength, nested := []byte{0x15, 0x02, 0x19, 0xfc, 0xff, 0xff, 0xff, 0xff, 0x07}, bytes.Repeat([]byte{0x1c}, 8<<20)
	c := open(t, laketest.SQLiteAndDisk)
	c.PutRows("a/good")
	c.Lake.Put(t, laketest.Files{
		"a/false-length": framed(falseLength, len(falseLength)), "a/false-size": framed(falseLength, 1<<31-1), "a/nested": framed(nested, len(nested)),
	})
	d := c.plan()
	check.Equal(t, "the error rows", c.codes(d), []string{"a/false-length corrupt_file", "a/false-size corrupt_file", "a/nested corrupt_file"})
	check.Equal(t, "the failures", c.apply(d), nil)
	c.Holds("a", "a/good")
}
