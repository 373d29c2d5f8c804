package values

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/detect"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/parquetfile"
)

type row = parquetfile.Row

// counted is a file that takes note of its reads.
type counted struct {
	data                  []byte
	reads, bytes, largest int64
	failure               error
}

func (f *counted) Size() int64 { return int64(len(f.data)) }

func (f *counted) Range(offset, n int64) ([]byte, error) {
	f.reads, f.bytes, f.largest = f.reads+1, f.bytes+n, max(f.largest, n)
	return f.data[offset : offset+n], f.failure
}

func schemaOf(t *testing.T, data []byte) *format.Schema {
	t.Helper()
	facts, err := (&detect.Reader{Schemas: &detect.Schemas{}}).Read(&counted{data: data}, 64)
	if err != nil || facts.Problem != nil {
		t.Fatal(err, facts.Problem)
	}
	return facts.Schema
}

func everyLeaf(schema *format.Schema) (all []Request) {
	for i := range schema.Leaves {
		all = append(all, Request{Leaf: i})
	}
	return all
}

// summed has a line for each column: rows, values, nulls, NaNs and bounds.
func summed(t *testing.T, data []byte) (lines []string) {
	t.Helper()
	schema := schemaOf(t, data)
	result, err := Read(&counted{data: data}, schema, everyLeaf(schema))
	if err != nil || result.Problem != nil {
		t.Fatal(err, result.Problem)
	}
	for i, c := range result.Columns {
		path := schema.Leaves[i].Path
		lines = append(lines, fmt.Sprint(path, c.Rows, c.Values, c.Nulls, c.NaNs, " ", path.Field().Type.Format(c.Min), " ", path.Field().Type.Format(c.Max)))
	}
	return lines
}

func TestValuesAreSummedOverRowGroups(t *testing.T) {
	const schema = "b boolean, i int!, x double, f float, d decimal(9,2), s string, at struct<day date>, l list<long>, none long"
	for _, codec := range []parquet.WriterOption{parquet.Compression(&parquet.Snappy), parquet.Compression(&parquet.Zstd), parquet.DataPageVersion(1)} {
		data := parquetfile.NewWriter(schema, codec).Write(
			[]row{{true, 3, math.NaN(), 1.5, "-1.50", "b", parquetfile.Record{"day": "2024-01-15"}, []any{4, nil, 9}, nil}},
			[]row{{false, -7, 0.0, nil, "300.00", "", nil, []any{}, nil}, {nil, 5, math.Copysign(0, -1), -2.0, nil, nil, parquetfile.Record{}, nil, nil}})
		check.Equal(t, "the columns", summed(t, data), []string{
			"b 3 3 1 0 false true", "i 3 3 0 0 -7 5", "x 3 3 0 1 -0 0", "f 3 3 1 0 -2 1.5", "d 3 3 1 0 -1.50 300.00", `s 3 3 1 0 "" "b"`,
			"at.day 3 3 2 0 2024-01-15 2024-01-15", "l.element 3 5 3 0 4 9", "none 3 3 3 0 null null",
		})
	}
}

func TestValuesAreGivenInTheirIcebergTypes(t *testing.T) {
	type stored struct {
		Old     deprecated.Int96
		Millis  int64 `parquet:",timestamp(millisecond)"`
		Far     int64 `parquet:",timestamp(millisecond)"`
		Count   uint32
		Decimal [9]byte `parquet:",decimal(1:20)"`
	}
	var out bytes.Buffer
	check.NoError(t, parquet.Write(&out, []stored{
		{deprecated.Int96{2500, 0, 2440589}, 1500, math.MaxInt64, math.MaxUint32, [9]byte(bytes.Repeat([]byte{0xff}, 9))},
		{deprecated.Int96{0, 0, 2440587}, -1, 0, 1, [9]byte{8: 200}},
	}))
	check.Equal(t, "the columns", summed(t, out.Bytes()), []string{
		"Old 2 2 0 0 1969-12-31T00:00:00 1970-01-02T00:00:00.000002", "Millis 2 2 0 0 1969-12-31T23:59:59.999 1970-01-01T00:00:01.5",
		"Far 2 2 0 0 null null", "Count 2 2 0 0 1 4294967295", "Decimal 2 2 0 0 -0.1 20.0",
	})
}

func TestALargeFileIsReadInPiecesAndOnlyWhereAsked(t *testing.T) {
	rows := make([]row, 6000)
	for i := range rows {
		rows[i] = row{i, fmt.Sprintf("%01000d", i), 1}
	}
	data := parquetfile.NewWriter("id long, text string, one int", parquet.DefaultEncoding(&parquet.Plain)).Write(rows)
	schema, whole, part, total := schemaOf(t, data), &counted{data: data}, &counted{data: data}, int64(0)
	all, _ := Read(whole, schema, everyLeaf(schema))
	_, _ = Read(part, schema, []Request{{Leaf: 0, Visit: func(v column.Value) { total += v.Integer() }}})
	check.Equal(t, "the last text", string(all.Columns[1].Max), rows[5999][1].(string))
	check.Equal(t, "the sum of the visited values", total, 5999*6000/2)
	if whole.Size() <= readAhead || whole.largest > readAhead || whole.reads > 4 || part.bytes > 100_000 {
		t.Errorf("of %d bytes, all took %d reads of up to %d, and one small column %d bytes", whole.Size(), whole.reads, whole.largest, part.bytes)
	}
}

func TestAFailedReadIsNotTakenForDamage(t *testing.T) {
	data, failure := parquetfile.New("id long", row{1}).Data, errors.New("no answer")
	result, err := Read(&counted{data: data, failure: failure}, schemaOf(t, data), []Request{{}})
	if !errors.Is(err, failure) || result.Problem != nil {
		t.Errorf("got %v and %v", err, result.Problem)
	}
}

func TestDamagedPagesAreAProblemAndNeverAPanic(t *testing.T) {
	data := parquetfile.New("id long, s string, l list<int>", row{1, "a", []any{1}}, row{nil, "b", nil}).Data
	schema, r, problems := schemaOf(t, data), rand.New(rand.NewPCG(1, 2)), 0
	pages := len(data) - 8 - int(binary.LittleEndian.Uint32(data[len(data)-8:]))
	for range 500 {
		damaged := slices.Clone(data)
		damaged[4+r.IntN(pages-4)] = byte(r.Uint32())
		result, err := Read(&counted{data: damaged}, schema, everyLeaf(schema))
		check.NoError(t, err)
		if result.Problem != nil {
			check.Equal(t, "the code", result.Problem.Code, finding.CorruptFile)
			problems++
		}
	}
	if problems == 0 {
		t.Error("no damage was noticed")
	}
}
