package manifest

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

func testEncoder(version int, regionType column.Kind) *Encoder {
	root := column.NewRoot(&column.Field{ID: 1, Name: "id", Type: column.Of(column.Long)}, &column.Field{ID: 2, Name: "sales region", Type: column.Of(regionType)})
	spec := must(entry.NewSpec(root, []entry.Term{entry.Identity("sales region")}))
	return must(NewEncoder(version, must(root.ToIceberg(0, nil)), spec))
}

func manifestOf(enc *Encoder, snapshot int64, regions ...column.Value) Written {
	w := enc.NewWriter(snapshot)
	for i, region := range regions {
		must(0, w.Add(&DataFile{
			Path: fmt.Sprintf("/l/%d-%d", snapshot, i), Format: format.Parquet, Rows: 10, Size: 99, Partition: []column.Value{region}, SplitOffsets: []int64{4},
			Metrics: []entry.Metric{{ID: 1, Size: 7, Values: 10, Nulls: format.Missing, NaNs: format.Missing, Lower: column.LongValue(-1), Upper: column.LongValue(5)}},
		}))
	}
	return w.Finish("m.avro")
}

// listed gives manifests the sequence numbers and row ids that a commit would.
func listed(version int, snapshot, sequence, firstRow int64, files ...iceberg.ManifestFile) []iceberg.ManifestFile {
	var out bytes.Buffer
	must(0, iceberg.WriteManifestList(version, &out, snapshot, nil, &sequence, firstRow, files))
	return must(iceberg.ReadManifestList(&out))
}

func TestIcebergGoReadsWhatIsWrittenAndMerged(t *testing.T) {
	for version := 1; version <= 3; version++ {
		enc := testEncoder(version, column.String)
		first, second := manifestOf(enc, 11, column.Value("us"), nil), manifestOf(enc, 22, column.Value(""))
		w := enc.NewWriter(33)
		if !must(w.Carry(listed(version, 11, 1, 0, first.File)[0], first.Bytes)) || !must(w.Carry(listed(version, 22, 2, 100, second.File)[0], second.Bytes)) {
			t.Fatalf("v%d: a manifest of the same Avro schema was not carried", version)
		}
		merged := w.Finish("merged.avro")
		file := listed(version, 33, 3, 500, merged.File)[0]

		var got []string
		for _, e := range must(iceberg.ReadManifest(file, bytes.NewReader(merged.Bytes), false)) {
			f := e.DataFile()
			line := fmt.Sprint(f.FilePath(), e.Status(), e.SnapshotID(), f.Partition(), f.Count(), f.ValueCounts(), len(f.NullValueCounts()), f.UpperBoundValues()[1][0], f.SplitOffsets())
			if version > 1 {
				line += fmt.Sprint(" seq ", e.SequenceNum(), *e.FileSequenceNum())
			}
			if version > 2 {
				line += fmt.Sprint(" row ", *f.FirstRowID())
			}
			got = append(got, line)
		}
		want := []string{"/l/11-00 11 map[1000:us] 10 map[1:10] 0 5 [4]", "/l/11-10 11 map[1000:<nil>] 10 map[1:10] 0 5 [4]", "/l/22-00 22 map[1000:] 10 map[1:10] 0 5 [4]"}
		for i, more := range [][2]string{{" seq 1 1", " row 0"}, {" seq 1 1", " row 10"}, {" seq 2 2", " row 100"}} {
			for _, part := range more[:version-1] {
				want[i] += part
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("v%d:\n got %q\nwant %q", version, got, want)
		}
		if s := file.Partitions()[0]; !s.ContainsNull || string(*s.LowerBound) != "" || string(*s.UpperBound) != "us" || version > 1 && file.MinSequenceNum() != 1 {
			t.Errorf("v%d: the summary is %+v, from sequence number %d", version, s, file.MinSequenceNum())
		}
		if scanned := must(List(merged.Bytes)); !bytes.Equal(scanned, merged.Listing) || len(slices.Collect(scanned.All())) != 3 {
			t.Errorf("v%d: a scan and the writer disagree on the listing", version)
		}
	}
}

func TestAManifestOfAnotherLayoutIsNotCarried(t *testing.T) {
	narrow := manifestOf(testEncoder(2, column.Int), 11, column.IntValue(1))
	if must(testEncoder(2, column.Long).NewWriter(22).Carry(listed(2, 11, 1, 0, narrow.File)[0], narrow.Bytes)) {
		t.Error("an int partition was copied into a manifest of longs")
	}
}

func TestASummaryOutlivesTheMemoryOfTheValuesThatItWasGiven(t *testing.T) {
	w := testEncoder(2, column.String).NewWriter(11)
	reused := make(column.Value, 2)
	for _, region := range []string{"eu", "us", "in"} {
		copy(reused, region)
		must(0, w.Add(&DataFile{Path: "/" + region, Format: format.Parquet, Partition: []column.Value{reused}}))
	}
	if s := w.Finish("m.avro").File.Partitions()[0]; string(*s.LowerBound) != "eu" || string(*s.UpperBound) != "us" {
		t.Errorf("the summary runs from %s to %s, want eu to us", *s.LowerBound, *s.UpperBound)
	}
}

func TestASummaryOfZeroTakesInBothZeros(t *testing.T) {
	s := manifestOf(testEncoder(2, column.Double), 11, column.LongValue(0)).File.Partitions()[0]
	lower, upper := column.Value(*s.LowerBound).Real(), column.Value(*s.UpperBound).Real()
	if lower != 0 || upper != 0 || !math.Signbit(lower) || math.Signbit(upper) {
		t.Errorf("the summary runs from %v to %v", lower, upper)
	}
}

func TestADecimalTooLargeForItsPartitionIsRefused(t *testing.T) {
	s := newSample(2, "decimal(2,0)")
	w := must(NewEncoder(s.version, s.schema, s.spec)).NewWriter(11)
	err := w.Add(&DataFile{Path: "/a", Format: format.Parquet, Partition: []column.Value{column.DecimalValue(big.NewInt(128))}})
	if err == nil || !strings.Contains(err.Error(), "128 does not fit decimal(2,0)") {
		t.Errorf("got %v", err)
	}
}

func TestAPartitionNameBecomesAnAvroName(t *testing.T) {
	for name, want := range map[string]string{"day_1": "day_1", "1st": "_1st", "a.b c": "a_x2Eb_x20c", "größe": "gr_xF6_xDFe"} {
		if got := avroName(name); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func TestPartitionFieldsMayShareAFixedType(t *testing.T) {
	s := newSample(2, "decimal(9,2)", "decimal(9,2)", "decimal(20,0)")
	values := []column.Value{column.DecimalValue(big.NewInt(-150)), nil, column.DecimalValue(big.NewInt(7))}
	s.files = []DataFile{{Path: "/a", Format: format.Parquet, Partition: values}}
	m := s.write()
	entries := must(iceberg.ReadManifest(m.File, bytes.NewReader(m.Bytes), false))
	if got, want := fmt.Sprint(entries[0].DataFile().Partition()), "map[1000:-1.50 1001:<nil> 1002:7]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
