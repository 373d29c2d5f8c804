package faulttest

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/parquetfile"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

// withFooterOf returns a file of one row whose footer has at least this size.
func withFooterOf(size, id int) laketest.File {
	file := laketest.IDs(id)
	file.Data = parquetfile.NewWriter("id long", parquet.KeyValueMetadata("note", strings.Repeat("x", size))).Write([]laketest.Row{{id}})
	return file
}

// padded puts unused bytes before a file's footer, since no range is larger than its file.
func padded(file laketest.File, size int) laketest.File {
	trailer := len(file.Data) - len("size"+"PAR1")
	footer := trailer - int(binary.LittleEndian.Uint32(file.Data[trailer:]))
	file.Data = slices.Concat(file.Data[:footer], make([]byte, size), file.Data[footer:])
	return file
}

func rangeSize(t *testing.T, c proxy.Call) int {
	t.Helper()
	var first, last int
	if _, err := fmt.Sscanf(c.Header.Get("Range"), "bytes=%d-%d", &first, &last); err != nil {
		t.Fatalf("%s was read with the range %q: %v", c.URL.Path, c.Header.Get("Range"), err)
	}
	return last - first + 1
}

func TestFilesAfterOneHugeFooterAreReadWithSmallRanges(t *testing.T) {
	t.Parallel()
	const count, small = 8, 64 << 10
	for name, huge := range map[string]int{"the first file": 0, "a file in the middle": 3} {
		t.Run("in "+name, func(t *testing.T) {
			t.Parallel()
			s := laketest.SQLiteAndS3.Open(t)
			for i := range count {
				file := padded(laketest.IDs(i), 16*small)
				if i == huge {
					file = withFooterOf(15<<20, i)
				}
				s.Put(files{fmt.Sprint("a/", i): file})
			}
			storage := s.ProxyS3()
			// Reads in flight together could all have begun before the huge footer was seen.
			s.Settings = []string{"max_concurrent_reads = 1"}
			s.Workdir().Apply().OK()
			s.HoldsAll("a")

			for i := huge + 1; i < count; i++ {
				path := fmt.Sprint("a/", i)
				reads := storage.Calls(proxy.FooterReads.On(path))
				check.Equal(t, "that "+path+" was read", len(reads) > 0, true)
				for _, read := range reads {
					if size := rangeSize(t, read); size > small {
						t.Errorf("%s was read with a range of %d bytes, want at most %d", path, size, small)
					}
				}
			}
		})
	}
}
