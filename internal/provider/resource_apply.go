package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
)

const lostPlan = "The plan for this apply did not reach it, so nothing was committed. Plan again; if that does not help, this is a bug in the provider."

// plannedModel takes the arguments from the plan, since Terraform evaluates the configuration
// once more for this call, and timestamp() or uuid() would differ. No plan holds as_of.
func plannedModel(ctx context.Context, planned tfsdk.Plan, config tfsdk.Config, diags *diag.Diagnostics) (model registrationModel) {
	diags.Append(getModel(ctx, planned, &model, &model.Arguments)...)
	diags.Append(config.GetAttribute(ctx, path.Root("as_of"), &model.AsOf)...)
	return model
}

// Create commits the review that ModifyPlan had a moment ago, which Terraform has found equal to the reviewed plan.
func (r *registration) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	model := plannedModel(ctx, req.Plan, req.Config, diags)
	limit, more := model.Timeouts.Create(ctx, 0)
	diags.Append(more...)
	if diags.HasError() {
		return
	}
	bounded, cancel := r.bounded(ctx, limit, "create")
	defer cancel()
	job, err := r.jobOf(bounded, &model.Arguments)
	planned, found := r.creations.take(model.Hash(), func(c creation) bool { return c.asOf.Equal(job.AsOf.Time) })
	if err != nil || !found {
		diags.AddError("Missing plan", lostPlan)
		return
	}
	job.Identity = planned.who.ofSource()
	outcomes := r.carryOut(bounded, job, planned.review, planned.scan, diags)
	r.kept.forget(r.kept.keyOf(job, &model.Arguments, prior{}))

	nothing := resp.State.Raw
	resp.State.Raw = req.Plan.Raw
	saveOutcomes(ctx, &model, prior{}, planned.review, outcomes, &resp.State, diags)
	if diags.HasError() {
		// Terraform would taint a state, and then show a replacement. The tables know what they have, so the next create goes on from there.
		resp.State.Raw = nothing
		return
	}
	planned.who.after(planned.review).store(ctx, resp.Private, diags)
	idleScan(model.Hash(), planned.review).store(ctx, resp.Private, diags)
}

// Update commits the files in the saved scan, and no others.
func (r *registration) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	model := plannedModel(ctx, req.Plan, req.Config, diags)
	limit, more := model.Timeouts.Update(ctx, 0)
	diags.Append(more...)
	before := loadPrior(ctx, req.State, req.Private, diags)
	saved := before.saved
	if !before.isIdle(&model) {
		(*savedScan)(nil).store(ctx, resp.Private, diags)
	}
	bounded, cancel := r.bounded(ctx, limit, "update")
	defer cancel()
	job, err := r.jobOf(bounded, &model.Arguments)
	if !diags.HasError() && (err != nil || saved == nil || saved.Config != model.Hash()) {
		diags.AddError("Missing plan", lostPlan)
	}
	if diags.HasError() {
		return
	}
	resp.State.Raw = req.Plan.Raw
	if saved.Review == nil || saved.IsIdle {
		// Only the timeouts changed.
		saveOutcomes(ctx, &model, before, &review.Review{}, nil, &resp.State, diags)
		return
	}
	job.Identity = before.who.ofSource()
	outcomes := r.carryOut(bounded, job, saved.Review, nil, diags)
	r.kept.forget(r.kept.keyOf(job, &model.Arguments, before))
	saveOutcomes(ctx, &model, before, saved.Review, outcomes, &resp.State, diags)
	if !diags.HasError() {
		idleScan(model.Hash(), saved.Review).store(ctx, resp.Private, diags)
	}
}

// carryOut commits a review, and rewrites errors_file. scan is the one that made the review, if this process has it, and is closed.
func (s *session) carryOut(ctx context.Context, job addfiles.Job, reviewed *review.Review, scan *addfiles.Scan, diags *diag.Diagnostics) (outcomes addfiles.Outcomes) {
	var (
		rows report.Errors
		err  error
	)
	if scan != nil {
		defer scan.Close()
		rows, outcomes = scan.Errors, s.engine.ApplyScan(ctx, job, scan)
	} else {
		if job.ErrorsFile != "" {
			rows, err = s.engine.ErrorsOf(ctx, job, reviewed)
		}
		outcomes = s.engine.Apply(ctx, job, reviewed)
	}
	if job.ErrorsFile != "" && rows != nil {
		err = rows.With(outcomes.Errors()).WriteFile(job.ErrorsFile)
	}
	warnOfErrorsFile(err, diags)
	return outcomes
}

// saveOutcomes corrects a state that starts out as the plan, whether or not every commit landed.
func saveOutcomes(ctx context.Context, planned *registrationModel, before prior, reviewed *review.Review, outcomes addfiles.Outcomes, state *tfsdk.State, diags *diag.Diagnostics) {
	result := loadView(ctx, planned, tablesOf(ctx).planned, diags)
	result.applyOutcomes(before.view, reviewed, outcomes)
	result.settleSync(before.view, before.has(planned), reviewed, outcomes)
	result.store(ctx, state, diags)
	if planned.SkippedFiles.IsUnknown() {
		diags.Append(state.SetAttribute(ctx, path.Root("skipped_files"), int64(reviewed.Skipped))...)
	}
	warnOfUpkeep(planned.Table, outcomes, diags)
	reportFailures(planned.Table, outcomes, diags)
}
