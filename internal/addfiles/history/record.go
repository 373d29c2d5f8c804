package history

import (
	"encoding/json"
	"slices"

	"github.com/apache/iceberg-go/table"
)

// recordKey holds a Record as JSON, from Version 2 on.
const recordKey = PropertyPrefix + "record"

// MostSources keeps a record within the 4,000 bytes that a Hive metastore may allow a property.
const MostSources = 8

// Record is what has to outlive snapshot expiry in order to follow a source: who gave what, and what became of it.
//
// Its size does not depend on the number of files. A live file names its source through a Tag. The files that engines
// retired are what a source's Given has beyond those that manifests still name, so those that we removed leave no trace.
// Its field names are a stored format.
type Record struct {
	// Sources are in the order of their last commits.
	Sources []Source `json:"sources"`
	// Edited is set once an engine has deleted or changed rows, and Unseen once a commit expired that we never saw.
	// Both are cleared when nothing is left in the table of what such a commit did.
	Edited bool `json:"edited,omitempty"`
	Unseen bool `json:"unseen,omitempty"`
	// Incomplete is set if the table may have had files of a lake that no source's Given accounts for.
	Incomplete bool `json:"incomplete,omitempty"`
	// Unrecorded is set while the table has such files, or files of engines that may have their rows.
	Unrecorded bool `json:"unrecorded,omitempty"`
}

// Source is one registration that feeds a table.
type Source struct {
	// Owner is the id of the resource, and Tag marks its commits.
	Owner string `json:"owner"`
	Tag   Tag    `json:"tag"`
	// Pattern and Arguments recognise it when its state is lost.
	Pattern   uint64 `json:"pattern,string"`
	Arguments uint64 `json:"arguments,string"`
	// Given are the files, by path and size, that it gave and that we did not take out again.
	Given Digest `json:"given"`
	// Versions are those of the files that agreed with their entries at its last commit. Any that
	// was modified by Checked, in Unix nanoseconds, is among them.
	Versions Digest `json:"versions"`
	Checked  int64  `json:"checked,string"`
	// Differs is the modification time of a file that no longer agreed with its entry, and whose earlier rows stayed, or 0.
	// That is all that shows the change once the entry has been compacted and has expired.
	Differs int64 `json:"odd,string,omitempty"`
	// Spared is the oldest snapshot at a time when expiry had deleted none of its retired files, or 0.
	// While that stays the oldest, a retired file that vanishes was deleted by the source.
	Spared int64 `json:"spared,string,omitempty"`
	// Moved is set while retired files that cannot be found may be excluded or lie under new names, since the arguments have changed.
	// It is also set while the removal of such a file waits.
	Moved bool `json:"moved,omitempty"`
	// Doubted is set while it may be another of the sources, after a lost state or two first applies at once. The files that may repeat that one's rows are held back.
	Doubted bool `json:"doubted,omitempty"`
	// Twin is the source with which it has had files in common under one pattern, while it is Doubted.
	Twin Tag `json:"twin,omitempty"`
	// Logged is set once a log has chosen its files, until a commit under overwrite takes them without one.
	Logged bool `json:"log,omitempty"`
	// Absorbed are the rows whose originals expiry has deleted, so that engines' files are their only copy.
	Absorbed int64 `json:"absorbed,omitempty"`
}

// Digest stands for a set of files. Sets can be added and subtracted without knowing their members.
type Digest struct {
	Files int64  `json:"files"`
	Rows  int64  `json:"rows,omitempty"`
	Sum   uint64 `json:"sum,string"`
}

// Plus is the union with a set that shares no file.
func (d Digest) Plus(other Digest) Digest {
	return Digest{Files: d.Files + other.Files, Rows: d.Rows + other.Rows, Sum: d.Sum + other.Sum}
}

// Minus takes out a subset.
func (d Digest) Minus(other Digest) Digest {
	return Digest{Files: d.Files - other.Files, Rows: d.Rows - other.Rows, Sum: d.Sum - other.Sum}
}

// SameFiles does not compare rows, which a listing does not have.
func (d Digest) SameFiles(other Digest) bool { return d.Files == other.Files && d.Sum == other.Sum }

// IsEmpty reports whether the set has no file.
func (d Digest) IsEmpty() bool { return d.SameFiles(Digest{}) }

// Index returns the position of the source with a tag, or -1.
func (r Record) Index(tag Tag) int {
	return slices.IndexFunc(r.Sources, func(s Source) bool { return s.Tag == tag })
}

func (r Record) encode() string {
	encoded, _ := json.Marshal(r) // It is plain data.
	return string(encoded)
}

// AfterExpiry returns the properties that go with our own removal of some snapshots, which deletes no data file.
func AfterExpiry(metadata table.Metadata, expired []int64) map[string]string {
	l, err := LineageOf(metadata)
	if err != nil || l.Watermark == nil || len(l.Watermark.Record.Sources) == 0 || len(l.ancestors) == 0 {
		return nil
	}
	kept := slices.IndexFunc(l.ancestors, func(s *table.Snapshot) bool { return slices.Contains(expired, s.SnapshotID) })
	if kept <= 0 {
		return nil
	}
	record := l.Watermark.Record
	for i := range record.Sources {
		if s := &record.Sources[i]; s.Spared == l.Oldest() {
			s.Spared = l.ancestors[kept-1].SnapshotID
		}
	}
	return map[string]string{recordKey: record.encode()}
}
