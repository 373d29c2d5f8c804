package follow

// holdRelocated is for a metastore, which can give a partition another folder while the old one stays. The new files are then
// most likely copies, and under append the old ones cannot leave.
func (d *decider) holdRelocated() error {
	if d.in.Source.Origin == nil || d.in.followsLog() || d.in.Mode != Append {
		return nil
	}
	return d.items.Each(func(it *item) error {
		// An excluded file is still its partition's.
		if it.isLakeFile() && it.own && it.standing == unnamed && !it.unwanted && !d.in.isCovered(it.Key()) && d.hasRowsOf(it) {
			d.hold(it, "its partition has the rows of %s, which the metastore no longer gives it, and this file may repeat them", it.Key())
		}
		return nil
	})
}
