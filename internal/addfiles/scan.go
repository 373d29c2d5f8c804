package addfiles

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Preview is what a dry run has to show.
type Preview struct {
	Review *review.Review
	// Errors has every error row. It is nil where a saved review had to do, which only counts them.
	Errors report.Errors
	// Details are for report_file, and nil if there is none, or if a saved review had to do.
	Details map[string]report.Detail
}

// Scan is a dry run that can be applied as it is. It holds memory until it is closed, and no connection.
type Scan struct {
	Preview
	// Plans are in the order of their tables' names.
	Plans []*plan.Plan

	tables []table
	space  *spill.Space
	began  time.Time
}

// Close releases the scan. Its Preview stays valid.
func (s *Scan) Close() { s.space.Release() }

// Plan is the dry run. Remembered tables are checked for lost files even if no path goes to them any more.
// An error means that the source or the catalog cannot be used at all; its text is safe to show.
func (e *Engine) Plan(ctx context.Context, job Job, remembered ...string) (*Scan, error) {
	return e.scan(ctx, job, source.Selection{AsOf: job.AsOf, Remembered: remembered}, diff.Admission{})
}

func (e *Engine) scan(ctx context.Context, job Job, selection source.Selection, admission diff.Admission) (*Scan, error) {
	r, err := e.open(ctx, job, e.ground.Pool.NewSpace(), time.Now())
	if err != nil {
		return nil, err
	}
	defer r.close()
	return r.scan(ctx, selection, admission)
}

func (r *run) scan(ctx context.Context, selection source.Selection, admission diff.Admission) (s *Scan, err error) {
	r.space.StopWhen(ctx.Err)
	defer r.space.StopWhen(nil)
	admission.AsOf = selection.AsOf
	tables, leftovers, err := r.planAll(ctx, selection, admission)
	if err == nil && len(tables) > 0 && !slices.ContainsFunc(tables, reachedCatalog) {
		err = unusable(r.catalog.Address, r.redactor, tables[0].loadErr)
	}
	if err == nil && ctx.Err() == nil {
		r.recognise(ctx, tables)
		s, err = r.sumUp(ctx, tables, leftovers, selection)
	}
	if ctx.Err() != nil {
		err = fmt.Errorf("the plan was cut short: %w", context.Cause(ctx))
	}
	if err != nil {
		r.space.Release()
		return nil, err
	}
	return s, nil
}

func reachedCatalog(t table) bool { return t.base != nil || !catalog.Unreachable(t.loadErr) }

// sumUp does what takes all tables: it refuses twins and overlaps, and makes the review.
func (r *run) sumUp(ctx context.Context, tables []table, leftovers source.Leftovers, selection source.Selection) (*Scan, error) {
	traits := r.catalog.Traits()
	parts := review.Scan{
		Tables: map[string]*review.Table{}, Leftovers: leftovers, Roots: []string{r.Router.Prefix(), r.WorkDir + "/"}, AsOf: selection.AsOf, Late: map[string]int{},
		ForbidsOutsideFiles: traits.ForbidsOutsideFiles, UnsafeCommits: traits.UnsafeCommits, Normalize: r.Router.NormalizedName,
	}
	for _, t := range tables {
		if late := t.decision.Late.Len(); late > 0 {
			parts.Late[t.listed.Name] = late
		}
		parts.Skipped += t.decision.Skipped + t.own.Own.Len()
		if t.listed.Origin != nil {
			parts.Skipped += t.listed.Origin.Skipped
		}
		if t.decision.Predecessor != "" {
			parts.Predecessors = append(parts.Predecessors, t.decision.Predecessor)
		}
		if r.isEmpty(t) {
			for _, w := range t.decision.Warnings {
				parts.Warnings = append(parts.Warnings, finding.Warn(w.Code, "%s: %s.", t.listed.Name, w.Text))
			}
		}
	}
	if selection.Only == nil {
		tables = slices.DeleteFunc(tables, r.isEmpty)
		parts.Overridden, parts.EmptyOverrides = r.ownOverrides()
	} else {
		leftovers.Elsewhere = nil // The plan of the whole shard has weighed them.
	}
	twins := plan.Twins(plansOf(tables), traits.FoldsCase)
	overlaps := r.overlaps(ctx, tables, leftovers.Elsewhere)
	rows := report.Errors{"": {leftovers.Unrouted}}
	for i, t := range tables {
		name := t.listed.Name
		why, hasTwin := twins[name]
		t.hasTwin = hasTwin
		if why = cmp.Or(why, overlaps[name]); why != nil {
			t = r.decideOrRefuse(ctx, t, why, uncounted)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if r.catalog.VendsCredentials() && t.addsFromOutside() {
			t.review.Warnings = t.review.Warnings.With(review.Unreachable)
		}
		if len(leftovers.Misnamed) > 0 {
			t.review.Brief.Normalized = r.normalizedName(t)
		}
		t.review.IsEmpty = r.isEmpty(t)
		tables[i], parts.Tables[name] = t, t.review
		rows[name] = append(rows[name], t.plan.Errors)
		parts.Skipped += t.plan.Evidence.Counts.Skipped
	}
	if err := r.noteFiles(tables); err != nil {
		return nil, err
	}
	shown, err := parts.Review()
	s := &Scan{Preview: Preview{Review: shown, Errors: rows}, Plans: plansOf(tables), tables: tables, space: r.space, began: r.began}
	if err == nil && r.ReportFile != "" {
		s.Details, err = report.DetailsOf(s.Plans, leftovers.Unrouted)
	}
	return s, err
}

// noteFiles completes each table's review, now that it is known how many files they have together.
func (r *run) noteFiles(tables []table) error {
	needs := map[string]int{}
	for _, t := range tables {
		needs[t.listed.Name] = review.Need(t.plan, t.decision.Diff)
	}
	shares := review.Share(r.exactFiles, needs)
	var pool errgroup.Group
	pool.SetLimit(runtime.GOMAXPROCS(0))
	for _, t := range tables {
		pool.Go(finding.Guarded(func() error { return t.review.NoteFiles(t.plan, t.decision.Diff, shares[t.listed.Name]) }))
	}
	return pool.Wait()
}

// normalizedName is "" if normalize_table_names would not change the table's.
func (r *run) normalizedName(t table) string {
	if route, err := t.listed.Route(); err == nil && route != "" && r.Router.NormalizedName(route) != t.listed.Name {
		return r.Router.NormalizedName(route)
	}
	return ""
}

// isEmpty reports whether a table has no file of the source, and cannot lose any either.
func (r *run) isEmpty(t table) bool {
	name := t.listed.Name
	if t.listed.Declared() != nil || t.listed.Origin != nil && t.listed.Refusal != nil {
		return false
	}
	mayLose := t.base != nil && (r.optionsFor(t.listed).Mode != follow.Append || r.Router.HasRemovals() && r.Router.MayName(name))
	return t.decision.Diff.Files.Len()+t.decision.Changes.Len() == 0 && t.loadErr == nil && !mayLose
}

func plansOf(tables []table) []*plan.Plan {
	plans := make([]*plan.Plan, len(tables))
	for i, t := range tables {
		plans[i] = t.plan
	}
	return plans
}

// lakesOf has the folder that holds each table's files.
func lakesOf(tables []table) map[string]string {
	lakes := map[string]string{}
	for _, t := range tables {
		lakes[t.listed.Name] = t.review.Folder
	}
	return lakes
}

// addsFromOutside reports whether a new file lies outside the table's location, or may.
func (t table) addsFromOutside() bool {
	outside, err := t.plan.Additions.Find(func(a *plan.Addition) bool {
		if a.Copy != nil {
			return false
		}
		if t.base == nil {
			return t.site.Location == "" || !location.Within(t.site.Location, a.Path)
		}
		return !t.base.Encloses(a.Path)
	})
	return outside != nil || err != nil
}
