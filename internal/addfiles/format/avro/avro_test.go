package avro

import (
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/avrofile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// metered is a file in memory that knows how much of it was read.
type metered struct {
	content []byte
	read    int64
}

func (m *metered) Size() int64 { return int64(len(m.content)) }

func (m *metered) Range(offset, n int64) ([]byte, error) {
	m.read += n
	return m.content[offset : offset+n], nil
}

func fileOf(schema string, rows int) *metered {
	w := avrofile.NewWriter(map[string]string{avrofile.SchemaKey: schema})
	for range rows {
		w.Add([]byte{0, 0})
	}
	return &metered{content: w.Finish()}
}

const twoColumns = `{"type":"record","name":"r","fields":[{"name":"a","type":"long"},{"name":"b","type":"long","field-id":0}]}`

func TestTheHeaderGivesTheColumnsAndTheBlocksTheRows(t *testing.T) {
	facts, err := Read(fileOf(twoColumns, 3), &format.Outlines{}, true)
	if err != nil || facts.Problem != nil || facts.Format != format.Avro || facts.Rows != 3 {
		t.Fatalf("got %+v, %v", facts, err)
	}
	if root := facts.Schema.Root; len(root.Children) != 2 || root.Child("a").ID != column.NoID || root.Child("b").ID != 0 {
		t.Errorf("the columns are %q", root.Short(true))
	}
}

func TestWithoutCountingOnlyTheStartOfAFileIsRead(t *testing.T) {
	f := fileOf(twoColumns, 3)
	f.content = append(f.content, make([]byte, 1<<20)...)
	if facts, err := Read(f, &format.Outlines{}, false); err != nil || facts.Problem != nil || facts.Rows != format.UnknownRows || f.read > 64<<10 {
		t.Errorf("got %+v, %v, from %d bytes", facts, err, f.read)
	}
}

func TestAFileOfAnythingButRecordsIsCorrupt(t *testing.T) {
	for _, schema := range []string{`"string"`, `{"type":"record","fields":[]}`, `{"type":`} {
		facts, err := Read(fileOf(schema, 1), &format.Outlines{}, true)
		if err != nil || facts.Problem == nil || facts.Problem.Cause != "it begins as Avro, but its schema is not a record with fields" {
			t.Errorf("%s: got %+v, %v", schema, facts, err)
		}
	}
}
