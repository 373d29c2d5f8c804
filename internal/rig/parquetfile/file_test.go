package parquetfile

import (
	"bytes"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// That PyIceberg reads every type back is tested in internal/acceptance.
func TestAWriterKeepsRowGroupsApartAndForgetsItsLastFile(t *testing.T) {
	const schema = "id long!, at timestamptz"
	w := NewWriter(schema)
	data := w.Write([]Row{{1, nil}, {2, nil}}, []Row{{3, nil}})
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	check.NoError(t, err)
	var rows []int64
	for _, group := range file.RowGroups() {
		rows = append(rows, group.NumRows())
	}
	check.Equal(t, "the rows of each group", rows, []int64{2, 1})

	next := w.Write([]Row{{4, time.Date(2024, 1, 15, 9, 0, 0, 0, time.UTC)}})
	check.Equal(t, "the next file", next, New(schema, Row{4, "2024-01-15T09:00:00"}).Data)
}
