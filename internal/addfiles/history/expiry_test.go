package history

import (
	"fmt"
	"iter"
	"maps"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
)

// forest is a table whose snapshots have their hour as their id.
type forest struct {
	table.Metadata
	snapshots  []table.Snapshot
	refs       map[string]table.SnapshotRef
	properties iceberg.Properties
}

// grow reads words such as "3a": an hour, then a or r for our append or removal, or A or R for another writer's.
// The last is main's head. A parent other than the word before follows a caret.
func grow(words string) *forest {
	f := &forest{refs: map[string]table.SnapshotRef{}, properties: iceberg.Properties{}}
	var parent *int64
	for word := range strings.FieldsSeq(words) {
		word, from, forks := strings.Cut(word, "^")
		if forks {
			id, _ := strconv.ParseInt(from, 10, 64)
			parent = &id
		}
		hour, _ := strconv.ParseInt(word[:len(word)-1], 10, 64)
		kind := word[len(word)-1:]
		s := table.Snapshot{
			SnapshotID: hour, ParentSnapshotID: parent, TimestampMs: hour * time.Hour.Milliseconds(),
			Summary: &table.Summary{Operation: table.OpAppend, Properties: iceberg.Properties{}},
		}
		if strings.EqualFold(kind, "r") {
			s.Summary.Operation = table.OpOverwrite
		}
		if kind == strings.ToLower(kind) {
			s.Summary.Properties[VersionKey] = strconv.Itoa(Version)
			f.properties = Watermark{}.At(&s).Properties()
		}
		f.snapshots, parent = append(f.snapshots, s), &hour
		f.refs[table.MainBranch] = table.SnapshotRef{SnapshotID: hour, SnapshotRefType: table.BranchRef}
	}
	return f
}

func (f *forest) Snapshots() []table.Snapshot                { return f.snapshots }
func (f *forest) Properties() iceberg.Properties             { return f.properties }
func (f *forest) Refs() iter.Seq2[string, table.SnapshotRef] { return maps.All(f.refs) }
func (f *forest) CurrentSnapshot() *table.Snapshot {
	return f.SnapshotByID(f.refs[table.MainBranch].SnapshotID)
}

func (f *forest) SnapshotByID(id int64) *table.Snapshot {
	for i := range f.snapshots {
		if f.snapshots[i].SnapshotID == id {
			return &f.snapshots[i]
		}
	}
	return nil
}

func TestWhichSnapshotsExpire(t *testing.T) {
	type refs = map[string]table.SnapshotRef
	hours := func(n int64) *int64 { return new(n * time.Hour.Milliseconds()) }
	const tag, branch = table.TagRef, table.BranchRef
	for name, c := range map[string]struct {
		history, minimum string
		refs             refs
		want             string
	}{
		"those before the cut-off at hour 10":          {history: "1a 2A 10a 11a", want: "[1 2] true"},
		"none, if all are young":                       {history: "10a 11a", want: "[] false"},
		"none of a table that we never committed to":   {history: "1A 2A 3A", want: "[] false"},
		"not our last commit, nor what follows it":     {history: "1a 2a 3R 4A", want: "[1] true"},
		"none after our last commit was rolled back":   {history: "1a 2a 3a 4A^2", want: "[] false"},
		"a clock that ran backwards leaves no hole":    {history: "1a 12A 3a 4a", want: "[1] true"},
		"the table's minimum stays":                    {history: "1a 2a 3a 4a", minimum: "3", want: "[1] true"},
		"old ones on no branch go, young ones stay":    {history: "1a 2A 11A^1 12a^1", want: "[1 2] true"},
		"the way back from a young removal stays":      {history: "1a 2a 11r", want: "[1] true"},
		"not so from another writer's":                 {history: "1a 2a 11R 12a", want: "[1 2] true"},
		"that from an old one goes, but does not urge": {history: "1a 2r 3a 4a", want: "[1 2 3] false"},
		"unless something before it does":              {history: "1a 2a 3r", want: "[1 2] true"},
		"a tag keeps its snapshot alone, however old": {
			history: "1a 2a 3a 4a", refs: refs{"t": {SnapshotID: 2, SnapshotRefType: tag, MaxRefAgeMs: hours(1)}}, want: "[1 3] true",
		},
		"a branch keeps its head and its minimum": {
			history: "1a 2A 3A 4A 5a^1", refs: refs{"b": {SnapshotID: 4, SnapshotRefType: branch, MinSnapshotsToKeep: new(2)}}, want: "[1 2] true",
		},
		"and goes by its own age limit": {
			history: "1a 2A 3A 4A 12a^1", refs: refs{"b": {SnapshotID: 4, SnapshotRefType: branch, MaxSnapshotAgeMs: hours(10)}}, want: "[1] true",
		},
		"as does main, also if that is shorter": {
			history: "10a 11a 20a 21a", refs: refs{"main": {SnapshotID: 21, SnapshotRefType: branch, MaxSnapshotAgeMs: hours(2)}}, want: "[10 11] true",
		},
		"main's own minimum beats the table's": {
			history: "1a 2a 3a", minimum: "3", refs: refs{"main": {SnapshotID: 3, SnapshotRefType: branch, MinSnapshotsToKeep: new(2)}}, want: "[1] true",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := grow(c.history)
			maps.Copy(f.refs, c.refs)
			if c.minimum != "" {
				f.properties[table.MinSnapshotsToKeepKey] = c.minimum
			}
			if got := fmt.Sprint(Expirable(f, time.Unix(0, 0).Add(10*time.Hour))); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestNothingExpiresFromATableOfANewerRelease(t *testing.T) {
	f := grow("1a 2a")
	f.properties[VersionKey] = strconv.Itoa(Version + 1)
	if ids, _ := Expirable(f, time.Now()); ids != nil {
		t.Errorf("got %v", ids)
	}
}
