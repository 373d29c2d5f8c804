package history

import (
	"slices"
	"time"

	"github.com/apache/iceberg-go/table"
)

// Expirable lists the snapshots from before olderThan that nothing keeps, in the order of the metadata.
//
// Branches and tags keep what they keep in Java, but are never removed themselves. Main also keeps our last commit and all
// that follows it, of which the table's record knows nothing. What remains of a branch has no holes, though a tag or
// another branch may keep a snapshot from before its start.
//
// The parent of a commit of ours that removed files is the way back from it, and so is as young as that commit. overdue is
// false if only such parents, and the snapshots after them, can expire: those wait for the table's next commit.
func Expirable(metadata table.Metadata, olderThan time.Time) (ids []int64, overdue bool) {
	if metadata == nil {
		return nil, false
	}
	lineage, err := LineageOf(metadata)
	if err != nil || lineage.Watermark == nil {
		return nil, false
	}
	// After a rollback, or another tool's expiry, the record is squared with the history by our next commit.
	last := slices.IndexFunc(lineage.ancestors, func(s *table.Snapshot) bool { return s.SnapshotID == lineage.Watermark.SnapshotID })
	if last < 0 {
		return nil, false
	}
	r := retentionOf(metadata, olderThan, last+1)
	ids = r.expirable(func(s *table.Snapshot, cutoff int64) bool { return max(s.TimestampMs, r.left[s.SnapshotID]) >= cutoff })
	if len(ids) == 0 {
		return nil, false
	}
	pressing := r.expirable(func(s *table.Snapshot, cutoff int64) bool {
		_, wayBack := r.left[s.SnapshotID]
		return wayBack || s.TimestampMs >= cutoff
	})
	return ids, len(pressing) > 0
}

// retention is a table's snapshots and the rules for keeping them. Times are in milliseconds.
type retention struct {
	snapshots []table.Snapshot
	// cutoff is for the snapshots that are on no branch.
	cutoff   int64
	branches []branch
	tagged   []int64
	// left has, for each parent of a removing commit of ours, the time of that commit.
	left map[int64]int64
}

type branch struct {
	// line runs from the head back.
	line    []*table.Snapshot
	cutoff  int64
	atLeast int
}

func retentionOf(metadata table.Metadata, olderThan time.Time, mainKeeps int) retention {
	r := retention{snapshots: metadata.Snapshots(), cutoff: olderThan.UnixMilli(), left: map[int64]int64{}}
	// There is no clock here, so a branch's own age limit counts from the latest time that is known to have passed.
	now := r.cutoff
	byID := make(map[int64]*table.Snapshot, len(r.snapshots))
	for i := range r.snapshots {
		s := &r.snapshots[i]
		byID[s.SnapshotID], now = s, max(now, s.TimestampMs)
		if IsOurs(s) && !isAppend(s) && s.ParentSnapshotID != nil {
			r.left[*s.ParentSnapshotID] = max(r.left[*s.ParentSnapshotID], s.TimestampMs)
		}
	}
	for name, ref := range metadata.Refs() {
		if ref.SnapshotRefType != table.BranchRef {
			r.tagged = append(r.tagged, ref.SnapshotID)
			continue
		}
		b := branch{line: lineFrom(byID[ref.SnapshotID], byID), cutoff: r.cutoff, atLeast: metadata.Properties().GetInt(table.MinSnapshotsToKeepKey, 1)}
		if ref.MaxSnapshotAgeMs != nil {
			b.cutoff = now - *ref.MaxSnapshotAgeMs
		}
		if ref.MinSnapshotsToKeep != nil {
			b.atLeast = *ref.MinSnapshotsToKeep
		}
		if name == table.MainBranch {
			b.atLeast = max(b.atLeast, mainKeeps)
		}
		r.branches = append(r.branches, b)
	}
	return r
}

// lineFrom is bounded by the number of snapshots, since damaged metadata may have a cycle.
func lineFrom(head *table.Snapshot, byID map[int64]*table.Snapshot) (line []*table.Snapshot) {
	for s := head; s != nil && len(line) < len(byID); s = byID[*s.ParentSnapshotID] {
		line = append(line, s)
		if s.ParentSnapshotID == nil {
			break
		}
	}
	return line
}

// expirable lists what is left once each branch has kept all from its head back to its oldest young snapshot.
func (r retention) expirable(young func(s *table.Snapshot, cutoff int64) bool) (ids []int64) {
	// A snapshot on a branch has an entry, even if that does not keep it.
	kept := make(map[int64]bool, len(r.snapshots))
	for _, id := range r.tagged {
		kept[id] = true
	}
	for _, b := range r.branches {
		keeps := false
		for i, s := range slices.Backward(b.line) {
			keeps = keeps || i < max(b.atLeast, 1) || young(s, b.cutoff)
			kept[s.SnapshotID] = kept[s.SnapshotID] || keeps
		}
	}
	for i := range r.snapshots {
		s := &r.snapshots[i]
		if keeps, reached := kept[s.SnapshotID]; !keeps && (reached || !young(s, r.cutoff)) {
			ids = append(ids, s.SnapshotID)
		}
	}
	return ids
}
