package addfiles

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/commit"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// Outcomes has one entry for each table that had work.
type Outcomes map[string]review.Outcome

// Apply commits what a review showed, in a process that may never have seen the
// lake. Files that came since are left alone. A table whose reviewed files have
// vanished or changed, or whose plan no longer holds, fails alone.
func (e *Engine) Apply(ctx context.Context, job Job, reviewed *review.Review) Outcomes {
	if len(reviewed.Work()) == 0 {
		return Outcomes{}
	}
	r, err := e.open(ctx, job.after(reviewed), e.ground.Pool.NewSpace(), time.Now())
	if err != nil {
		return failAll(reviewed, err)
	}
	defer r.close()
	s, err := r.scan(ctx, source.Selection{Only: reviewed.Work(), Pinned: reviewed.Versions()}, reviewed.Admission(source.Cutoff{}))
	if err != nil {
		return failAll(reviewed, err)
	}
	defer s.Close()
	return r.apply(ctx, s.tables, reviewed)
}

// ApplyScan commits a scan of this job that the engine has just made, without reading the lake again.
func (e *Engine) ApplyScan(ctx context.Context, job Job, s *Scan) Outcomes {
	if len(s.Review.Work()) == 0 {
		return Outcomes{}
	}
	r, err := e.open(ctx, job.after(s.Review), s.space, s.began)
	if err != nil {
		return failAll(s.Review, err)
	}
	defer r.close()
	return r.apply(ctx, s.tables, s.Review)
}

// after is the job as a review has identified it. One without state stays new: of two first applies at once,
// the later must recognise the files of the earlier as its own.
func (j Job) after(reviewed *review.Review) Job {
	j.Identity.Predecessors = slices.Concat(j.Identity.Predecessors, reviewed.Predecessors)
	return j
}

func failAll(reviewed *review.Review, err error) Outcomes {
	outcomes := Outcomes{}
	for name := range reviewed.Work() {
		why := finding.New(finding.CommitFailed, "%v", err)
		outcomes[name] = review.Outcome{Failure: why, Sync: reviewed.Tables[name].Failed(why)}
	}
	return outcomes
}

// apply is the gate: every table has its verdict before the first commit.
func (r *run) apply(ctx context.Context, tables []table, reviewed *review.Review) Outcomes {
	outcomes, files, copies := Outcomes{}, 0, 0
	var ready []table
	for _, t := range tables {
		shown := reviewed.Tables[t.listed.Name]
		if shown == nil || shown.Promise == nil {
			continue
		}
		err := t.checkAgainst(shown)
		if err == nil && t.plan.HasWork() {
			t.admission = reviewed.Admission(t.admission.AsOf)
			ready = append(ready, t)
			files, copies = files+t.plan.Additions.Len(), copies+int(t.plan.Copied.Files)
		}
		outcomes[t.listed.Name] = r.outcome(t, shown, t.plan.SnapshotID, err)
	}
	if len(ready) == 0 {
		return outcomes
	}

	openErr := r.catalog.EnableWrites(ctx)
	committing := report.StartMeter(r.Progress, "committing", files)
	defer committing.Stop()
	options := commit.Options{Catalog: r.catalog, Lake: r.lake.Stores, Redactor: r.redactor, Copying: r.copying, Listings: r.cache, Space: r.space, Written: committing.Add}
	if copies > 0 {
		copying := report.StartMeter(r.Progress, "copying", copies)
		defer copying.Stop()
		options.Copied = copying.Add
	}
	var (
		mu   sync.Mutex
		pool errgroup.Group
	)
	pool.SetLimit(tablesAtOnce)
	for _, t := range ready {
		pool.Go(func() error {
			var snapshotID int64
			shown, err := reviewed.Tables[t.listed.Name], errors.Join(context.Cause(ctx), openErr)
			if err == nil {
				t, snapshotID, err = r.commit(ctx, t, shown, commit.New(options))
			}
			outcome := r.outcome(t, shown, snapshotID, err)
			if err == nil {
				outcome.Warnings = r.expire(ctx, t, shown)
			}
			mu.Lock()
			defer mu.Unlock()
			outcomes[t.listed.Name] = outcome
			return nil
		})
	}
	_ = pool.Wait() // No task fails.
	return outcomes
}

func (t table) checkAgainst(shown *review.Table) error {
	if t.refusal != nil {
		return errors.New(t.plan.Reason)
	}
	return shown.Check(t.plan, t.decision.Diff)
}

// commit goes back to the history each time that the table has moved, and on for as long as the new plan passes the gate.
func (r *run) commit(ctx context.Context, t table, shown *review.Table, committer *commit.Committer) (last table, snapshotID int64, err error) {
	panicked := finding.Guarded(func() error {
		var result commit.Result
		result, err = committer.Commit(ctx, t.plan, t.base)
		for err == nil && result.Moved {
			t, err = r.replan(ctx, t, result, shown)
			if err == nil {
				result, err = committer.Commit(ctx, t.plan, t.base)
			}
		}
		snapshotID = result.SnapshotID
		if err != nil {
			snapshotID, err = committer.Abandon(ctx, err)
		}
		return nil
	})()
	if panicked != nil {
		err = fmt.Errorf("%w: %w", commit.ErrUnknown, panicked)
	}
	return t, snapshotID, err
}

// replan takes only the reviewed files: one that was an error stays out, even if it would fit the table now.
func (r *run) replan(ctx context.Context, t table, moved commit.Result, shown *review.Table) (table, error) {
	if t.base == nil && moved.Current != nil && t.hasTwin && !moved.Shaped {
		return t, errors.New("it appeared while a table whose name differs only in case was being created, and may be that very table")
	}
	next := t
	next.base = moved.Current
	next, err := r.compare(ctx, next)
	if err == nil {
		next, err = r.decide(ctx, next, nil, uncounted)
	}
	if err != nil {
		return t, err
	}
	return next, next.checkAgainst(shown)
}

func (r *run) outcome(t table, shown *review.Table, snapshotID int64, err error) review.Outcome {
	if err == nil {
		// The apply's own plan lacks the files that the review left out.
		after := t.plan.After
		after.OutOfSync = cmp.Or(shown.After.OutOfSync, after.OutOfSync)
		return review.Outcome{SnapshotID: snapshotID, Sync: after}
	}
	code, text := finding.CommitFailed, r.redactor.Line(err)
	if errors.Is(err, commit.ErrUnknown) {
		code = finding.CommitUnknown
	}
	if errors.Is(err, context.Canceled) {
		text = "the apply was interrupted"
	}
	return shown.Fail(r.space.Child(), t.listed.Name, t.decision.Diff, finding.New(code, "%s", text))
}

// Errors are the rows of the reviewed files that failures kept out.
func (o Outcomes) Errors() report.Errors {
	rows := report.Errors{}
	for name, outcome := range o {
		rows[name] = append(rows[name], outcome.Errors)
	}
	return rows
}
