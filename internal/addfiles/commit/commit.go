package commit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/cache"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/retry"
)

// Job is one table's commit.
type Job struct {
	Catalog *catalog.Catalog
	Plan    *plan.Plan
	// Base is the table that Plan was made against, or nil if it was missing.
	Base *catalog.Table
	// Replan plans the same files against the table as it is now. It fails if the reviewed plan no longer holds.
	Replan func(context.Context, *catalog.Table) (*plan.Plan, error)
	// NewStatsReader returns a reader for one goroutine.
	NewStatsReader func() plan.StatsReader
	// Listings is told the content of each new manifest, which spares the next plan reading it.
	Listings cache.Dir
	// Written is called as entries reach manifests.
	Written func(files int)
}

// ErrUnknown marks a commit that may have landed, or may yet.
var ErrUnknown = errors.New("the outcome of the commit is unknown")

const (
	// Errors other than conflicts rarely pass by themselves.
	doubtsAllowed = 5
	// lastLook bounds the calls that are made after an interrupt, to learn the truth and to tidy up.
	lastLook = 2 * time.Second
)

type run struct {
	Job
	// draft is written and not yet known to be in use. It serves again if the plan stays the same.
	draft *draft
	// doubtful are the attempts that may have landed. Their files are never removed.
	// An attempt without a snapshot is nil here.
	doubtful []*draft
	// conflicted is the last attempt, from its conflict until a reload has been looked at. A gateway
	// that sends a request twice gets a conflict with the very commit that it delivered.
	conflicted   *draft
	createdEmpty bool
}

// Run commits, and returns the id of the table's last snapshot of ours, or 0 if it has none.
func Run(ctx context.Context, job Job) (snapshotID int64, err error) {
	r := &run{Job: job}
	snapshotID, err = r.loop(ctx)
	if err == nil {
		return snapshotID, nil
	}
	detached, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLook)
	defer cancel()
	defer r.discard(detached)
	if len(r.doubtful) == 0 && r.conflicted == nil {
		return 0, err
	}
	current, loadErr := r.Catalog.Load(detached, r.Plan.Table)
	if loadErr != nil {
		if r.conflicted != nil {
			r.doubt()
		}
	} else if id := r.landed(current); id != 0 {
		return id, nil
	} else if len(r.doubtful) == 0 || r.Catalog.Traits().SettlesAtOnce {
		return 0, err
	}
	return 0, fmt.Errorf("%w: %w", ErrUnknown, err)
}

// doubt gives up the draft, and keeps its files for good.
func (r *run) doubt() { r.doubtful, r.draft, r.conflicted = append(r.doubtful, r.draft), nil, nil }

func (r *run) loop(ctx context.Context) (int64, error) {
	var (
		waits   = retry.New(retryPolicy(r.Plan.Shape.Properties))
		failure *catalog.WriteError
	)
	for {
		current, err := r.Catalog.Load(ctx, r.Plan.Table)
		if err != nil {
			return 0, errors.Join(asError(failure), fmt.Errorf("loading the table: %w", err))
		}
		if id := r.landed(current); id != 0 {
			r.discard(ctx)
			return id, nil
		}
		moved := !current.SameAs(r.Base)
		if moved {
			if err := r.replan(ctx, current); err != nil {
				return 0, err
			}
			if !r.Plan.HasWork() {
				r.discard(ctx)
				return r.Plan.SnapshotID, nil
			}
		}
		if failure != nil && !r.worthAnotherTry(failure, moved, waits) {
			return 0, failure
		}

		id, err := r.attempt(ctx, current)
		if failure = nil; errors.Is(err, errCreatedEmpty) {
			continue
		}
		if !errors.As(err, &failure) {
			return id, err
		}
		if failure.OutcomeUnknown {
			r.doubt()
		} else if failure.Stale && r.Catalog.Traits().MayConflictWithItself {
			r.conflicted = r.draft
		}
		if failure.Stale || failure.OutcomeUnknown && !failure.Throttled {
			if err := waits.Sleep(ctx); err != nil {
				return 0, errors.Join(err, failure)
			}
		}
	}
}

func asError(failure *catalog.WriteError) error {
	if failure == nil {
		return nil
	}
	return failure
}

// worthAnotherTry is asked after a reload has shown that the failed attempt did
// not land. Should it land late, the next one fails on the same requirements.
func (r *run) worthAnotherTry(failure *catalog.WriteError, moved bool, waits *retry.Backoff) bool {
	mayPass := failure.Stale || moved || failure.OutcomeUnknown && len(r.doubtful) < doubtsAllowed
	return mayPass && !failure.Throttled && waits.Retry()
}

// landed returns the snapshot id of a failed attempt that is in the table after all, or 0.
func (r *run) landed(current *catalog.Table) int64 {
	if r.conflicted != nil && !r.conflicted.ruledOutBy(current) {
		r.doubt()
	}
	r.conflicted = nil
	for _, d := range r.doubtful {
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
	line := plan.Ancestors(current.Metadata())
	return line[0].SnapshotID == d.parent || slices.ContainsFunc(line, func(s *table.Snapshot) bool {
		// Expiry may clear a parent, but leaves the sequence number.
		return s.SnapshotID != d.snapshotID && orZero(s.ParentSnapshotID) == d.parent && (d.parent != 0 || s.SequenceNumber <= 1)
	})
}

func (r *run) replan(ctx context.Context, current *catalog.Table) error {
	next, err := r.Replan(ctx, current)
	if err != nil {
		return err
	}
	r.Plan, r.Base = next, current
	return nil
}

// discard removes the files of a draft that certainly is in no table.
func (r *run) discard(ctx context.Context) {
	if r.draft != nil {
		r.draft.remove(ctx, r.draft.own)
		r.draft.remove(ctx, r.draft.perAttempt)
		r.draft = nil
	}
}
