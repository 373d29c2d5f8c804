package history

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go/table"
)

func TestASnapshotIDKeepsItsTag(t *testing.T) {
	for _, tag := range []Tag{0, 1, math.MaxUint32} {
		if id := tag.NewSnapshotID(newModel(2)); id <= 0 || TagOf(id) != tag {
			t.Errorf("the tag %d gives the id %d", tag, id)
		}
	}
}

// The text is a stored format.
const storedRecord = `{"sources":[{"owner":"o","tag":7,"pattern":"18446744073709551615","arguments":"2","given":{"files":3,"rows":4,"sum":"5"},` +
	`"versions":{"files":6,"sum":"7"},"checked":"8","spared":"1004","absorbed":9}],"edited":true,"unseen":true,"incomplete":true}`

func TestTheRecordIsReadAndWrittenAsStored(t *testing.T) {
	m := newModel(2)
	m.do("register")
	m.properties[recordKey] = storedRecord
	record := m.lineage().Watermark.Record
	if s := record.Sources[0]; s.Pattern != math.MaxUint64 || s.Given != (Digest{Files: 3, Rows: 4, Sum: 5}) || record.encode() != storedRecord {
		t.Errorf("got %+v", record)
	}
}

func TestTheLargestRecordFitsAMetastoresProperty(t *testing.T) {
	large := Digest{Files: 1e9, Rows: 1e15, Sum: math.MaxUint64}
	// An id is what rand.Text returns, and versions have no rows.
	s := Source{
		Owner: strings.Repeat("o", 26), Tag: math.MaxUint32, Pattern: math.MaxUint64, Arguments: math.MaxUint64,
		Given: large, Versions: Digest{Files: large.Files, Sum: large.Sum}, Checked: math.MaxInt64, Spared: math.MaxInt64, Absorbed: 1e15, Moved: true, Doubted: true,
		Differs: math.MaxInt64, Twin: math.MaxUint32, Logged: true,
	}
	if n := len(Record{Sources: slices.Repeat([]Source{s}, MostSources), Edited: true, Unseen: true, Incomplete: true, Unrecorded: true}.encode()); n > 4000 {
		t.Errorf("it takes %d bytes", n)
	}
}

func TestOurExpirySparesOnlyWhatNoOtherMayHaveDeleted(t *testing.T) {
	for steps, want := range map[string]string{"register register register": `"spared":"1004"`, "register register expire register register": `"spared":"1002"`} {
		m := newModel(2)
		for step := range strings.FieldsSeq(steps) {
			m.do(step)
		}
		m.properties[recordKey] = strings.Replace(storedRecord, "1004", "1002", 1)
		if got := AfterExpiry(m, []int64{m.snapshots[0].SnapshotID})[recordKey]; !strings.Contains(got, want) {
			t.Errorf("after %s the record is %s", steps, got)
		}
	}
}

func TestARebuildWithdrawsTheFilesThatWereCompactedBeforeIt(t *testing.T) {
	for rebuilt, want := range map[string][2]Fate{
		"":                    {Compacted, Deleted},
		PartitionMark(0, "q"): {Compacted, Deleted},
		PartitionMark(0, "p"): {Withdrawn, Deleted},
		RebuiltCompacted:      {Withdrawn, Deleted},
		RebuiltAll:            {Withdrawn, Withdrawn},
	} {
		m := newModel(2)
		m.do("register")
		m.commit(nil, []string{"x"})
		m.commit(nil, nil).Summary.Operation = table.OpReplace
		m.do("register")
		m.CurrentSnapshot().Summary.Properties[RebuiltKey] = rebuilt
		m.commit(nil, nil).Summary.Operation = table.OpReplace
		l := lineOf(m)
		fate := func(removal int64) Fate { return l.fateOf(&File{Partition: "p", removal: removal}) }
		if got := [2]Fate{fate(2), fate(3)}; got != want || fate(0) != Compacted || fate(1) != Withdrawn {
			t.Errorf("with %q the fates are %v, and later %s and %s", rebuilt, got, fate(1), fate(0))
		}
	}
}

func TestADeleteThatItsCommitWritesBackMayHaveKeptTheRows(t *testing.T) {
	for name, c := range map[string]struct {
		added    []string
		separate bool
		want     Fate
	}{
		"as many rows in one commit": {added: []string{"a"}, want: Rewritten},
		"other rows in one commit":   {added: []string{"a", "b"}, want: Deleted},
		"as many rows in the next":   {added: []string{"a"}, separate: true, want: Deleted},
	} {
		m := newModel(2)
		m.do("register")
		if deletion := m.commit(nil, m.live); c.separate {
			m.log = []table.MetadataLogEntry{{TimestampMs: deletion.TimestampMs}}
		}
		m.commit(c.added, nil)
		if got := lineOf(m).fateOf(&File{removal: 1}); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
