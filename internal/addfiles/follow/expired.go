package follow

import (
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
)

// past is what can be said of this source's files that engines retired, and that no retained snapshot has.
type past struct {
	// files is their digest, or empty once expiry is taken to have deleted them.
	files   history.Digest
	verdict pastVerdict
	// isHidden is set if no entry names some of them.
	isHidden bool
	// oldAreRetired is set if the source's old files are exactly the hidden ones, and unwantedToo if that takes those that remove_files has.
	oldAreRetired, unwantedToo bool
	// oldAreNew is set if the table is known to have the rows of none of the old files.
	oldAreNew bool
	// newer is the time of a hidden one that has been touched or written again, or 0.
	newer int64
	// absorbed are the rows whose only copy is in engines' files.
	absorbed int64
	// isIncomplete is the next value of history.Record.Incomplete.
	isIncomplete bool
}

type pastVerdict uint8

const (
	// intact means that the source has them all, or that there are none.
	intact pastVerdict = iota
	// altered means that the source has not, and that expiry cannot be the cause.
	altered
	// doubtful means that either may be.
	doubtful
)

// unknownFile stands for files of which nothing is known. No set of real files has its digest.
var unknownFile = history.Digest{Files: 1, Sum: 0x9e3779b97f4a7c15}

// unaccounted is what the source gave, less what retained snapshots have.
func (s *survey) unaccounted() history.Digest {
	switch {
	case !s.lineage.HasGap:
		return history.Digest{}
	case s.owner.isKnown && !s.lineage.RolledBack:
		return s.pastOf(s.owner.Source)
	}
	return s.unheld.Plus(s.forgotten)
}

// judgePast takes the census of the whole table.
func (s *survey) judgePast(whole *census) (past, error) {
	p := past{files: s.unaccounted(), absorbed: s.owner.Absorbed, isIncomplete: s.record.Incomplete || s.lineage.Grew || whole.unclaimed > 0}
	hasNoRecord := len(s.record.Sources) == 0 || s.lineage.RolledBack
	if hasNoRecord && s.lineage.Expired.Any {
		p.isIncomplete = true
		// Our commits without a record may have given the rows that the engines' files have beyond the known ones.
		if rows := whole.compactionRows - whole.heldRows - p.files.Rows - p.absorbed; rows > 0 && s.lineage.Watermark != nil {
			p.files = p.files.Plus(unknownFile).Plus(history.Digest{Rows: rows})
		}
	}
	if whole.engineFiles == 0 {
		p.absorbed = 0
		if !s.isEdited() && !s.hasUnseenCommits() {
			p.files, p.isIncomplete = history.Digest{}, s.record.Incomplete || whole.unclaimed > 0
		}
	}
	p.isHidden = !p.files.IsEmpty() && !p.files.SameFiles(s.unheld)

	p.oldAreNew = !p.isHidden && !p.isIncomplete && !s.othersHaveAPast()
	found := s.present
	if p.isHidden {
		found = found.Plus(s.old)
	}
	switch {
	case p.files.IsEmpty(), p.files.SameFiles(s.present):
	case p.files.SameFiles(found):
		p.oldAreRetired = true
	case p.isHidden && p.files.SameFiles(found.Plus(s.oldUnwanted)):
		p.oldAreRetired, p.unwantedToo = true, true
	// Where neither the source nor the table has any of their rows, there is nothing to remember.
	case s.isSpared(p) && (whole.engineFiles > 0 || !found.IsEmpty()):
		p.verdict = altered
	default:
		return s.judgeLoss(p, found, whole)
	}
	return p, nil
}

// judgeLoss is for when the source's old files are not the retired ones, and expiry may be the cause.
func (s *survey) judgeLoss(p past, found history.Digest, whole *census) (_ past, err error) {
	isThere := false
	if p.isHidden {
		isThere, err = s.hasAgain(p.files.Minus(s.present))
	}
	switch {
	case isThere:
		p.verdict = altered
	case s.mayForget(found, whole):
		if whole.engineFiles > 0 {
			p.absorbed += max(p.files.Rows, 1)
		}
		p.files, p.isHidden, p.isIncomplete = history.Digest{}, false, true
	default:
		p.verdict = doubtful
	}
	return p, err
}

// isSpared reports whether no expiry can have deleted the files.
func (s *survey) isSpared(p past) bool {
	if s.in.followsLog() {
		// A log would still name them.
		return true
	}
	if s.isAmongOrphans && CollectsGarbage(s.in.Metadata.Properties()) {
		return false
	}
	if s.owner.isKnown && !s.lineage.RolledBack && s.owner.Spared == s.lineage.Oldest() {
		return true
	}
	// An expiry deletes all the originals of one compaction, or none.
	return !p.isHidden && s.present.Files > 0 && !CollectsGarbage(s.in.Metadata.Properties())
}

// mayForget reports whether the files are taken to be deleted by expiry, which is no change of the source.
func (s *survey) mayForget(found history.Digest, whole *census) bool {
	switch {
	case !s.in.Source.Complete, s.unheldIsUnread:
		return false
	case s.in.AcceptPossibleReplacement && s.in.Mode == Mirror:
		return true
	// A file that remove_files has, or that was written again, may be one of them just as well.
	case !found.IsEmpty(), !s.oldUnwanted.IsEmpty(), s.rewritten > 0, s.unheldDiffers && s.in.Mode == Mirror && whole.engineFiles > 0:
		return false
	}
	return whole.engineFiles == 0 || CollectsGarbage(s.in.Metadata.Properties()) && !s.mayHaveMoved()
}

// mayHaveMoved reports whether new arguments may hide the retired files, or show them under new names.
func (s *survey) mayHaveMoved() bool {
	o := s.owner
	return o.Moved || o.Pattern != s.in.Scope.Pattern || o.isKnown && !s.in.Scope.Named && o.Arguments != o.arguments
}

// othersHaveAPast reports whether another source gave files that no retained snapshot has.
func (s *survey) othersHaveAPast() bool { return !s.othersPast().IsEmpty() }

// othersPast is the digest of those files.
func (s *survey) othersPast() (files history.Digest) {
	for _, other := range s.record.Sources {
		if other.Tag != s.owner.Tag {
			files = files.Plus(s.pastOf(other))
		}
	}
	return files
}

// pastOf is what a source of the record gave, less what retained snapshots have.
func (s *survey) pastOf(giver history.Source) history.Digest {
	if !s.lineage.HasGap {
		return history.Digest{}
	}
	return giver.Given.Minus(s.live[giver.Tag]).Minus(s.held[giver.Tag])
}

// lacksHidden reports whether compacted files stay that have the rows of hidden files which the source may no longer give.
func (d *decider) lacksHidden() bool {
	return d.past.isHidden && d.past.verdict != intact && d.census.whole.engineFiles > 0 && !d.rebuildsAll
}

// noteHiddenThatStay is for new arguments that leave out compacted files of which no entry is left. The record has
// only their sum, and a listing does not enter an excluded folder, so the warning can name none.
func (d *decider) noteHiddenThatStay() {
	o := d.owner
	argumentsAreNew := o.isKnown && (o.Arguments != o.arguments || o.Pattern != d.in.Scope.Pattern)
	// If the source has none of them, expiry may be the cause, and that would be no reason to warn for ever.
	isShown := d.past.verdict == altered || !d.old.Plus(d.present).IsEmpty()
	if !d.lacksHidden() || !argumentsAreNew && (!o.Moved || !isShown) || d.stay.files > 0 {
		return
	}
	d.out.Warnings = append(d.out.Warnings, finding.Warn(finding.FileStays,
		"since its arguments changed, the source lacks files whose rows stay in the table. An engine compacted them in commits that have expired, "+
			`so they cannot be named; to take them out, delete their rows with a query engine, or use mode = "overwrite" if the lake has all other files`))
	if isShown {
		d.drifts("it has the compacted rows of files that the source no longer names")
	}
}
