package manifest

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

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
