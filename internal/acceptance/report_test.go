package acceptance

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// avroFile is an Avro container with one row of one long.
var avroFile = func() laketest.File {
	const schema = `{"type":"record","name":"r","fields":[{"name":"id","type":"long"}]}`
	sync := strings.Repeat("s", 16)
	header := "Obj\x01\x02\x16avro.schema\x86\x01" + schema + "\x00" + sync
	return laketest.Raw(header + "\x02\x02\x02" + sync)
}()

func TestReport(t *testing.T) {
	runAll(t, []scenario{{
		name:     "the data source has all five row types with all eight columns",
		on:       []laketest.Backend{laketest.SQLiteAndDisk},
		existing: map[string]string{"old": "id int!"},
		steps: []step{{
			put: files{
				"new/a": ids(1), "new/b": ids(2), "new/c": parquet("v string, id long!", row{"x", 3}), "new/cut": cutOff(ids(4)), "new/avro": avroFile,
				"old/a": parquet("id long, v string", row{nil, "x"}),
				"bad/a": ids(1), "bad/b": ids(2), "bad/c": parquet("id string", row{"3"}),
			},
			verify: func(t *testing.T, s *laketest.Site, o outcome) {
				// Keys are murmur3 hashes of the canonical JSON, worked out with Python's mmh3.
				const (
					long, longKey         = `{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"}]}`, "s4445d1"
					text, textKey         = `{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"string"}]}`, "s2410b7"
					required, requiredKey = `{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":true,"type":"long"},{"id":2,"name":"v","required":false,"type":"string"}]}`, "s827992"
					both, bothKey         = `{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":false,"type":"long"},{"id":2,"name":"v","required":false,"type":"string"}]}`, "s273a62"
				)
				bad, fresh, old := s.Table("bad"), s.Table("new"), s.Table("old")
				want := []reportRow{
					{bad, "schema", longKey, long, 2, nil, true, "", false},
					{bad, "schema", textKey, text, 1, nil, false, `column "id"`, false},
					{bad, "create", "", long, 2, []string{"create optional id long"}, false, "refused", false},
					{bad, "summary", "", "", 3, []string{"2 schemas: 1 allowed (2 files), 1 incompatible (1 file)"}, false, "the table is refused: ", false},
					{fresh, "schema", longKey, long, 2, nil, true, "", true},
					{fresh, "schema", requiredKey, required, 1, nil, true, "", true},
					{fresh, "create", "", both, 3, []string{"create optional id long", "create optional v string"}, true, "", true},
					{fresh, "unreadable", "", "", 1, nil, false, "1 file (corrupt_file): it begins as Parquet but has no footer", true},
					{fresh, "unchecked", "", "", 1, nil, false, "ORC and Avro files are checked only if formats names them; these files become errors", true},
					{fresh, "summary", "", "", 5, []string{"2 schemas: 2 allowed (3 files); 1 unreadable; 1 unchecked"}, true, "2 files go to errors", true},
					{old, "schema", bothKey, both, 1, []string{"relax id to optional", "promote id int to long", "add optional v string"}, true, "", false},
					{old, "summary", "", "", 1, []string{"1 schema: 1 allowed (1 file)", "repair the name mapping"}, true, "", false},
				}
				if diff := cmp.Diff(want, o.report.Rows, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(reportRow{}, "Reason")); diff != "" {
					t.Fatalf("rows (-want +got):\n%s", diff)
				}
				for i, got := range o.report.Rows {
					phrases := append(slices.Clone(got.Changes), got.RowType)
					if got.RowType == "summary" {
						phrases = phrases[1:] // The text has no need of the counts.
					}
					if got.SchemaKey != "" {
						phrases = append(phrases, got.SchemaKey)
					}
					check.Mentions(t, got.Table+": the rendered report", o.planned.Tables[got.Table].Report, phrases...)
					what := got.Table + ": the reason of the " + got.RowType + " row"
					if want[i].Reason == "" {
						check.Equal(t, what, got.Reason, "")
					} else {
						check.Mentions(t, what, got.Reason, want[i].Reason)
					}
				}
			},
		}},
	}})
}
