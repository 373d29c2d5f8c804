package entry

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

// respecified takes a table through partitionings, each a list of terms, and tells what the last one came to.
// iceberg-go checks and stores every spec.
func respecified(t *testing.T, version int, steps ...string) string {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	root := column.NewRoot(
		&column.Field{ID: 1, Name: "a", Type: column.Of(column.Long)}, &column.Field{ID: 2, Name: "b", Type: column.Of(column.String)},
		&column.Field{ID: 3, Name: "ts", Type: column.Of(column.Timestamp)}, &column.Field{ID: 4, Name: "a_trunc_9", Type: column.Of(column.Int)})
	schema, err := root.ToIceberg(0, nil)
	check(err)
	metadata, err := table.NewMetadata(schema, iceberg.UnpartitionedSpec, table.UnsortedSortOrder, "mem://t", iceberg.Properties{"format-version": fmt.Sprint(version)})
	check(err)
	var told string
	for _, step := range steps {
		var terms []Term
		for typed := range strings.FieldsSeq(step) {
			term, err := ParseTerm(typed)
			check(err)
			terms = append(terms, term)
		}
		spec, changed, err := Respec(root, terms, metadata)
		if err != nil {
			return err.Error()
		}
		builder, err := table.MetadataBuilderFromBase(metadata, "")
		check(err)
		stored := spec.ToIceberg()
		check(builder.AddPartitionSpec(&stored, false))
		check(builder.SetDefaultSpecID(spec.ID))
		metadata, err = builder.Build()
		check(err)
		if _, again, err := Respec(root, terms, metadata); again || err != nil || !metadata.PartitionSpec().Equals(stored) {
			t.Fatalf("%q is stored as %v, and changes again: %t, %v", step, metadata.PartitionSpec(), again, err)
		}
		told = fmt.Sprint(changed, " ", spec.ID)
		for _, f := range spec.Fields {
			told += fmt.Sprintf("; %d %s=%s", f.ID, f.Name, f.Term)
		}
	}
	return told
}

func TestWhatSpecATableGets(t *testing.T) {
	for name, c := range map[string]struct {
		steps     []string
		v1, later string
	}{
		"the same terms are no change": {[]string{"a", "a void(b)"}, "false 1; 1000 a=a", "false 1; 1000 a=a"},
		"a field keeps its id":         {[]string{"a b", "b day(ts)"}, "true 2; 1000 a=void(a); 1001 b=b; 1002 ts_day=day(ts)", "true 2; 1001 b=b; 1002 ts_day=day(ts)"},
		"and gets it back":             {[]string{"a", "b", "a b"}, "true 3; 1000 a=a; 1001 b=b", "true 3; 1000 a=a; 1001 b=b"},
		"an earlier spec is used":      {[]string{"a b", "b", "a b"}, "true 1; 1000 a=a; 1001 b=b", "true 1; 1000 a=a; 1001 b=b"},
		"no partitioning":              {[]string{"a", ""}, "true 2; 1000 a=void(a)", "true 0"},
		"another order":                {[]string{"a b", "b a"}, "false 1; 1000 a=a; 1001 b=b", "true 2; 1001 b=b; 1000 a=a"},
		"a finer time":                 {[]string{"day(ts)", "hour(ts)"}, "true 2; 1000 ts_day=void(ts); 1001 ts_hour=hour(ts)", "true 2; 1001 ts_hour=hour(ts)"},
		"an earlier field's name is not used": {
			[]string{"bucket(a,4)", "bucket(a,8)"}, "true 2; 1000 a_bucket=void(a); 1001 a_bucket_8=bucket(a, 8)", "true 2; 1001 a_bucket_8=bucket(a, 8)",
		},
		"nor is a column's": {
			[]string{"truncate(a,4)", "truncate(a,9)"}, "true 2; 1000 a_trunc=void(a); 1001 a_trunc_9_1001=truncate(a, 9)", "true 2; 1001 a_trunc_9_1001=truncate(a, 9)",
		},
	} {
		for version, want := range map[int]string{1: c.v1, 2: c.later, 3: c.later} {
			if got := respecified(t, version, c.steps...); got != want {
				t.Errorf("%s, in version %d: got %s, want %s", name, version, got, want)
			}
		}
	}
}

func TestTermsThatDoNotFitGiveNoSpec(t *testing.T) {
	for terms, want := range map[string]string{"nothing": "no such column", "day(a)": "which day does not take", "a a": "two fields"} {
		if got := respecified(t, 2, "a", terms); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", terms, got)
		}
	}
}
