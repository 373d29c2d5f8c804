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
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// ModifyPlan is the dry run. Terraform calls it again at apply, and aborts if the two results differ.
func (r *registration) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	var table types.String
	if req.Plan.Raw.IsNull() {
		diags.Append(req.State.GetAttribute(ctx, path.Root("table"), &table)...)
		warnOfDestroy(table.ValueString(), diags)
		return
	}
	if r.session == nil || !req.Config.Raw.IsFullyKnown() {
		diags.Append(req.Config.GetAttribute(ctx, path.Root("table"), &table)...)
		warnUnreviewed(table.ValueString(), diags)
		storeUnknownView(ctx, &resp.Plan, diags)
		return
	}
	var model registrationModel
	diags.Append(getModel(ctx, req.Config, &model, &model.Arguments)...)
	limit, more := model.Timeouts.Read(ctx, 0)
	diags.Append(more...)
	before := loadPrior(ctx, req.State, req.Private, diags)
	bounded, cancel := r.bounded(ctx, limit, "read")
	defer cancel()
	job, err := r.jobOf(bounded, &model.Arguments)
	r.checkOutputs(job, diags)
	if diags.HasError() {
		return
	}
	var preview addfiles.Preview
	if err == nil {
		preview, err = r.preview(bounded, job, &model, before, diags)
	}
	if err != nil {
		diags.AddError(titled("Cannot plan the registration", model.Table), sentence(err))
		return
	}

	planned, isIdle := before.view, before.staysIdle(&model, preview.Review)
	if preview.Review != nil && !isIdle {
		planned = planView(before.view, preview.Review)
	}
	planned.leaveSyncToApply(before.view, !before.has(&model), before.state != nil && !before.state.Timeouts.Equal(model.Timeouts))
	planned.store(ctx, &resp.Plan, diags)
	skipped := types.Int64Unknown()
	if before.has(&model) {
		skipped = before.state.SkippedFiles
	}
	diags.Append(resp.Plan.SetAttribute(ctx, path.Root("skipped_files"), skipped)...)
	if before.state != nil && !isIdle {
		(&savedScan{Config: model.Hash(), Review: preview.Review}).store(ctx, resp.Private, diags)
		before.who.after(preview.Review).store(ctx, resp.Private, diags)
	}

	if before.state == nil && model.AsOf == nil {
		warnWithoutAsOf(model.Table, diags)
	}
	warnOfLeavers(r.label(&model.Arguments), &model.Arguments, before.view, diags)
	if preview.Review != nil {
		warnOfReview(r.label(&model.Arguments), &model.Arguments, preview.Review, diags)
	} else {
		warnOfView(r.label(&model.Arguments), planned, diags)
	}
	r.writeOutputs(job, &model.Arguments, preview, diags)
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
	diags.Append(getModel(ctx, from, state, &state.Arguments)...)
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

// isIdle reports whether there is nothing to do under these arguments.
func (p prior) isIdle(model *registrationModel) bool {
	return p.has(model) && p.saved != nil && p.saved.IsIdle
}

// staysIdle also takes the plan's review, which may be nil. A refresh cannot see an as_of that picks an earlier version of a log.
func (p prior) staysIdle(model *registrationModel, planned *review.Review) bool {
	return p.isIdle(model) && (planned == nil || len(planned.Work()) == 0)
}

// preview is zero if there is neither a change nor a refresh to plan from.
func (r *registration) preview(ctx context.Context, job addfiles.Job, model *registrationModel, before prior, diags *diag.Diagnostics) (addfiles.Preview, error) {
	key := r.kept.keyOf(job, &model.Arguments, before)
	kept := r.kept.load(key)
	if kept == nil && key != "" && r.kept.command().hasPlanFile && !before.has(model) {
		warnOfLostScan(model.Table, diags)
	}
	if before.state == nil {
		return r.previewCreation(ctx, job, model, key, kept)
	}
	if kept != nil {
		return addfiles.Preview{Review: kept}, nil
	}
	refresh, isKnown, err := r.refreshBefore(model, before)
	if err != nil || !isKnown && before.has(model) {
		return addfiles.Preview{}, err
	}
	job.Identity = before.who.ofSource()
	job.Identity.Former = before.state.Shard.Tables()
	preview, err := r.engine.Revise(ctx, job, refresh)
	switch {
	case err == nil && preview.Review != refresh.Review && !before.staysIdle(model, preview.Review):
		r.kept.keep(key, preview.Review)
	case !r.kept.command().hasPlanFile:
		// An earlier plan with the same as_of may have left one, which is not this plan's.
		r.kept.forget(key)
	}
	return preview, err
}

func (r *registration) previewCreation(ctx context.Context, job addfiles.Job, model *registrationModel, key string, kept *review.Review) (addfiles.Preview, error) {
	planned, preview := creation{review: kept, asOf: job.AsOf, who: newIdentity(&model.Arguments)}, addfiles.Preview{Review: kept}
	planned.who.isNew = true
	if kept == nil {
		job.Identity = planned.who.ofSource()
		scan, err := r.engine.Plan(ctx, job)
		if err != nil {
			return preview, err
		}
		planned.scan, planned.review, preview = scan, scan.Review, scan.Preview
		r.kept.keep(key, scan.Review)
	}
	r.creations.put(model.Hash(), planned)
	return preview, nil
}

// refreshBefore also reports whether there is a review of the whole lake to plan from.
func (r *registration) refreshBefore(model *registrationModel, before prior) (refresh addfiles.Refresh, isKnown bool, err error) {
	refresh.Tables = before.view.names()
	saved := before.saved
	if saved == nil {
		return refresh, false, nil
	}
	refresh.Began, refresh.SameSpec = source.Cutoff{Time: saved.Cutoff}, saved.Config == model.Hash()
	// Arguments that no longer pass leave the spec zero.
	refresh.Spec, _ = before.state.Spec()
	refresh.Preview, isKnown = r.refreshed.take(saved.Config+before.who.ID, nil)
	if saved.IsIdle && refresh.SameSpec {
		return refresh, isKnown, nil
	}
	refresh.Review = saved.Review
	if refresh.SameSpec && saved.Review == nil {
		return refresh, false, errors.New(saved.Failure)
	}
	return refresh, true, nil
}
