package records

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

type sample struct {
	Name  string            `parquet:"name,optional,dict"`
	Count int32             `parquet:"count"`
	Tags  []string          `parquet:"tags,list"`
	Sizes map[string]*int64 `parquet:"sizes"`
	Ratio float64           `parquet:"ratio"`
}

var sampleColumns = []Column{{Path: "name"}, {Path: "count"}, {Path: "tags"}, {Path: "sizes"}, {Path: "sizes", Leaf: 1}, {Path: "tag"}}

func written(t *testing.T, rows []sample, options ...parquet.WriterOption) []byte {
	var out bytes.Buffer
	check.NoError(t, parquet.Write(&out, rows, options...))
	return out.Bytes()
}

func read(content []byte, columns []Column) (rows []string, err error) {
	err = Each(bytes.NewReader(content), int64(len(content)), columns, func(row []Cell) error {
		var cells []string
		for _, cell := range row {
			text := ""
			for _, v := range cell.Values {
				switch {
				case v.IsNull:
					text += "?"
				case v.Text != "":
					text += v.Text
				default:
					text += fmt.Sprint(v.Number)
				}
			}
			cells = append(cells, text)
		}
		rows = append(rows, strings.Join(cells, "|"))
		return nil
	})
	return rows, err
}

var samples = []sample{
	{Name: "a", Count: 1, Tags: []string{"x", "y"}, Sizes: map[string]*int64{"k": new(int64(7))}},
	{Count: 2, Sizes: map[string]*int64{"l": nil}},
	{Name: "b", Count: 3, Tags: strings.Split(strings.Repeat("z", 3*batchSize), "")},
}

func TestRowsAreWholeAcrossBatchesPagesAndGroups(t *testing.T) {
	want := []string{"a|1|xy|k|7|", "|2||l|?|", "b|3|" + strings.Repeat("z", 3*batchSize) + "|||"}
	for _, option := range []parquet.WriterOption{parquet.DataPageVersion(1), parquet.PageBufferSize(16), parquet.MaxRowsPerRowGroup(2)} {
		rows, err := read(written(t, samples, option), sampleColumns)
		check.NoError(t, err)
		check.Equal(t, "rows", rows, want)
	}
}

func TestWhatCannotBeReadIsAnError(t *testing.T) {
	_, err := read(written(t, samples), []Column{{Path: "ratio"}})
	check.Contains(t, fmt.Sprint(err), "neither text nor integers")
	_, err = read(written(t, []sample{{Tags: make([]string, MaxCellSize/valueSize+2)}}), sampleColumns)
	check.Contains(t, fmt.Sprint(err), "a row has more than")

	// The header of the dictionary: a struct, whose first field counts two values and whose second names the plain encoding.
	content := written(t, samples)
	_, err = read(bytes.Replace(content, []byte("\x3c\x15\x04\x15\x00"), []byte("\x3c\x15\x7e\x15\x00"), 1), sampleColumns)
	check.Contains(t, fmt.Sprint(err), "a page claims 63 values")
}

func TestNoDamagedByteMakesTheReaderAllocateMuch(t *testing.T) {
	content := written(t, samples[:2])
	var before, after runtime.MemStats
	for at := range content {
		damaged := bytes.Clone(content)
		damaged[at] |= 0xf0
		runtime.ReadMemStats(&before)
		_, _ = read(damaged, sampleColumns) // Some damage changes only a value.
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 2*MaxPageSize {
			t.Errorf("damage at byte %d takes %d bytes", at, allocated)
		}
	}
}
