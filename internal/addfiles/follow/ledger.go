package follow

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// lateWrite is how much older than a listing a write that it missed may look: stores round their times down.
const lateWrite = 2 * time.Second

// ledger is the table's record as a commit would leave it that adds and removes nothing.
type ledger struct {
	// record lacks this source.
	record history.Record
	own    history.Source
	mode   Mode
	// past is this source's share that a rebuild of the whole table does away with, and live the other sources' that it leaves.
	past        history.Digest
	live        map[history.Tag]history.Digest
	rebuildsAll bool
	rebuilds    map[string]bool
	specID      int
	oldest      int64
	// newest is the latest time of a file that agrees with its entry. Checked must stay below ceiling, and below unsettled if any change waits.
	newest, ceiling, unsettled int64
	firstChange                int64
	// dropped is notices.dropped.
	dropped int
}

func (d *decider) newLedger() *ledger {
	o := d.owner
	l := &ledger{
		mode: d.in.Mode, past: d.past.files, live: d.live, rebuildsAll: d.rebuildsAll, rebuilds: d.rebuilds, oldest: d.lineage.Oldest(),
		record: history.Record{Edited: d.isEdited(), Unseen: d.hasUnseenCommits(), Incomplete: d.past.isIncomplete, Unrecorded: d.hasUnrecorded()},
		own: history.Source{
			Owner: d.in.Identity.ID, Tag: o.Tag, Pattern: d.in.Scope.Pattern, Arguments: o.arguments, Versions: d.versions, Absorbed: d.past.absorbed,
			Given: d.live[o.Tag].Plus(d.held[o.Tag]).Plus(d.recent).Plus(d.past.files), Doubted: d.isDoubted || d.twin != 0, Twin: d.twin,
			Logged: d.in.followsLog() || o.Logged && d.in.Mode != Overwrite,
		},
		newest: d.newest, ceiling: d.in.Began.Add(-lateWrite).UnixNano(), unsettled: o.Checked, firstChange: d.firstChange, dropped: d.dropped,
	}
	// Expired commits have no bearing on a table of which engines hold no rows, and from which they have kept none out.
	if whole := &d.census.whole; whole.engineFiles+whole.deleteFiles == 0 && d.past.files.IsEmpty() && !d.othersHaveAPast() {
		l.record.Edited, l.record.Unseen = l.record.Edited && slices.ContainsFunc(d.lineage.Snapshots(), history.IsEdit), false
	}
	if d.in.Metadata != nil {
		l.specID = d.in.Metadata.DefaultPartitionSpec()
	}
	// Neither a doubt nor a warning must end just because the arguments are no longer new.
	l.own.Moved = d.mayHaveMoved() && (d.past.verdict == doubtful || d.lacksHidden())
	if d.past.verdict != doubtful && (d.past.files.IsEmpty() || o.Spared == l.oldest || !CollectsGarbage(d.in.Metadata.Properties())) {
		// An expiry commits first and deletes afterwards, so files that were listed since may yet be deleted by it.
		l.own.Spared = l.oldest
	}
	if w := d.lineage.Watermark; !o.isKnown && w != nil {
		l.unsettled = w.Times.UpTo
	}
	if d.firstChange != 0 {
		l.unsettled = min(l.unsettled, d.firstChange-1)
	}
	if d.isUnsettled {
		l.ceiling, l.own.Differs = min(l.ceiling, l.unsettled), d.firstChange
	}
	if d.isDoubted {
		l.own.Twin = cmp.Or(d.twin, o.Twin)
	}
	l.own.Differs = cmp.Or(l.own.Differs, d.past.newer)
	if d.stillDiffers {
		l.own.Differs = o.Differs
	}
	for _, other := range d.record.Sources {
		if other.Tag != o.Tag {
			l.record.Sources = append(l.record.Sources, other)
		}
	}
	return l
}

// Gains sums up the files that a commit adds. Its zero value is ready.
type Gains struct {
	given, versions history.Digest
	newest          int64
}

// Add takes a file.
func (g *Gains) Add(f *source.File, rows int64) {
	g.given, g.versions = g.given.Plus(digestOf(f, rows)), g.versions.Plus(versionOf(f))
	g.newest = max(g.newest, f.ModTime)
}

// Settle returns what a commit stores: the table's record, and keys for its snapshot's summary.
// done are the changes that do not wait. isHeld is set if the whole table's do.
func (d *Decision) Settle(done spill.Run[Change], isHeld bool, gains Gains) (record history.Record, summary map[string]string, err error) {
	l := d.ledger
	if l == nil {
		return record, nil, nil
	}
	record, own := l.record, l.own
	own.Given, own.Versions = own.Given.Plus(gains.given), own.Versions.Plus(gains.versions)
	own.Checked = min(max(l.newest, gains.newest), l.ceiling)
	if done.Len() < d.Changes.Len() {
		own.Checked, own.Differs = min(own.Checked, l.unsettled), cmp.Or(own.Differs, l.firstChange)
	}
	record.Sources = append(slices.Clone(record.Sources), own)
	marks := map[string]bool{}
	if l.rebuildsAll && !isHeld {
		marks[l.startAfresh(&record)] = true
	}
	waiting := l.dropped
	err = done.Each(func(c *Change) error {
		if c.isOfDroppedFile() {
			waiting--
		}
		if i := record.Index(c.giver); i >= 0 && (c.Leaves || !marks[history.RebuiltAll] || c.giver == own.Tag) {
			record.Sources[i].Given = record.Sources[i].Given.Minus(digestOfEntry(&c.Entry))
		}
		if l.rebuilds[c.Group] && !l.rebuildsAll {
			marks[history.PartitionMark(l.specID, c.Group)] = true
		}
		return nil
	})
	// If an engine compacts such a file meanwhile, its absence from the source must not pass for the work of expiry.
	if waiting > 0 {
		record.Sources[len(record.Sources)-1].Moved = true
	}
	if len(marks) > 0 {
		summary = map[string]string{history.RebuiltKey: strings.Join(slices.Sorted(maps.Keys(marks)), " ")}
	}
	if extra := len(record.Sources) - history.MostSources; extra > 0 {
		record.Sources, record.Incomplete, record.Unrecorded = record.Sources[extra:], true, true
	}
	return record, summary, err
}

// startAfresh forgets what a rebuild of the whole table does away with, and returns its value of history.RebuiltKey.
func (l *ledger) startAfresh(record *history.Record) string {
	own := &record.Sources[len(record.Sources)-1]
	own.Given, own.Absorbed, own.Spared, own.Moved, own.Differs = own.Given.Minus(l.past), 0, l.oldest, false, 0
	if l.mode != Overwrite {
		return history.RebuiltCompacted
	}
	for i := range record.Sources[:len(record.Sources)-1] {
		other := &record.Sources[i]
		other.Given, other.Absorbed = l.live[other.Tag], 0
	}
	record.Edited, record.Unseen, record.Incomplete, record.Unrecorded = false, false, false, false
	return history.RebuiltAll
}
