package follow

import (
	"slices"
	"time"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// provenance tells who wrote a table's files, and which source gave them.
type provenance struct {
	in      *Input
	lineage history.Lineage
	record  history.Record
	owner   owner
	// snapshots are the retained ancestors, and recent those of them that came after this source's last commit.
	snapshots map[int64]*table.Snapshot
	recent    map[int64]bool
	// siblings are the untagged commits that added a file which the source lists.
	siblings map[int64]bool
}

func newProvenance(in *Input, lineage history.Lineage) (p *provenance, err error) {
	p = &provenance{in: in, lineage: lineage, snapshots: map[int64]*table.Snapshot{}, recent: map[int64]bool{}, siblings: map[int64]bool{}}
	if lineage.Watermark != nil {
		p.record = lineage.Watermark.Record
	}
	p.owner, err = identify(in, p.record)
	recent := true
	for _, s := range lineage.Snapshots() {
		recent = recent && (!p.owner.isKnown || history.TagOf(s.SnapshotID) != p.owner.Tag)
		p.snapshots[s.SnapshotID], p.recent[s.SnapshotID] = s, recent
	}
	return p, err
}

func (p *provenance) isShared() bool {
	return slices.ContainsFunc(p.record.Sources, func(s history.Source) bool { return s.Tag != p.owner.Tag })
}

// itemOf leaves the standing to its caller. Listed entries have to come first, since they decide about their siblings.
func (p *provenance) itemOf(e *diff.Entry, live, listed bool) item {
	it := item{Entry: *e, live: live, listed: listed}
	if e.IsRemnant {
		it.origin = compaction
	} else if tag := history.TagOf(e.AddedBy); p.record.Index(tag) >= 0 {
		it.tag, it.own = tag, tag == p.owner.Tag
	} else if it.origin = p.originOf(&it); it.isLakeFile() {
		it.own, it.recent = p.claims(&it), p.recent[e.AddedBy]
	}
	it.unwanted = it.isLakeFile() && p.in.isUnwanted(e.Key()) && (p.in.Mode == Overwrite || !p.mayBeInsert(&it))
	return it
}

// originOf is for an entry without a tag. Another tool's add_files is an append, as an INSERT is, so there the folder decides.
func (p *provenance) originOf(it *item) origin {
	s, path := p.snapshots[it.AddedBy], it.Key()
	switch {
	case it.IsDeleteFile:
		return edit
	case history.IsOurs(s):
		return fromLake
	case s != nil && history.IsCompaction(s):
		return compaction
	case s != nil && history.IsEdit(s) && (!it.listed || p.isInDataFolder(path)):
		return edit
	case it.listed && (s != nil || !it.live):
		return fromLake
	case !p.isInDataFolder(path) && (it.listed || !location.Within(p.in.Metadata.Location(), path) || p.in.isCovered(path)):
		return fromLake
	case s != nil:
		return insert
	}
	return expired
}

// mayBeWrittenBack reports whether an insert may have come right after a delete, with its rows. That is how PyIceberg compacts.
func (p *provenance) mayBeWrittenBack(it *item) bool {
	parent := p.snapshots[it.AddedBy].ParentSnapshotID
	return parent == nil || p.snapshots[*parent] == nil || history.IsEdit(p.snapshots[*parent])
}

// mayBeInsert reports whether a live file that passes for a lake's may be an engine's, which the source lists by chance.
func (p *provenance) mayBeInsert(it *item) bool {
	return it.live && it.tag == 0 && !history.IsOurs(p.snapshots[it.AddedBy]) && p.isInDataFolder(it.Key())
}

func (p *provenance) isInDataFolder(path string) bool { return InDataFolder(p.in.Metadata, path) }

// InDataFolder reports whether a path lies where some engine writes a table's files.
func InDataFolder(metadata table.Metadata, path string) bool {
	return slices.ContainsFunc(location.DataFolders(metadata.Location(), metadata.Properties()), func(folder string) bool { return location.Within(folder, path) })
}

// claims reports whether a lake's file without a tag is this source's.
func (p *provenance) claims(it *item) bool {
	path, inherited := it.Key(), p.in.Identity.Inherited
	switch {
	case it.listed:
		p.siblings[it.AddedBy] = true
		return true
	case p.in.isRouted(path), inherited != nil && inherited(p.in.Source.Name, path):
		return true
	case it.AddedBy == 0:
		// Only a DELETED entry is left, which does not say who added the file.
		return p.owner.isKnown && len(p.record.Sources) == 1 && !p.record.Incomplete
	}
	// An excluded file came from this source if it came together with one that is not.
	return p.siblings[it.AddedBy] && p.in.isCovered(path)
}

// checkedUntil is the modification time up to which an entry is known to describe its file.
func (p *provenance) checkedUntil(e *diff.Entry) int64 {
	s, w := p.snapshots[e.AddedBy], p.lineage.Watermark
	if p.owner.isKnown && !p.recent[e.AddedBy] {
		return p.owner.Checked
	}
	registered := s
	if registered == nil {
		registered = p.snapshots[p.lineage.Oldest()]
	}
	until := time.UnixMilli(registered.TimestampMs).UnixNano()
	if w != nil && (s == nil || history.IsOurs(s)) {
		until = min(until, w.Times.UpTo)
	}
	return until
}

// isEdited reports whether an engine is known to have deleted or changed rows since the table was last overwritten.
func (p *provenance) isEdited() bool {
	line := p.lineage.Snapshots()
	if i := slices.IndexFunc(line, isOverwrite); i >= 0 {
		return slices.ContainsFunc(line[:i], history.IsEdit)
	}
	return p.record.Edited || slices.ContainsFunc(line, history.IsEdit)
}

// hasUnseenCommits reports whether a commit has expired of which nothing is known.
func (p *provenance) hasUnseenCommits() bool {
	l := p.lineage
	hadNoRecord := len(p.record.Sources) == 0 && l.Expired.Any && (l.Watermark == nil || !l.Watermark.NothingRetired)
	return p.record.Unseen || l.Unseen || hadNoRecord
}

func isOverwrite(s *table.Snapshot) bool {
	return history.IsOurs(s) && s.Summary.Properties[history.RebuiltKey] == history.RebuiltAll
}
