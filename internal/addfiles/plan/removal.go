package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Removal is one live entry of a data file, to be taken out of the table.
type Removal struct {
	// File has the path as the table has stored it.
	history.File
	// Unmarked is set if the entry is to be left out without a DELETED entry in its place. That is for a path which
	// the same commit adds again, in a table whose expiry may delete files: Java's would delete the live one.
	Unmarked bool
}

// Transcode implements spill.Record.
func (r *Removal) Transcode(c *spill.Coder) {
	r.File.Transcode(c)
	c.Bool(&r.Unmarked)
}

// settleChanges takes the changes that do not wait, and refuses a table that they would shrink too far.
func (p *planner) settleChanges() (err error) {
	plan, all := p.plan, p.Follow.Changes
	if all.Len() == 0 || len(p.refusals) > 0 {
		return nil
	}
	var (
		compactionRows, ownRetiredRows int64
		last                           string
	)
	plan.Waiting = slices.Sorted(maps.Keys(p.waiting.Partitions))
	plan.Done, err = spill.Write(p.space, func(add func(follow.Change) error) error {
		return spill.Join(all, plan.Additions, func(c *follow.Change, added []Addition) error {
			if why := p.waiting.Of(c.Group); why != nil {
				p.noteWait(c, why)
				return nil
			}
			switch {
			case c.IsDeleteFile:
				plan.RemovesDeleteFiles = plan.RemovesDeleteFiles || c.Leaves
			case !c.Leaves && !c.IsOthers && c.Fate == history.Compacted && c.Held:
				ownRetiredRows += c.Rows
			case c.Leaves && c.IsCompaction:
				compactionRows += c.Rows
				plan.Changes.Compacted++
			case c.Leaves && c.IsOthers:
				plan.Changes.OthersRows += c.Rows
			}
			// Of several entries for one file, the first is replaced and the others are removed.
			if c.Key() == last {
				added = nil
			}
			if c.Leaves {
				last = c.Key()
			}
			plan.Changes.count(c, added)
			return add(*c)
		})
	})
	if err != nil {
		return err
	}
	if p.Options.Mode == follow.Overwrite {
		plan.Changes.OthersRows += max(compactionRows-ownRetiredRows-p.Follow.PastRows, 0)
	}
	plan.Removals, err = p.removals()
	return cmp.Or(err, p.checkShrinking())
}

func (changes *Changes) count(c *follow.Change, added []Addition) {
	switch {
	case !c.Leaves:
	case c.IsDeleteFile:
		changes.DeleteFiles++
	case len(added) == 0:
		changes.Removed.add(c.Rows)
		changes.RemovedBytes += c.Size
	default:
		changes.Replaced.add(c.Rows)
		changes.RemovedBytes += c.Size
		changes.Replacing.add(added[0].Rows())
	}
}

func (p *planner) noteWait(c *follow.Change, why *finding.Finding) {
	if p.waits == 0 {
		p.firstWait = fmt.Sprintf("(first: %s): %s", c.Key(), why.Cause)
	}
	p.waits++
}

// removals are in the order of their stored paths.
func (p *planner) removals() (spill.Run[Removal], error) {
	collects := follow.CollectsGarbage(p.Metadata.Properties())
	return spill.Sort(p.space, func(add func(Removal) error) error {
		return spill.Join(p.plan.Done, p.plan.Additions, func(c *follow.Change, added []Addition) error {
			if !c.Leaves || c.IsDeleteFile {
				return nil
			}
			// A remnant comes back with the other parts of its original.
			for _, stored := range c.Stored() {
				if err := add(Removal{File: stored, Unmarked: collects && (len(added) > 0 || c.IsRemnant)}); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (p *planner) checkShrinking() error {
	before, lost := p.Follow.TableRows, p.plan.Changes.Removed.Rows+p.plan.Changes.Replaced.Rows
	err := p.plan.Additions.Each(func(a *Addition) error {
		lost -= a.Rows()
		return nil
	})
	if limit := p.Options.MaxShrinkPercent; lost*100 > int64(limit)*before {
		advice := finding.Advice{
			Topic: "The table would lose more rows than max_shrink_percent allows",
			Cure:  finding.Set("max_shrink_percent", (lost*100+before-1)/before), If: "the source has really shrunk that much",
		}
		p.refuseFor(advice, "it would lose %d of its %s, and max_shrink_percent is %d. If %s, set %s, for this table alone in overrides",
			lost, finding.Plural(int(before), "row"), limit, advice.If, advice.Cure)
	}
	return err
}

var stillNamed = finding.New(finding.FileNotFound, "the list of files names it, but storage does not have it, so it is taken out of the table")

// forgiveRemoved drops the error rows of missing files that leave the table.
func (p *planner) forgiveRemoved() (err error) {
	if p.plan.Done.Len() == 0 {
		return nil
	}
	rows := p.rejected
	p.rejected, err = spill.Write(p.scratch, func(add func(finding.Row) error) error {
		return spill.Join(rows, p.plan.Done, func(row *finding.Row, done []follow.Change) error {
			switch {
			case len(done) == 0 || row.Code != finding.FileMissing:
				return add(*row)
			case done[0].IsNamed:
				return add(finding.Row{File: row.File, Table: row.Table, Finding: stillNamed})
			}
			p.counts.Failed--
			p.counts.Files--
			return nil
		})
	})
	return err
}

// describeRemovals makes the digest stand for them too.
func (p *planner) describeRemovals(digest uint64) (uint64, error) {
	err := p.plan.Done.Each(func(c *follow.Change) error {
		if c.Leaves {
			digest = xxh3.HashStringSeed(c.Path, ^digest)
		}
		return nil
	})
	return digest, err
}
