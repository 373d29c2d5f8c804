package commit

import (
	"context"
	"errors"
	"fmt"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/cache"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/retry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// ErrUnknown marks a commit that may have landed, or may yet.
var ErrUnknown = errors.New("the outcome of the commit is unknown")

const (
	// Errors other than conflicts rarely pass by themselves.
	unknownOutcomesAllowed = 5
	// lastLook bounds the calls that are made after an interrupt, to learn the truth and to tidy up.
	lastLook = 2 * time.Second
)

// Options are what the commits of all tables share.
type Options struct {
	Catalog *catalog.Catalog
	// Lake has the files that are to be copied, and the deletion vectors.
	Lake     store.Opener
	Redactor finding.Redactor
	Copying  CopyBudget
	// Listings is told the content of each new manifest, which spares the next plan reading it.
	Listings cache.Dir
	// Space is where removals and paths are sorted.
	Space *spill.Space
	// Written is told the number of entries in each new manifest, and Copied, if set, of each file that has its copies.
	Written, Copied func(files int)
}

// Committer is all attempts at one table's commit. It is for one goroutine.
type Committer struct {
	Options
	plan  *plan.Plan
	waits *retry.Backoff
	// failure is that of the last attempt. moved is set while the caller plans against a table that has just been loaded.
	failure *catalog.WriteError
	moved   bool

	// draft is written and not yet known to be in use. It is used again if the plan stays the same.
	draft *draft
	// uncertain are the attempts that may have landed. Their files are never removed.
	// An attempt without a snapshot is nil here.
	uncertain []*draft
	// conflicted is the last attempt, from its conflict until a reload has been looked at. A gateway
	// that sends a request twice gets a conflict with the very commit that it delivered.
	conflicted *draft
	// shaped is set once the table's columns are committed ahead of its files.
	shaped bool
}

// New starts the commit of one table.
func New(options Options) *Committer { return &Committer{Options: options} }

// Result is a commit that is over, or one that needs a new plan.
type Result struct {
	// SnapshotID is that of the table's last snapshot of ours, or 0 if it has none.
	SnapshotID int64
	// Moved is set if the table is no longer the one that the plan was made for. Current is what it is now, or nil if it is missing.
	Moved   bool
	Current *catalog.Table
	// Shaped is set if it has moved by our own first commit, which created it or gave it new columns.
	Shaped bool
}

// Commit carries out a plan that was made against base, which is nil for a missing table. After a Result
// that is Moved, the caller calls it again with a plan for Current. After any error the caller calls Abandon.
func (c *Committer) Commit(ctx context.Context, p *plan.Plan, base *catalog.Table) (Result, error) {
	c.plan = p
	if !p.Commits() {
		c.discard(ctx)
		return Result{SnapshotID: p.SnapshotID}, nil
	}
	if c.waits == nil {
		c.waits = retry.New(retryPolicy(p.Shape.Properties))
	}
	for {
		if !c.moved {
			current, err := c.Catalog.Load(ctx, p.Table)
			if err != nil {
				return Result{}, errors.Join(c.lastFailure(), fmt.Errorf("loading the table: %w", err))
			}
			if d := c.landed(current); d != nil {
				c.discard(ctx)
				base.RemoveOldMetadata(ctx, current.Metadata())
				return Result{SnapshotID: d.snapshotID}, d.assumed.checkIDs(current.Metadata())
			}
			c.moved = !current.SameAs(base)
			if c.moved {
				return Result{Moved: true, Current: current, Shaped: c.shaped}, nil
			}
			base = current
		}
		if c.failure != nil && !c.worthAnotherTry() {
			return Result{}, c.failure
		}
		c.failure, c.moved = nil, false

		id, err := c.attempt(ctx, base)
		switch {
		case errors.Is(err, errShapedFirst):
		case !errors.As(err, &c.failure):
			return Result{SnapshotID: id}, err
		default:
			if err := c.pause(ctx); err != nil {
				return Result{}, errors.Join(err, c.failure)
			}
		}
	}
}

func (c *Committer) lastFailure() error {
	if c.failure == nil {
		return nil
	}
	return c.failure
}

// pause takes note of a failed attempt, and waits if another may follow.
func (c *Committer) pause(ctx context.Context) error {
	failure := c.failure
	if failure.OutcomeUnknown {
		c.keepDraft()
	} else if failure.Unconfirmed || failure.Stale && c.Catalog.Traits().MayConflictWithItself {
		c.conflicted = c.draft
	}
	if failure.Stale || failure.OutcomeUnknown && !failure.Throttled {
		return c.waits.Sleep(ctx)
	}
	return nil
}

// worthAnotherTry is asked after a reload has shown that the failed attempt did
// not land. Should it land late, the next one fails on the same requirements.
func (c *Committer) worthAnotherTry() bool {
	mayPass := c.failure.Stale || c.moved || c.failure.OutcomeUnknown && len(c.uncertain) < unknownOutcomesAllowed
	return mayPass && !c.failure.Throttled && c.waits.Retry()
}
