package manifest

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/apache/iceberg-go"
)

func TestWhichDataFileADeleteFileIsAbout(t *testing.T) {
	fileOf := func(content iceberg.ManifestEntryContent, format iceberg.FileFormat, lower, upper string) *iceberg.DataFileBuilder {
		b := must(iceberg.NewDataFileBuilder(*iceberg.UnpartitionedSpec, content, "/deletes", format, nil, nil, nil, 1, 1000))
		if lower == "" {
			return b
		}
		return b.LowerBoundValues(map[int][]byte{1: {1}, filePathColumn: []byte(lower)}).UpperBoundValues(map[int][]byte{1: {1}, filePathColumn: []byte(upper)})
	}
	const positions, parquet = iceberg.EntryContentPosDeletes, iceberg.ParquetFile
	for name, c := range map[string]struct {
		file    *iceberg.DataFileBuilder
		content Content
		want    string
	}{
		"it names one, whatever its cut bounds say": {fileOf(positions, parquet, "/", "0").ReferencedDataFile("/a"), PositionDeletes, "/a 1000"},
		"its bounds are equal":                      {fileOf(positions, parquet, "/a", "/a"), PositionDeletes, "/a 1000"},
		"its bounds differ":                         {fileOf(positions, parquet, "/a", "/b"), PositionDeletes, " 1000"},
		"it has no bounds":                          {fileOf(positions, parquet, "", ""), PositionDeletes, " 1000"},
		"it deletes by value":                       {fileOf(iceberg.EntryContentEqDeletes, parquet, "/a", "/a").EqualityFieldIDs([]int{1}), EqualityDeletes, " 1000"},
		"it is a vector": {
			fileOf(positions, iceberg.PuffinFile, "", "").ReferencedDataFile("/a").ContentOffset(4).ContentSizeInBytes(40), DeletionVector, "/a 40",
		},
	} {
		// iceberg-go writes referenced_data_file only in version 3.
		var out bytes.Buffer
		w := must(iceberg.NewManifestWriter(3, &out, *iceberg.UnpartitionedSpec, newSample(3).schema, 11, iceberg.WithManifestWriterContent(iceberg.ManifestContentDeletes)))
		must(0, w.Add(iceberg.NewManifestEntry(iceberg.EntryStatusADDED, new(int64(11)), nil, nil, c.file.Build())))
		must(0, w.Close())
		from := iceberg.NewManifestFile(3, "m.avro", 1, 0, 11).Content(iceberg.ManifestContentDeletes).Build()
		var got string
		err := EachLive(from, out.Bytes(), func(e *Live) error {
			got += fmt.Sprintf("%d %s %d", e.Content, e.About, e.ContentSize)
			return nil
		})
		if want := fmt.Sprintf("%d %s", c.content, c.want); err != nil || got != want {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, want)
		}
	}
}
