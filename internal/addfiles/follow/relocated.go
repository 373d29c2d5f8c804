package follow

// holdRelocated is for a metastore under append. A partition that has lost a file, or has another folder now, was overwritten
// or moved. Its new files then most likely repeat rows, and the old ones cannot leave.
func (d *decider) holdRelocated() error {
	if d.in.Source.Origin == nil || d.in.followsLog() || d.in.Mode != Append || d.in.Metadata == nil {
		return nil
	}
	if d.past.verdict == altered && d.past.isHidden && d.census.whole.engineFiles > 0 {
		d.holdCompacted()
	}
	return d.items.Each(func(it *item) error {
		if d.hasLeftItsOrigin(it) {
			d.hold(it, "its partition has the rows of %s, which the metastore no longer gives it, and this file may repeat them", it.Key())
		}
		return nil
	})
}

// hasLeftItsOrigin reports whether the table has rows of a file that its log or metastore no longer gives as it was. An excluded file is still theirs.
func (d *decider) hasLeftItsOrigin(it *item) bool {
	return it.isLakeFile() && it.own && it.isDropped() && !it.unwanted && (it.standing != unnamed || !d.in.isCovered(it.Key())) && d.hasRowsOf(it)
}
