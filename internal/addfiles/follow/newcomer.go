package follow

import (
	"fmt"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
)

// isNewcomer reports whether this source may be one that the table knows under another tag, after it has lost its state
// and changed its arguments. One that has files from before tables kept a record is not.
func (s *survey) isNewcomer() bool { return !s.owner.isKnown && !s.hasClaimed || s.owner.Doubted }

// suspect keeps the first sign that this source's new files repeat rows that were given under a tag.
func (d *decider) suspect(tag history.Tag, format string, args ...any) {
	// A list may have any file twice. It takes a pattern to say that the others have moved along with it.
	if isOwn := tag == d.owner.Tag; d.signs[tag] == "" && (isOwn && !d.in.Scope.Named || !isOwn && d.isNewcomer()) {
		d.signs[tag] = fmt.Sprintf(format, args...)
	}
}

// holdPredecessors holds the partitions with rows of a source whose place this one may have taken.
// Another source counts as a second one if storage has its files, and this one has no copy of any.
func (d *decider) holdPredecessors() error {
	if d.in.Mode == Overwrite || d.in.AcceptPossibleReplacement || !d.isNewcomer() && len(d.signs) == 0 {
		return nil
	}
	isApart := map[history.Tag]bool{}
	err := d.items.Each(func(it *item) error {
		if it.tag == 0 || it.own || !d.hasRowsOf(it) {
			return nil
		}
		soFar, seen := isApart[it.tag]
		isApart[it.tag] = (soFar || !seen) && !it.listed && it.standing != gone
		// A missing file that is live holds its partition anyway, or leaves, and the pattern accounts for one that it covers.
		if !it.live && it.standing == gone && !d.in.isRouted(it.Key()) {
			d.suspect(it.tag, "the compacted file %s is gone from storage", it.Key())
		}
		return nil
	})
	if err != nil {
		return err
	}
	d.spreadSigns()
	for _, other := range d.record.Sources {
		if other.Tag != d.owner.Tag {
			d.weighOther(other, isApart[other.Tag])
		}
	}
	return d.items.Each(func(it *item) error {
		if tag := d.giverOf(it); d.signs[tag] != "" && d.mayHaveCopies(it) && d.hasRowsOf(it) {
			d.holdFor(tag, d.partitionOf(it))
		}
		return nil
	})
}

// spreadSigns is for a resource that has lost its state more than once, and so has several tags under one pattern.
func (d *decider) spreadSigns() {
	for _, suspected := range d.record.Sources {
		for _, other := range d.record.Sources {
			if sign := d.signs[suspected.Tag]; sign != "" && other.Tag != d.owner.Tag && other.Pattern == suspected.Pattern {
				d.suspect(other.Tag, "%s", sign)
			}
		}
	}
}

// weighOther is for what storage cannot be asked about: the files of another source that no entry names, or that we could not see.
// isApart is set if entries name some of its files, and storage has them all outside this source.
func (d *decider) weighOther(other history.Source, isApart bool) {
	hasPast := !d.pastOf(other).IsEmpty()
	switch {
	case !d.in.Source.Complete:
		d.suspect(other.Tag, "part of the table's folder could not be examined")
	case other.Tag == d.owner.Twin && other.Pattern != d.in.Scope.Pattern:
		d.suspect(other.Tag, "this resource had files in common with it before its own files moved")
	// Under the same pattern, a file that is only excluded here says nothing of the others.
	case hasPast && (!isApart || other.Pattern == d.in.Scope.Pattern && !d.in.Scope.Named):
		d.suspect(other.Tag, "the files that it gave were compacted in commits that have expired")
	}
	if !hasPast || d.signs[other.Tag] == "" {
		return
	}
	for partition, c := range d.census.byPartition {
		if c.engineFiles > 0 {
			d.holdFor(other.Tag, partition)
		}
	}
}

func (d *decider) holdFor(tag history.Tag, partition string) {
	if tag == d.owner.Tag {
		d.out.Holds.Add(partition, possibleReplacement("its partition has rows of files that the source no longer names, and %s", d.signs[tag]))
		return
	}
	d.isDoubted = true
	d.out.Holds.Add(partition, possibleReplacement("its partition has rows from another source, and %s. That source may be this resource, from before its state was lost. "+
		`If it is, set mode = "overwrite", or apply once with the earlier path_pattern, files and exclude`, d.signs[tag]))
}
