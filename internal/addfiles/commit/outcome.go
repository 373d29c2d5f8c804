package commit

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
)

// Abandon ends a commit that cannot go on for some cause. If an attempt has landed after all, it returns that snapshot's
// id and no error. Otherwise it returns the cause, marked with ErrUnknown if an attempt may have landed or may yet.
func (c *Committer) Abandon(ctx context.Context, cause error) (snapshotID int64, err error) {
	detached, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLook)
	defer cancel()
	defer c.discard(detached)
	if len(c.uncertain) == 0 && c.conflicted == nil {
		return 0, cause
	}
	current, err := c.Catalog.Load(detached, c.plan.Table)
	if err != nil {
		if c.conflicted != nil {
			c.keepDraft()
		}
	} else if id := c.landed(current); id != 0 {
		return id, nil
	} else if len(c.uncertain) == 0 || c.Catalog.Traits().SettlesAtOnce {
		return 0, cause
	}
	return 0, fmt.Errorf("%w: %w", ErrUnknown, cause)
}

// keepDraft gives up a draft that may be in the table, and keeps its files for good.
func (c *Committer) keepDraft() {
	c.uncertain = append(c.uncertain, c.draft)
	c.draft, c.conflicted = nil, nil
}

// landed returns the snapshot id of a failed attempt that is in the table after all, or 0.
func (c *Committer) landed(current *catalog.Table) int64 {
	if c.conflicted != nil && !c.conflicted.ruledOutBy(current) {
		c.keepDraft()
	}
	c.conflicted = nil
	for _, d := range c.uncertain {
		if current != nil && d != nil && current.Metadata().SnapshotByID(d.snapshotID) != nil {
			return d.snapshotID
		}
	}
	return 0
}

// ruledOutBy reports whether the table's history shows that the last attempt never landed: its parent is
// still the newest snapshot, or another commit took its place. That it is absent is no proof, since it
// may have expired, with its manifests still in use.
func (d *draft) ruledOutBy(current *catalog.Table) bool {
	if current == nil || current.Metadata().CurrentSnapshot() == nil {
		return d.parent == 0
	}
	line := history.Ancestors(current.Metadata())
	return line[0].SnapshotID == d.parent || slices.ContainsFunc(line, func(s *table.Snapshot) bool {
		// Expiry may clear a parent, but leaves the sequence number.
		return s.SnapshotID != d.snapshotID && orZero(s.ParentSnapshotID) == d.parent && (d.parent != 0 || s.SequenceNumber <= 1)
	})
}

// discard removes the files of a draft that certainly is in no table.
func (c *Committer) discard(ctx context.Context) {
	if c.draft != nil {
		c.draft.remove(ctx, c.draft.own)
		c.draft.remove(ctx, c.draft.perAttempt)
		c.draft = nil
	}
}
