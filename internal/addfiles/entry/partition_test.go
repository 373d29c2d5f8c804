package entry

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// placing is all that decides the partition of a file with one column, under a spec with one field.
type placing struct {
	spec       Spec
	folders    []location.HiveFolder
	binding    *Binding
	stats      *format.Stats
	folderKeys map[string]bool
}

func newPlacing(t *testing.T, typeName, field string) *placing {
	t.Helper()
	root := oneColumn(t, typeName)
	spec, err := specOf(root, field)
	if err != nil {
		t.Fatal(err)
	}
	return &placing{spec: spec, binding: bindOne(root, root.Children[0].Type, modeFull)}
}

func (p *placing) partition() ([]column.Value, *finding.Finding) {
	return p.spec.Partition(p.spec.ReadFolders(p.folders), p.binding, p.stats, p.folderKeys)
}

type change = func(*placing)

func nulls(n int64) change { return func(p *placing) { p.stats.Columns[0].Nulls = n } }
func nans(n int64) change  { return func(p *placing) { p.stats.Columns[0].NaNs = n } }
func shortened(p *placing) { p.stats.Columns[0].Inexact = true }
func noBounds(p *placing)  { p.stats.Columns[0].Min, p.stats.Columns[0].Max = nil, nil }
func noColumn(p *placing)  { p.binding = Bind(&format.Schema{}, nil, nil) }
func unchecked(p *placing) { p.binding = nil }

func inFolder(key, text string) change {
	return func(p *placing) {
		p.folders = append(p.folders, location.HiveFolder{Key: key, Value: text, Null: text == "null"})
	}
}

func withDefault(v any) change {
	return func(p *placing) { p.spec.Fields[0].Source.InitialDefault = v }
}

func TestAFileGetsAPartitionOnlyIfItIsProven(t *testing.T) {
	const (
		unknown, spans    = finding.PartitionUnknown, finding.PartitionSpans
		mismatch, invalid = finding.PartitionMismatch, finding.PartitionFolderInvalid
	)
	siblingsHaveFolders := func(p *placing) { p.folderKeys = map[string]bool{"c": true} }
	for name, c := range map[string]struct {
		// file is the column's type, the partition field, and the column's minimum and maximum.
		file    string
		changes []change
		code    finding.Code
		want    string
	}{
		"one value":                     {"int|c|7|7", nil, "", "7"},
		"values of one month":           {"date|month(c)|2024-01-01|2024-01-31", nil, "", "2024-01"},
		"values of two months":          {"date|month(c)|2024-01-31|2024-02-01", nil, spans, "from 2024-01 to 2024-02"},
		"a void field":                  {"int|void(c)|1|9", nil, "", "null"},
		"only nulls":                    {"int|c|7|7", []change{nulls(10), noBounds}, "", "null"},
		"some nulls":                    {"int|c|7|7", []change{nulls(1)}, spans, "both nulls and values"},
		"no null count":                 {"int|c|7|7", []change{nulls(format.Missing)}, unknown, "no null count"},
		"no bounds":                     {"int|c|7|7", []change{noBounds}, unknown, "no usable minimum"},
		"shortened bounds":              {"string|c|a|b", []change{shortened}, unknown, "the writer shortened"},
		"no NaN count":                  {"double|c|1|1", []change{nans(format.Missing)}, unknown, "may hold NaN"},
		"a zero of either sign":         {"double|c|0|0", nil, unknown, "both -0.0 and +0.0"},
		"two ends in one bucket":        {"int|bucket(c, 1)|1|2", nil, unknown, "may fall in other buckets"},
		"no column":                     {"int|c|7|7", []change{noColumn}, "", "null"},
		"no column but its default":     {"long|truncate(c, 10)|7|7", []change{noColumn, withDefault(1.5e15)}, "", "1500000000000000"},
		"a default in hex":              {"binary|c|a|a", []change{noColumn, withDefault("00FF")}, "", "00ff"},
		"a default that JSON rounded":   {"long|c|7|7", []change{noColumn, withDefault(1e18)}, unknown, "initial default cannot be read"},
		"no column, outside the layout": {"int|c|7|7", []change{noColumn, siblingsHaveFolders}, unknown, "neither a c= folder nor the column"},
		"an ORC file":                   {"int|c|7|7", []change{unchecked}, unknown, "statistics are not read"},
		"an ORC file in a folder":       {"int|c|7|7", []change{unchecked, inFolder("c", "3")}, "", "3"},
		"a folder for no column":        {"int|c|7|7", []change{noColumn, inFolder("c", "3")}, "", "3"},
		"a day's folder for no column":  {"date|day(c)|2024-01-01|2024-01-01", []change{noColumn, inFolder("c_day", "2024-01-01")}, unknown, "only an identity field"},
		"a folder that agrees":          {"int|c|7|7", []change{inFolder("c", "07")}, "", "7"},
		"a folder and no bounds":        {"int|c|7|7", []change{inFolder("c", "3"), noBounds}, "", "3"},
		"a folder that disagrees":       {"int|c|7|8", []change{inFolder("c", "7")}, mismatch, "runs from 7 to 8"},
		"a folder over nulls":           {"int|c|7|7", []change{inFolder("c", "7"), nulls(1)}, mismatch, "holds nulls"},
		"a folder over NaN":             {"double|c|7|7", []change{inFolder("c", "7"), nans(1)}, mismatch, "holds NaN"},
		"a folder within short bounds":  {"string|c|a|b", []change{inFolder("c", "abc"), shortened}, "", `"abc"`},
		"a folder beyond short bounds":  {"string|c|a|b", []change{inFolder("c", "bc"), shortened}, mismatch, `runs from "a" to "b"`},
		"a null folder over nulls":      {"int|c|7|7", []change{inFolder("c", "null"), nulls(10), noBounds}, "", "null"},
		"a null folder over values":     {"int|c|7|7", []change{inFolder("c", "null"), nulls(9), noBounds}, mismatch, "holds values"},
		"a folder of another type":      {"int|c|7|7", []change{inFolder("c", "x")}, invalid, "is not a valid int"},
		"a folder of another calendar":  {"date|month(c)|2024-01-01|2024-01-01", []change{inFolder("c_month", "648")}, invalid, "calendar text such as 2024-01"},
		"a bucket that does not exist":  {"int|bucket(c, 4)|7|7", []change{inFolder("c_bucket", "4")}, invalid, "a result of bucket(c, 4)"},
		"one key twice":                 {"int|c|7|7", []change{inFolder("x", "1"), inFolder("x", "1")}, invalid, `the folder key "x" twice`},
	} {
		file := strings.Split(c.file, "|")
		p := newPlacing(t, file[0], file[1])
		field := &p.spec.Fields[0]
		p.stats = tenRows(value(t, field.Source.Type, file[2]), value(t, field.Source.Type, file[3]))
		for _, apply := range c.changes {
			apply(p)
		}
		switch values, problem := p.partition(); {
		case problem != nil && (problem.Code != c.code || !strings.Contains(problem.Cause, c.want)):
			t.Errorf("%s: got %+v, want %s %s", name, problem, c.code, c.want)
		case problem == nil && (c.code != "" || field.format(values[0]) != c.want):
			t.Errorf("%s: got %s, want %s %s", name, field.format(values[0]), c.code, c.want)
		}
	}
}

func TestAFilesPartitionIsThatOfEachOfItsRows(t *testing.T) {
	const hour = 3600e6
	for _, c := range []struct {
		typeName, field string
		step            int64
	}{
		{"long", "c", 1}, {"long", "truncate(c, 10)", 3}, {"long", "bucket(c, 2)", 1},
		{"timestamp", "hour(c)", hour / 4}, {"timestamp", "day(c)", 6 * hour}, {"timestamptz", "month(c)", 200 * hour},
	} {
		r, p, placed := rand.New(rand.NewPCG(1, 2)), newPlacing(t, c.typeName, c.field), 0
		field := &p.spec.Fields[0]
		for range 300 {
			start := r.Int64N(40) - 20
			rows := []int64{(start + r.Int64N(4)) * c.step, (start + r.Int64N(4)) * c.step, (start + r.Int64N(4)) * c.step}
			low, high := slices.Min(rows), slices.Max(rows)
			var partitions []column.Value
			for _, row := range rows {
				v, err := field.apply(column.LongValue(row))
				if err != nil {
					t.Fatal(err)
				}
				partitions = append(partitions, v)
			}
			together := bytes.Equal(partitions[0], partitions[1]) && bytes.Equal(partitions[1], partitions[2])
			provable := together && (low == high || field.Transform.PreservesOrder())

			p.stats = tenRows(column.LongValue(low), column.LongValue(high))
			values, problem := p.partition()
			if (problem == nil) != provable || provable && !bytes.Equal(values[0], partitions[0]) {
				t.Fatalf("%s: the rows %v are in %x, but the file gets %x, %+v", c.field, rows, partitions, values, problem)
			}
			if provable {
				placed++
			}
		}
		if placed == 0 || placed == 300 {
			t.Errorf("%s: %d of 300 files were placed, which shows only one side", c.field, placed)
		}
	}
}

func TestFilesOfOneFolderDoNotShareAValueFromTheirStatistics(t *testing.T) {
	p := newPlacing(t, "int", "c")
	folder := p.spec.ReadFolders(nil)
	first, _ := p.spec.Partition(folder, p.binding, tenRows(column.IntValue(1), column.IntValue(1)), nil)
	second, _ := p.spec.Partition(folder, p.binding, tenRows(column.IntValue(2), column.IntValue(2)), nil)
	if first[0].Integer() != 1 || second[0].Integer() != 2 {
		t.Errorf("got %x and %x", first, second)
	}
}

func TestStatisticsAreNeededOnlyForAColumnThatDecidesAPartition(t *testing.T) {
	held, void, lacking := newPlacing(t, "int", "c"), newPlacing(t, "int", "void(c)"), newPlacing(t, "int", "c")
	noColumn(lacking)
	got := [3]bool{held.spec.NeedsStats(held.binding), void.spec.NeedsStats(void.binding), lacking.spec.NeedsStats(lacking.binding)}
	if got != [3]bool{true, false, false} {
		t.Errorf("for a column, a void field and no column: %v", got)
	}
}
