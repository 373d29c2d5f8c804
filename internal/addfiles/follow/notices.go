package follow

import (
	"cmp"
	"fmt"
	"path"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// notices are the entries that a user has to hear of.
type notices struct {
	// stay are this source's files that it no longer names, and vanished its compacted ones that are gone.
	stay, vanished tally
	// others are live files that the source does not name, written those that engines inserted or changed, and deleted the source's that engines took out.
	others, written, deleted tally
	twice                    tally
	// unreachable could not be looked for, and unverified could not be compared with their entries.
	unreachable, unverified tally
	// dropped counts this source's files that are due to leave and that storage still has, whether or not they wait.
	dropped int
	// partlyRetired are split files that may be gone, and of whose copies an engine has retired some.
	partlyRetired tally
	// unremovable are files that remove_files has, and that an engine may have written.
	unremovable tally
	// exposed are files of the lake that expiry may delete.
	exposed tally
	// losingDeletes are replaced in a partition that has delete files.
	losingDeletes tally
	// isUnsettled is set if an entry stays that is not known to describe its file.
	isUnsettled bool
	// firstChange is the earliest modification time of a file whose footer differs from its entry, or 0.
	firstChange int64
}

// fileName is what a file keeps when its lake is moved.
type fileName struct {
	folders source.Partition
	name    string
	size    int64
}

func (in *Input) nameOf(location string, size int64) fileName {
	return fileName{folders: partitionFolder(in.Folders, location), name: path.Base(location), size: size}
}

// noteKept is for an entry that stays as it is.
func (d *decider) noteKept(it *item) {
	switch {
	case it.IsDeleteFile:
	case !it.isLakeFile():
		if it.live && !it.mayBeCompaction() {
			d.written.add(it.Path)
		}
	case it.live:
		d.noteLive(it)
	default:
		d.noteRetired(it)
	}
}

func (d *decider) noteLive(it *item) {
	d.isUnsettled = d.isUnsettled || it.standing != named && it.standing != gone && (it.own || it.listed)
	if it.twice {
		d.twice.add(it.Key())
	}
	switch it.standing {
	case gone:
		// In the other modes it stays only if no plan showed its removal.
		d.hold(it, "its partition has the file %s, which is gone from storage, and this one may repeat its rows", it.Key())
	case unseen:
		d.unverified.add(it.Key())
		d.hold(it, "its partition has the file %s, which may be gone, since part of the table's folder could not be examined", it.Key())
	case unexamined:
		if it.listed {
			d.unverified.add(it.Key())
		}
	case unnamed:
		if d.wantsOut(it) {
			d.hold(it, "its partition has the file %s, whose removal was not shown, and this one may repeat its rows", it.Key())
			if it.own {
				d.dropped++
			}
		}
		if it.own {
			d.stay.add(it.Key())
			break
		}
		d.others.add(it.Key())
		if it.tag != 0 && it.tag == d.owner.rival && d.in.Mode == Mirror {
			d.hold(it, "its partition has the file %s, which came from a files list that overlaps this resource's. That list may be this resource's own, from before its state was lost", it.Key())
		}
	case named, changed:
	}
}

func (d *decider) noteRetired(it *item) {
	if it.listed && it.standing != gone && (it.Held || it.Marked) {
		d.exposed.add(it.Key())
	}
	if it.Fate == history.Forgotten && it.listed && it.standing == unexamined && d.census.whole.engineFiles > 0 {
		d.unverified.add(it.Key())
		d.isUnsettled = true
	}
	if !it.isRetiredByEngine() {
		return
	}
	if len(it.Copies) > 0 && (it.standing == gone || it.standing == unseen) {
		d.hold(it, "its partition has a copy of part of %s. That original is or may be gone from storage, and this file may repeat its rows", it.Key())
		d.partlyRetired.add(it.Key())
	}
	inTable := d.hasRowsOf(it)
	d.isUnsettled = d.isUnsettled || inTable && it.own && it.standing != named && it.standing != gone
	switch {
	case (it.listed || it.standing == unseen) && !it.isDropped() && it.Fate != history.Compacted && !it.unwanted:
		d.deleted.add(it.Key())
	case it.own && it.isDropped() && it.Fate != history.Compacted:
		d.moved[d.in.nameOf(it.Key(), it.Size)] = true
	}
	mayBeOwn := d.mayHaveGiven(it)
	if inTable && it.Held && it.standing == gone && !mayBeOwn && !d.in.Scope.Named {
		d.strays[d.in.nameOf(it.Key(), it.Size)] = d.partitionOf(it)
	}
	switch {
	case inTable && it.own && it.standing == unnamed && !it.unwanted && d.in.isCovered(it.Key()):
		d.stay.add(it.Key())
	case inTable && it.standing == unseen && (it.Held || it.own && d.in.Mode == Mirror):
		d.hold(it, "its partition has the rows of %s, which may be gone, since part of the table's folder could not be examined", it.Key())
	case !inTable, it.unwanted && it.standing != gone:
	case it.standing == unexamined && it.listed:
		d.unverified.add(it.Key())
	case !it.Held:
	case it.own && it.standing == unnamed:
		d.stay.add(it.Key())
	case it.standing == gone && (it.own || mayBeOwn && d.in.Mode == Append):
		d.vanished.add(it.Key())
	case it.standing == gone && d.in.Mode == Mirror && (mayBeOwn || !d.owner.isKnown):
		d.isDoubted = d.isDoubted || it.tag != 0 && d.isNewcomer() && !d.in.AcceptPossibleReplacement
		d.hold(it, "its partition has the compacted rows of %s, which is gone from storage, and this one may repeat them", it.Key())
	}
}

// mayHaveGiven reports whether a file that storage lacks may have been this source's, whatever its tag. A pattern says which
// paths it would list. A list does not, and may be any other source of the record after a lost state or a failed first apply.
func (d *decider) mayHaveGiven(it *item) bool {
	return d.in.isRouted(it.Key()) || d.in.Scope.Named && it.tag != 0
}

func (d *decider) noteChanged(it *item, c *Change) {
	if !it.isLakeFile() {
		return
	}
	if c.isOfDroppedFile() {
		d.dropped++
	}
	if c.InLake && !c.Returns && !it.IsCopied() {
		d.exposed.add(it.Key())
	}
	if !it.live || d.in.Mode != Mirror || d.census.of(d.partitionOf(it)).deleteFiles == 0 {
		return
	}
	if c.Returns {
		d.losingDeletes.add(it.Key())
	} else {
		d.moved[d.in.nameOf(it.Key(), it.Size)] = true
	}
}

func (d *decider) hold(it *item, format string, args ...any) {
	if d.in.AcceptPossibleReplacement {
		return
	}
	why := possibleReplacement(format, args...)
	if len(it.Copies) == 0 || it.SpecID() != d.in.Metadata.DefaultPartitionSpec() {
		d.out.Holds.Add(d.partitionOf(it), why)
		return
	}
	for _, part := range it.Copies {
		d.out.Holds.Add(part.Partition, why)
	}
}

// holdRetiredParts is for the copies of a split file that an engine has retired. Nothing says any more in which partitions they lay.
func (d *decider) holdRetiredParts() error {
	if d.partlyRetired.files == 0 {
		return nil
	}
	return d.items.Each(func(it *item) error {
		if it.live && !it.isLakeFile() && !it.IsDeleteFile && !it.IsRemnant && it.origin != insert {
			d.hold(it, "its partition may have compacted rows of %s, whose original is or may be gone from storage, and this file may repeat them", d.partlyRetired)
		}
		return nil
	})
}

// holdFolders finds the partition folders whose earlier files were all compacted and have vanished.
func (d *decider) holdFolders() error {
	if d.in.Mode != Append || d.in.AcceptPossibleReplacement || d.vanished.files == 0 {
		return nil
	}
	held := map[source.Partition]*finding.Finding{}
	d.out.Holds.Folders, d.out.Holds.rules = held, d.in.Folders
	err := d.items.Each(func(it *item) error {
		if it.live || !it.Held || !it.isInEngineFiles() || it.standing != gone || !it.own && !d.mayHaveGiven(it) {
			return nil
		}
		if folder := partitionFolder(d.in.Folders, it.Key()); folder != "" && held[folder] == nil && d.census.of(d.partitionOf(it)).engineFiles > 0 {
			held[folder] = finding.New(finding.PossibleReplacement,
				"all earlier files of its folder, such as %s, were compacted or rewritten and have vanished, and this one may repeat their rows", it.Key())
		}
		return nil
	})
	return cmp.Or(err, d.eachRegistered(func(path string) { delete(held, partitionFolder(d.in.Folders, path)) }))
}

func (d *decider) drifts(format string, args ...any) {
	d.out.Drift = cmp.Or(d.out.Drift, fmt.Sprintf(format, args...))
}

// conclude turns the notices into warnings, and into the reason why the table is not in sync.
func (d *decider) conclude() {
	d.out.TableRows, d.out.PastRows = d.tableRows, d.past.files.Rows
	if d.owner.isKnown && d.owner.Owner != d.in.Identity.ID {
		d.out.Predecessor = d.owner.Owner
	}
	if !d.owner.isKnown {
		for _, other := range d.record.Sources {
			d.out.Strangers = append(d.out.Strangers, other.Owner)
		}
	}
	d.out.ledger = d.newLedger()
	if d.in.Metadata == nil {
		return
	}
	for _, n := range []struct {
		tally
		code           finding.WarningCode
		warning, drift string
	}{
		{d.stay, finding.FileStays, `the source no longer names %s, whose rows stay in the table; to take them out, use remove_files or mode = "mirror"`, "it has the rows of %s that the source no longer names"},
		{d.vanished, "", "", "it has the compacted rows of %s that the source no longer has"},
		{d.twice, "", "", "it has more than one entry for %s"},
		{d.unverified, finding.FileUnverified, "%s could not be examined, and may have changed or gone", "%s could not be examined"},
		{d.unreachable, finding.FileUnverified, "the table has %s outside this source, where the provider cannot look. If those files are gone, new files may repeat their rows", ""},
		{d.losingDeletes, finding.DeletesDropped, "rows that engines deleted from the old content of %s are not deleted from the new. " +
			"PyIceberg may still leave out the rows at those positions, if a delete file that stays also names the path; give new content a new name to avoid that", ""},
	} {
		if n.files > 0 && n.warning != "" && (n.drift != "" || d.out.Diff.New > 0) {
			d.out.Warnings = append(d.out.Warnings, finding.Warn(n.code, n.warning, n.tally))
		}
		if n.files > 0 && n.drift != "" {
			d.drifts(n.drift, n.tally)
		}
	}
	d.noteHiddenThatStay()
	if d.unremovable.files > 0 {
		d.out.Warnings = append(d.out.Warnings, finding.Warn(finding.FileStays,
			"remove_files does not take out %s, which an engine may have written for this table; delete such rows with a query engine", d.unremovable))
	}
	if d.exposed.files > 0 && CollectsGarbage(d.in.Metadata.Properties()) && (d.in.Mode != Append || d.unwanted > 0 || d.out.Changes.Len() > 0) {
		d.out.Warnings = append(d.out.Warnings, finding.Warn(finding.ExpiryHazard,
			"an engine's snapshot expiry would delete %s from the lake; set the table's property gc.enabled to false to prevent that", d.exposed))
	}
	if d.in.Mode != Append {
		d.checkHoldsNothingElse()
	} else if has := d.census.whole.compactionRows; d.in.followsLog() && d.hasUnseenCommits() && has < d.past.files.Rows {
		d.drifts("engines have retired files with %d of the source's rows in commits that have expired, and their own files hold %d", d.past.files.Rows, has)
	}
	if !d.in.Source.Complete {
		d.drifts("part of its folder could not be examined")
	}
}

func (d *decider) checkHoldsNothingElse() {
	whole, mirrors := &d.census.whole, d.in.Mode == Mirror
	switch rows := whole.heldRows + d.past.files.Rows + d.past.absorbed; {
	case d.others.files > 0:
		d.drifts("it also holds %s that this source did not give", d.others)
	case d.written.files > 0:
		d.drifts("it also holds %s that an engine wrote", d.written)
	case !mirrors:
	case d.deleted.files > 0:
		d.drifts("an engine has deleted or changed rows of %s", d.deleted)
	case whole.deleteFiles > 0, whole.engineFiles > 0 && whole.hasExpired && d.isEdited():
		d.drifts("an engine has deleted or changed rows")
	case rows < 0:
		d.drifts("a rollback has expired, so it cannot be told which of the source's rows it has")
	case whole.compactionRows != rows:
		d.drifts("engines have compacted or deleted %d of the source's rows, and their own files hold %d", rows, whole.compactionRows)
	case whole.compactionRows > 0 && whole.impurity != "":
		d.drifts("its compacted files are not just the source's, since %s", whole.impurity)
	}
}
