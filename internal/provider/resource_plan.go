package provider

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// ModifyPlan is the dry run. Terraform calls it again at apply, and aborts if the two results differ.
func (r *registration) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	if req.Plan.Raw.IsNull() {
		return
	}
	if r.session == nil || !req.Config.Raw.IsFullyKnown() {
		var table types.String
		diags.Append(req.Config.GetAttribute(ctx, path.Root("table"), &table)...)
		warnUnreviewed(table.ValueString(), diags)
		storeUnknownView(ctx, &resp.Plan, diags)
		return
	}
	var model registrationModel
	diags.Append(req.Config.Get(ctx, &model)...)
	limit, more := model.Timeouts.Read(ctx, 0)
	diags.Append(more...)
	before := loadPrior(ctx, req.State, req.Private, diags)
	if diags.HasError() {
		return
	}

	bounded, cancel := r.bounded(ctx, limit, "read")
	defer cancel()
	job, preview, err := r.preview(bounded, &model, before)
	if err != nil {
		diags.AddError(titled("Cannot plan the registration", model.Table), sentence(err))
		return
	}
	planned := before.view
	if preview.Review != nil {
		planned = planView(before.view, preview.Review)
		sumUp(model.Table, preview.Review, diags)
		warnOfReview(&model.Arguments, preview.Review, diags)
	} else {
		warnOfView(model.Table, planned, diags)
	}
	planned.leaveSyncToApply(before.view, !before.has(&model), before.state != nil && !before.state.Timeouts.Equal(model.Timeouts))
	planned.store(ctx, &resp.Plan, diags)
	skipped := types.Int64Unknown()
	if before.has(&model) {
		skipped = before.state.SkippedFiles
	}
	diags.Append(resp.Plan.SetAttribute(ctx, path.Root("skipped_files"), skipped)...)
	if before.state != nil {
		(&savedScan{Config: model.Hash(), Review: preview.Review}).store(ctx, resp.Private, diags)
		before.who.after(preview.Review).store(ctx, resp.Private, diags)
	} else if model.AsOf == nil {
		warnWithoutAsOf(model.Table, diags)
	}
	writeErrorsFile(job, preview.Errors, diags)
}

// prior is what a plan or an update starts from. It is zero on create.
type prior struct {
	state *registrationModel
	view  view
	who   identity
	// saved is nil if the refresh was turned off.
	saved *savedScan
}

func loadPrior(ctx context.Context, from tfsdk.State, private privateState, diags *diag.Diagnostics) prior {
	if from.Raw.IsNull() {
		return prior{}
	}
	state := &registrationModel{}
	diags.Append(from.Get(ctx, state)...)
	if diags.HasError() {
		return prior{}
	}
	return prior{
		state: state, view: loadView(ctx, state, tablesOf(ctx).prior, diags),
		who: loadIdentity(ctx, private, &state.Arguments, diags), saved: loadSavedScan(ctx, private, diags),
	}
}

// has reports whether the state has these arguments.
func (p prior) has(model *registrationModel) bool {
	return p.state != nil && p.state.Hash() == model.Hash()
}

// preview is zero if there is neither a change nor a refresh to plan from.
func (r *registration) preview(ctx context.Context, model *registrationModel, before prior) (addfiles.Job, addfiles.Preview, error) {
	if before.state == nil {
		who := newIdentity(&model.Arguments)
		who.isNew = true
		job, scan, err := r.plan(ctx, &model.Arguments, who.ofSource())
		if err != nil {
			return job, addfiles.Preview{}, err
		}
		r.creations.put(model.Hash(), creation{scan: scan, asOf: job.AsOf, who: who})
		return job, scan.Preview, nil
	}
	job, err := jobOf(ctx, &model.Arguments)
	if err != nil || before.saved == nil && before.has(model) {
		return job, addfiles.Preview{}, err
	}
	job.Identity = before.who.ofSource()
	refresh := addfiles.Refresh{Tables: before.view.names()}
	if saved := before.saved; saved != nil {
		refresh.Review, refresh.Began, refresh.SameSpec = saved.Review, source.Cutoff{Time: saved.Cutoff}, saved.Config == model.Hash()
		if refresh.SameSpec && saved.Review == nil {
			return job, addfiles.Preview{}, errors.New(saved.Failure)
		}
		// Arguments that no longer pass leave the spec zero.
		refresh.Spec, _ = before.state.Spec()
		refresh.Errors, _ = r.refreshed.take(saved.Config, nil)
	}
	preview, err := r.engine.Revise(ctx, job, refresh)
	return job, preview, err
}

// writeErrorsFile leaves the file as it is if the rows are not at hand, as in the plan at apply.
func writeErrorsFile(job addfiles.Job, rows report.Errors, diags *diag.Diagnostics) {
	if job.ErrorsFile == "" || rows == nil {
		return
	}
	if err := rows.WriteFile(job.ErrorsFile); err != nil {
		diags.AddAttributeError(path.Root("errors_file"), "Cannot write errors_file", sentence(err))
	}
}
