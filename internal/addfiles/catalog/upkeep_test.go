package catalog

import (
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
)

func TestWhichFilesAreATablesOwnMetadata(t *testing.T) {
	for _, c := range []struct {
		location, file string
		want           bool
	}{
		{"file:///w/t", "file:///w/t/metadata/m.avro", true},
		{"file:///w/t", "file:/w/t/metadata/m.avro", true},
		{"/w/t/", "file:///w/t/metadata/m.avro", true},
		{"s3://b/t", "s3a://b/t/metadata/m.avro", true},
		{"s3a://b/t", "s3://b/t/metadata/m.avro", true},
		{"abfss://c@a.dfs.core.windows.net/t", "wasbs://c@a.blob.core.windows.net/t/metadata/m.avro", true},
		{"s3://b/t", "s3://b/chosen/m.avro", true},
		{"s3://b/t", "s3://b/t/data/m.avro", false},
		{"s3://b/t", "s3://b/t/metadata/inner/metadata/m.avro", false},
		{"s3://b/t", "s3://other/t/metadata/m.avro", false},
		{"file:///w/t", "file:///w/t/metadata/../data/m.avro", false},
	} {
		metadata, err := table.NewMetadata(iceberg.NewSchema(0), nil, table.UnsortedSortOrder, c.location,
			iceberg.Properties{table.WriteMetadataPathKey: "s3://b/chosen"})
		if err != nil {
			t.Fatal(err)
		}
		owns := (&Table{loaded: table.New(nil, metadata, "", nil, nil)}).OwnsMetadata()
		if got := owns(c.file); got != c.want {
			t.Errorf("a table at %s owns %s: %t", c.location, c.file, got)
		}
	}
}
