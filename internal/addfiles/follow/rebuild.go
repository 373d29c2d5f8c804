package follow

import (
	"cmp"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

const (
	originalsExpired = "snapshot expiry has deleted, or may have, the originals of other rows there"
	orOverwrite      = `Restore the file, or set mode = "overwrite" to make the table exactly the source`
	onlyCopy         = "its compacted files may be the only copy of their rows, because snapshot expiry has deleted the originals or may have done so. " +
		`Use mode = "mirror", or delete those rows with a query engine first`
	mayBeOnlyCopy = "an engine wrote %s, and the expired history no longer says from what. It may be a compaction of files that another tool added " +
		`and snapshot expiry has deleted, and so the only copy of their rows. Use mode = "mirror" to keep them. ` +
		"If the source has all that the table should have, empty the table with a query engine first (DELETE FROM, without WHERE)"
)

// chooseRebuilds finds where the files that engines wrote have to give way to the source's.
func (d *decider) chooseRebuilds() error {
	switch {
	case d.in.Metadata == nil, d.in.Mode == Append:
		return nil
	case d.in.Mode == Overwrite:
		return d.chooseOverwrite()
	}
	whole := &d.census.whole
	if d.past.verdict != intact && whole.engineFiles > 0 {
		switch {
		case d.past.verdict == altered && !d.past.isHidden:
		case d.past.verdict == altered && d.whyNotAll() == "":
			d.rebuildsAll = true
		default:
			d.holdCompacted()
		}
	}
	return d.items.Each(func(it *item) error {
		if it.own && it.isRetiredByEngine() && it.isDropped() && (it.Held || d.past.verdict == altered) {
			d.takeOutRowsOf(it)
		}
		return nil
	})
}

// takeOutRowsOf is for a retired file that the source no longer has as it was.
func (d *decider) takeOutRowsOf(it *item) {
	partition := d.partitionOf(it)
	c := d.census.of(partition)
	if it.Fate == history.Deleted || c.engineFiles == 0 {
		return
	}
	d.lookFor(it)
	if it.Fate == history.Rewritten {
		d.refuse("the source no longer has %s as it was registered, and an engine's delete or update has moved its other rows to files of its own. %s",
			it.Key(), orOverwrite)
		return
	}
	switch why := d.whyNot(c); {
	case why == "" && c != &d.census.whole:
		d.rebuilds[partition] = true
	case d.whyNotAll() == "":
		d.rebuildsAll = true
	default:
		d.refuse("the source no longer has %s as it was registered. An engine has compacted it, and its partition cannot be rebuilt from the source, since %s. %s",
			it.Key(), cmp.Or(why, d.whyNotAll()), orOverwrite)
	}
}

// lookFor has the apply list the place of a retired file, even if no other file of the table lies there.
func (d *decider) lookFor(it *item) {
	if d.in.isRouted(it.Key()) {
		d.out.Folder = location.CommonFolder(cmp.Or(d.out.Folder, it.Key()), it.Key())
	}
}

// whyNot says why a partition's compactions may hold anything but the rows of the files that entries name, or is "".
func (d *decider) whyNot(c *census) string {
	rows := c.heldRows
	if !d.past.files.IsEmpty() && d.past.verdict != doubtful {
		rows += c.unheldRows
	}
	return d.whyNotPure(c, rows)
}

// whyNotAll is the same for the whole table, and takes in the files that only the record knows.
func (d *decider) whyNotAll() string {
	if d.past.verdict == doubtful || d.past.absorbed > 0 {
		return originalsExpired
	}
	whole := d.census.whole
	whole.hasExpired = whole.hasExpired || d.past.isHidden
	if d.othersHaveAPast() {
		whole.impurity = cmp.Or(whole.impurity, "rows of another source may have been compacted with it")
	}
	return d.whyNotPure(&whole, whole.heldRows+d.past.files.Rows)
}

func (d *decider) whyNotPure(c *census, rows int64) string {
	switch {
	case c.impurity != "":
		return c.impurity
	case c.hasExpired && (d.isEdited() || d.hasUnseenCommits()):
		return "an engine may have changed rows there in a commit that has expired"
	case c.compactionRows > rows && (d.past.absorbed > 0 || d.past.verdict == doubtful):
		return originalsExpired
	case c.compactionRows != rows:
		return "the compacted files and the source's files have different row counts"
	}
	return ""
}

// holdCompacted is for when it cannot be told which compacted rows the source still has.
func (d *decider) holdCompacted() {
	cause := "an engine compacted files in commits that have expired, and the source's files have changed since or cannot be examined. The table cannot be rebuilt"
	if why := d.whyNotAll(); why != "" {
		cause += ", since " + why
	}
	remedy := `set mode = "overwrite" to make the table exactly the source`
	if d.past.verdict == doubtful || d.past.absorbed > 0 {
		remedy = "delete that partition's rows with a query engine first"
	}
	d.drifts("%s", cause)
	if d.in.AcceptPossibleReplacement {
		return
	}
	for partition, c := range d.census.byPartition {
		if c.engineFiles > 0 && (d.past.isHidden || c.hasUnheld || d.census.whole.otherSpec) {
			d.out.Holds.Add(partition, possibleReplacement("%s. If this file replaces rows of its partition, %s", cause, remedy))
		}
	}
}

// chooseOverwrite rebuilds the whole table unless all that is wrong with it is some files of a lake.
func (d *decider) chooseOverwrite() error {
	whole := &d.census.whole
	// Another source's originals are known to exist only if this one has them, as it does after a lost state.
	othersMayBeGone := slices.ContainsFunc(d.record.Sources, func(s history.Source) bool { return s.Absorbed > 0 }) ||
		d.othersHaveAPast() && !d.othersPast().Plus(d.past.files).SameFiles(d.old.Plus(d.present))
	d.rebuildsAll = d.in.Repartitions || whole.engineFiles+whole.deleteFiles > 0 || !d.past.files.IsEmpty()
	return d.items.Each(func(it *item) error {
		switch {
		case !it.live:
			d.lookFor(it)
			d.rebuildsAll = d.rebuildsAll || it.listed && it.standing != gone && it.isLakeFile() && !it.unwanted && !it.IsWithdrawn()
		case it.isLakeFile(), it.IsDeleteFile, it.origin == insert && !d.mayBeWrittenBack(it):
		case d.past.absorbed > 0, d.past.verdict == doubtful, othersMayBeGone:
			d.refuse(onlyCopy)
		case !it.listed && d.mayHoldUnrecorded(it):
			d.refuse(mayBeOnlyCopy, it.Key())
		case it.listed:
			d.refuse("the source has %s, which an engine may have written for this table. Exclude its folder, or use another mode", it.Key())
		}
		return nil
	})
}
