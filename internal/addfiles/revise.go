package addfiles

import (
	"context"
	"maps"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// Refresh is what is left of the scan that came before a plan. All but Tables is zero if there was none.
type Refresh struct {
	// Preview has no Review if the scan failed.
	Preview
	// Began is zero if it found nothing new. It stands in for a missing as_of.
	Began source.Cutoff
	// Spec is what was scanned, and SameSpec is set if the plan's differs from it at most in as_of.
	Spec     config.Spec
	SameSpec bool
	// Tables are those that the state remembers.
	Tables []string
}

// Revise returns what a plan shows after a refresh. Terraform asks twice, the second time at apply, and both
// answers must agree. So it uses the refresh's review where it can, and else sees the lake as the refresh saw it.
func (e *Engine) Revise(ctx context.Context, job Job, refresh Refresh) (Preview, error) {
	if !refresh.SameSpec || refresh.Review == nil {
		return e.rescan(ctx, job, refresh, nil)
	}
	// A refresh cannot see as_of, so it may have taken in files that have to wait.
	late, wholeLake := refresh.Review.NewerThan(job.AsOf)
	if wholeLake {
		return e.rescan(ctx, job, refresh, nil)
	}
	if len(late) == 0 {
		return refresh.Preview, nil
	}
	again, err := e.rescan(ctx, job, refresh, late)
	if err != nil {
		return Preview{}, err
	}
	revised := Preview{Review: refresh.Review.With(again.Review), Errors: maps.Clone(refresh.Errors), Details: maps.Clone(refresh.Details)}
	for name := range late {
		if revised.Errors != nil {
			revised.Errors[name] = again.Errors[name]
		}
		if revised.Details != nil {
			revised.Details[name] = again.Details[name]
		}
	}
	return revised, nil
}

func (e *Engine) rescan(ctx context.Context, job Job, refresh Refresh, only map[string]string) (Preview, error) {
	cutoff := job.AsOf
	if cutoff.IsZero() {
		cutoff = refresh.Began
	}
	s, err := e.scan(ctx, job, source.Selection{AsOf: cutoff, Only: only, Remembered: refresh.Tables}, diff.Admission{Admits: refresh.admits(job)})
	if err != nil {
		return Preview{}, err
	}
	s.Close()
	return s.Preview, nil
}

// admits keeps out a file that the refresh would have listed for that table, but did not: it
// came later, however old it looks. Other files, and those of another list, have only the cut-off to go by.
func (r Refresh) admits(job Job) func(string, *source.File) bool {
	if r.Review == nil || r.Spec.Router == nil || r.Spec.Files != nil || job.Files != nil || r.Spec.FilesFrom != job.FilesFrom {
		return nil
	}
	return func(table string, f *source.File) bool {
		return r.Review.Saw(table, f) || !r.Spec.Shard.Has(table) || r.Spec.Router.Route(f.Path).Table != table || r.Spec.Router.Removes(f.Path)
	}
}

// ErrorsOf finds again the error rows that a review only counts. It must be asked before the review is
// applied: against the tables that the commits leave, a file may have another error, or none.
func (e *Engine) ErrorsOf(ctx context.Context, job Job, reviewed *review.Review) (report.Errors, error) {
	var troubled []string
	for name, t := range reviewed.Tables {
		if len(t.Errors) > 0 {
			troubled = append(troubled, name)
		}
	}
	if len(troubled) == 0 && len(reviewed.Unrouted) == 0 {
		return report.Errors{}, nil
	}
	job.ReportFile = "" // Its details are not needed.
	s, err := e.scan(ctx, job, source.Selection{AsOf: job.AsOf, Remembered: troubled, Pinned: reviewed.Versions()}, diff.Admission{Admits: reviewed.Saw})
	if err != nil {
		return nil, err
	}
	s.Close()
	return s.Errors, nil
}
