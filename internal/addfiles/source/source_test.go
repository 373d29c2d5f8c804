package source

import (
	"reflect"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
)

func TestPartitionValuesComeBackWhateverTheyHold(t *testing.T) {
	for _, values := range [][]location.HiveFolder{
		nil,
		{{Key: "day", Value: "2024-01-15"}, {Key: "n", Value: "__HIVE_DEFAULT_PARTITION__", Null: true}},
		{{Key: "3:a", Value: ""}, {Key: "true", Value: "4:true\x00\xff"}},
	} {
		if got := NewPartition(values).Values(); !reflect.DeepEqual(got, values) {
			t.Errorf("%+v comes back as %+v", values, got)
		}
	}
}

func TestEveryFieldOfARecordSurvivesARun(t *testing.T) {
	file := File{
		Path: "/lake/a", Version: Version{Size: 1, ModTime: -2, ETag: "e"}, Target: "/real/a",
		Partition: NewPartition([]location.HiveFolder{{Key: "k", Value: "v"}}), Problem: finding.New(finding.ReadFailed, "why"),
	}
	want := []Trace{{Stored: Stored{Path: "a", Size: 3, Live: true}, Whereabouts: Absent, File: file}, {Stored: Stored{Path: "b"}}}
	if got := spilltest.All(t, spilltest.Of(t, want...)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAVersionsHashFollowsItsContent(t *testing.T) {
	for name, c := range map[string]struct {
		a, b Version
		same bool
	}{
		"another time is another file where there is no ETag": {Version{Size: 1, ModTime: 1}, Version{Size: 1, ModTime: 2}, false},
		"but not where the ETag is the same":                  {Version{Size: 1, ModTime: 1, ETag: "x"}, Version{Size: 1, ModTime: 2, ETag: "x"}, true},
		"another ETag is another file":                        {Version{Size: 1, ETag: "x"}, Version{Size: 1, ETag: "y"}, false},
		"and so is another size":                              {Version{Size: 1, ETag: "x"}, Version{Size: 2, ETag: "x"}, false},
	} {
		if (c.a.Hash() == c.b.Hash()) != c.same {
			t.Errorf("it is not true that %s", name)
		}
	}
}

func TestACutoffTakesInItsWholeSecond(t *testing.T) {
	early, late, none := Cutoff{time.Unix(100, 5)}, Cutoff{time.Unix(200, 0)}, Cutoff{}
	if early.Excludes(time.Unix(100, 999_999_999).UnixNano()) || !early.Excludes(time.Unix(101, 0).UnixNano()) || none.Excludes(time.Now().UnixNano()) {
		t.Error("a cut-off excludes the wrong times")
	}
	for _, other := range []Cutoff{late, none} {
		if early.Earlier(other) != early || other.Earlier(early) != early {
			t.Errorf("%v is not the earlier beside %v", early, other)
		}
	}
}
