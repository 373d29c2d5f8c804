package lake

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"terraform.local/terraform-provider-iceberg/internal/rig/parquetfile"
)

// Shape is the form of a lake's files.
type Shape struct {
	Columns   int
	RowGroups int
	// Distinct is how many different files exist. A lake with more files repeats them as hard links.
	Distinct int
}

// IDsPerFile spaces the id column, so that file n alone holds the id n*IDsPerFile.
const IDsPerFile = 10_000

// Rows returns the row count of file n.
func (s Shape) Rows(n int) int64 { return int64(s.RowGroups * s.groupRows(n)) }

func (s Shape) groupRows(n int) int { return 8 + n%s.Distinct%16 }

// A kind is a column type, with a source of values that are spread over a range of the file's own.
// Bounds that differ from file to file keep manifests as hard to compress as those of a real lake.
type kind struct {
	name, notation string
	value          func(base, offset int64) any
}

func long(base, offset int64) any { return base + offset }

func text(base, offset int64) any { return fmt.Sprintf("%x-%x", base>>12, offset) }

var kinds = []kind{
	{"long", "long", long},
	{"string", "string", text},
	{"double", "double", func(b, o int64) any { return float64(b+o) / 97 }},
	{"int", "int", func(b, o int64) any { return int32(b>>12 + o) }},
	{"time", "timestamptz", func(b, o int64) any { return time.UnixMicro(1.7e15 + b + o) }},
	{"string", "string", text},
	{"date", "date", func(b, o int64) any { return time.Unix((18_000+b%2000+o%30)*24*60*60, 0) }},
	{"long", "long", long},
}

// SureToHaveBounds counts those of the first columns that are no doubles. The files do not count their NaNs, so a careful tool gives a double no bounds.
func (s Shape) SureToHaveBounds(first int) (columns int) {
	for c := range min(s.Columns, first) {
		if kinds[c%len(kinds)].name != "double" {
			columns++
		}
	}
	return columns
}

// newWriter returns a writer for the files of this shape.
func (s Shape) newWriter() *parquetfile.Writer {
	columns := []string{"a_id long"}
	for c := 1; c < s.Columns; c++ {
		k := kinds[c%len(kinds)]
		columns = append(columns, fmt.Sprintf("c%04d_%s %s", c, k.name, k.notation))
	}
	return parquetfile.NewWriter(strings.Join(columns, ", "), parquet.PageBufferSize(4096), parquet.DataPageVersion(1))
}

// groups returns the rows of file n.
func (s Shape) groups(n int) [][]parquetfile.Row {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	groups, id := make([][]parquetfile.Row, s.RowGroups), int64(n)*IDsPerFile
	for g := range groups {
		rows := make([]parquetfile.Row, s.groupRows(n))
		for r := range rows {
			rows[r] = make(parquetfile.Row, s.Columns)
			rows[r][0] = id
			id++
		}
		for c := 1; c < s.Columns; c++ {
			base := random.Int64N(1 << 40)
			for r, row := range rows {
				// An eighth of the values are null, but never all of a column's.
				if r == 0 || random.IntN(8) != 0 {
					row[c] = kinds[c%len(kinds)].value(base, random.Int64N(1<<20))
				}
			}
		}
		groups[g] = rows
	}
	return groups
}
