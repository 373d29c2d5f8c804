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
	diags.Append(planned.Get(ctx, &model)...)
	diags.Append(config.GetAttribute(ctx, path.Root("as_of"), &model.AsOf)...)
	return model
}

// Create commits the scan that ModifyPlan made a moment ago, which Terraform has found equal to the reviewed plan.
func (r *registration) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	model := plannedModel(ctx, req.Plan, req.Config, diags)
	limit, more := model.Timeouts.Create(ctx, 0)
	diags.Append(more...)
	if diags.HasError() {
		return
	}
	job, err := jobOf(ctx, &model.Arguments)
	planned, found := r.creations.take(model.Hash(), func(c creation) bool { return c.asOf.Equal(job.AsOf.Time) })
	if err != nil || !found {
		diags.AddError("Missing plan", lostPlan)
		return
	}
	defer planned.scan.Close()
	job.Identity = planned.who.ofSource()
	planned.who.after(planned.scan.Review).store(ctx, resp.Private, diags)

	bounded, cancel := r.bounded(ctx, limit, "create")
	defer cancel()
	outcomes := r.engine.ApplyScan(bounded, job, planned.scan)
	resp.State.Raw = req.Plan.Raw
	saveOutcomes(ctx, &model, prior{}, planned.scan.Review, outcomes, &resp.State, diags)
	if job.ErrorsFile != "" {
		warnOfErrorsFile(planned.scan.Errors.With(outcomes.Errors()).WriteFile(job.ErrorsFile), diags)
	}
}

// Update commits the files in the saved scan, and no others.
func (r *registration) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	model := plannedModel(ctx, req.Plan, req.Config, diags)
	limit, more := model.Timeouts.Update(ctx, 0)
	diags.Append(more...)
	before := loadPrior(ctx, req.State, req.Private, diags)
	saved := before.saved
	(*savedScan)(nil).store(ctx, resp.Private, diags)
	job, err := jobOf(ctx, &model.Arguments)
	if !diags.HasError() && (err != nil || saved == nil || saved.Config != model.Hash()) {
		diags.AddError("Missing plan", lostPlan)
	}
	if diags.HasError() {
		return
	}
	resp.State.Raw = req.Plan.Raw
	if saved.Review == nil {
		// Without a refresh, only the timeouts changed.
		saveOutcomes(ctx, &model, before, &review.Review{}, nil, &resp.State, diags)
		return
	}
	job.Identity = before.who.ofSource()

	bounded, cancel := r.bounded(ctx, limit, "update")
	defer cancel()
	var rows report.Errors
	if job.ErrorsFile != "" {
		rows, err = r.engine.ErrorsOf(bounded, job, saved.Review)
	}
	outcomes := r.engine.Apply(bounded, job, saved.Review)
	saveOutcomes(ctx, &model, before, saved.Review, outcomes, &resp.State, diags)
	if rows != nil {
		err = rows.With(outcomes.Errors()).WriteFile(job.ErrorsFile)
	}
	warnOfErrorsFile(err, diags)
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

// warnOfErrorsFile only warns, since the commits have happened.
func warnOfErrorsFile(err error, diags *diag.Diagnostics) {
	if err != nil {
		diags.AddAttributeWarning(path.Root("errors_file"), "errors_file was not rewritten", sentence(err))
	}
}
