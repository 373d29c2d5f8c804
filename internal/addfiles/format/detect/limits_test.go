package detect

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/parquet"
)

func TestAFileCutOffAnywhereYieldsNoRows(t *testing.T) {
	for kind, whole := range map[format.Kind][]byte{format.Parquet: parquetSample(), format.ORC: orcSample(), format.Avro: avroSample()} {
		if found := read(inMemory(whole)); found.Format != kind || found.Rows != 2 || found.Problem != nil {
			t.Fatalf("the whole %s file gives %+v", kind, found)
		}
		for n := range whole {
			// Avro cut right after its header is a sound file without rows.
			if found := read(inMemory(whole[:n])); found.Problem == nil && found.Rows != 0 {
				t.Errorf("the first %d bytes of the %s file give %+v", n, kind, found)
			}
		}
	}
}

// schemaFooter has a chain of groups, the last of which holds the columns, and no row group.
func schemaFooter(groups, columns int) inMemory {
	group := func(children int) []byte {
		return append(binary.AppendVarint([]byte{0x35, 0x02, 0x18, 0x01, 'g', 0x15}, int64(children)), 0x00)
	}
	footer := binary.AppendUvarint([]byte{0x15, 0x02, 0x19, 0xfc}, uint64(groups+columns))
	footer = slices.Concat(footer, bytes.Repeat(group(1), groups-1), group(columns))
	for i := range columns {
		footer = fmt.Appendf(footer, "%s%06d\x00", []byte{0x15, 0x04, 0x25, 0x02, 0x18, 0x06}, i)
	}
	return framed(append(footer, 0x16, 0x00, 0x19, 0x0c, 0x00))
}

// hollow is a huge file of which only the end can be read.
type hollow struct{ footerSize uint32 }

func (hollow) Size() int64 { return 1 << 40 }

func (h hollow) Range(_, n int64) ([]byte, error) {
	return append(binary.LittleEndian.AppendUint32(make([]byte, n-parquet.TrailerSize), h.footerSize), parquet.Magic...), nil
}

func TestAFileAtALimitIsRead(t *testing.T) {
	for name, file := range map[string]format.File{"nesting": schemaFooter(format.MaxNesting, 1), "columns": schemaFooter(1, format.MaxColumns-1)} {
		if found := read(file); found.Problem != nil || found.Schema.Problem != nil {
			t.Errorf("%s: %+v", name, found)
		}
	}
}

func TestAFilePastALimitIsCorruptAndCostsLittleMemory(t *testing.T) {
	for _, c := range []struct {
		name string
		file format.File
		says string
	}{
		{"a false list length", framed([]byte{0x15, 0x02, 0x19, 0xfc, 0xff, 0xff, 0xff, 0xff, 0x07}), "cannot be decoded"},
		{"8 MB of nested structs", framed(bytes.Repeat([]byte{0x1c}, 8<<20)), "cannot be decoded"},
		{"a false footer size", inMemory("PAR1\x00\x00\xff\xff\xff\x7fPAR1"), "claims 2147483647 bytes"},
		{"a footer that is too large", hollow{format.MaxFooterSize + 1}, "the limit is 268435456"},
		{"too deep a schema", schemaFooter(format.MaxNesting+1, 1), "the limit of 128 levels"},
		{"too many columns", schemaFooter(1, format.MaxColumns), "the limit is 100000"},
		{"an Avro header with a false length", inMemory("Obj\x01\x02\xfe\xff\xff\x3f"), "cut off or damaged"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		found := read(c.file)
		runtime.ReadMemStats(&after)
		if p := found.Problem; p == nil || p.Code != finding.CorruptFile || !strings.Contains(p.Cause, c.says) {
			t.Errorf("%s: the problem is %+v, want %q", c.name, p, c.says)
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 4<<20 {
			t.Errorf("%s: %d bytes were allocated", c.name, allocated)
		}
	}
}
