package addfiles

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// decideOrRefuse turns a failure to plan, a panic included, into a refusal.
func (r *run) decideOrRefuse(ctx context.Context, t table, overrule *finding.Finding, done func(files int)) table {
	var decided table
	err := finding.Guarded(func() (err error) {
		decided, err = r.decide(ctx, t, overrule, done)
		return err
	})()
	if err != nil && ctx.Err() == nil {
		return r.refuse(t, r.planningFailed(err))
	}
	return decided
}

// uncounted is for work on files that progress has counted before.
func uncounted(int) {}

func (r *run) planningFailed(err error) *finding.Finding {
	return finding.New(finding.TableRefused, "planning it failed: %s", r.redactor.Text(err)).About("Planning failed")
}

// refuseUnloaded takes all files of a table that could not be read for new, so that each gets an error row.
func (r *run) refuseUnloaded(t table, err error) table {
	why := finding.New(finding.TableRefused, "the catalog failed for it: %s", strings.TrimSpace(finding.Sentence(r.redactor.Text(err))+" "+r.catalog.Hint(err))).
		About("The catalog failed to load the table")
	var overflow *spill.Error
	if errors.As(err, &overflow) {
		why = r.planningFailed(overflow)
	}
	t.loadErr = err
	// Should this fail too, the table is refused without rows.
	t.diff, _ = diff.Compare(t.space.Child(), diff.Input{Source: t.listed, Admission: t.admission})
	return r.refuse(t, cmp.Or(t.refusal, why))
}

// refuse cannot fail: if not even the error rows can be kept, it goes without them.
func (r *run) refuse(t table, why *finding.Finding) table {
	t.refusal = why
	var refused table
	err := finding.Guarded(func() (err error) {
		refused, err = r.decide(context.Background(), t, nil, uncounted)
		return err
	})()
	if err != nil {
		t.diff, t.loadErr = diff.Diff{}, cmp.Or(t.loadErr, err)
		refused, _ = r.decide(context.Background(), t, nil, uncounted)
	}
	return refused
}
