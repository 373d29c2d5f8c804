package follow

import (
	"cmp"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
)

// census sums up the items of one partition, or of a whole table.
type census struct {
	// engineFiles counts the live data files that engines wrote, and deleteFiles the live files of row deletes.
	engineFiles, deleteFiles int
	// compactionRows are the rows of those that may be compactions. hasExpired is set if the commit of one, or of an input, has expired.
	compactionRows int64
	hasExpired     bool
	// heldRows and unheldRows are those of this source's compacted files.
	heldRows, unheldRows int64
	// hasUnheld is set if engines' files may have rows of a file of this source that no snapshot holds any more.
	hasUnheld bool
	// impurity says why the compactions may hold other rows than those, or lack some.
	impurity string
	// unclaimed counts the files of a lake that no source is known to have given.
	unclaimed int
	// otherSpec is set if a file that bears on a rebuild was written for another spec than today's.
	otherSpec bool
}

func (c *census) count(it *item, partition string) {
	if !it.live && !it.isRetiredByEngine() {
		return
	}
	if it.isLakeFile() && !it.own && it.tag == 0 {
		c.unclaimed++
	}
	if it.live && it.isLakeFile() {
		return
	}
	c.otherSpec = c.otherSpec || partition == AnyPartition
	c.hasUnheld = c.hasUnheld || it.own && !it.Held && it.isInEngineFiles()
	c.hasExpired = c.hasExpired || it.origin == expired
	switch {
	case it.IsDeleteFile:
		c.impurity = cmp.Or(c.impurity, "an engine has deleted rows there")
		if it.live {
			c.deleteFiles++
		}
	case it.live:
		c.engineFiles++
		if it.mayBeCompaction() {
			c.compactionRows += it.Rows
		}
	case it.Fate != history.Compacted:
		if it.mayBeCompaction() {
			c.impurity = cmp.Or(c.impurity, "an engine has deleted or changed rows there")
		}
	case it.own && it.Held:
		c.heldRows += it.Rows
	case it.own:
		c.unheldRows += it.Rows
	case !it.mayBeCompaction():
		c.impurity = cmp.Or(c.impurity, "rows of another writer were compacted with it")
	}
}

// censuses has the census of each partition that has any such item.
type censuses struct {
	whole       census
	byPartition map[string]*census
}

func (s *survey) takeCensus() (*censuses, error) {
	all := &censuses{byPartition: map[string]*census{}}
	err := s.items.Each(func(it *item) error {
		partition := s.partitionOf(it)
		all.whole.count(it, partition)
		if it.live && it.isLakeFile() {
			return nil
		}
		if all.byPartition[partition] == nil {
			all.byPartition[partition] = &census{}
		}
		all.byPartition[partition].count(it, partition)
		return nil
	})
	return all, err
}

// of returns the census of all that may share rows with a partition.
func (all *censuses) of(partition string) *census {
	if all.whole.otherSpec || partition == AnyPartition {
		return &all.whole
	}
	return cmp.Or(all.byPartition[partition], &census{})
}

func (s *survey) partitionOf(it *item) string {
	if it.SpecID() != s.in.Metadata.DefaultPartitionSpec() || it.IsScattered() {
		return AnyPartition
	}
	return it.Partition
}
