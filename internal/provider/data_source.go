package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
)

// reportSource is the data source iceberg_registration_report.
type reportSource struct{ reader }

var (
	_ datasource.DataSourceWithConfigure      = (*reportSource)(nil)
	_ datasource.DataSourceWithValidateConfig = (*reportSource)(nil)
)

func (d *reportSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = typeName + "_registration_report"
}

func (d *reportSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	if !d.isConfigured("report", diags) {
		return
	}
	var model reportModel
	diags.Append(getModel(ctx, req.Config, &model, &model.Arguments)...)
	limit, more := model.Timeouts.Read(ctx, 0)
	diags.Append(more...)
	if diags.HasError() {
		return
	}
	bounded, cancel := d.bounded(ctx, limit, "read")
	defer cancel()
	job, err := d.jobOf(bounded, &model.Arguments)
	if d.checkOutputs(job, diags); diags.HasError() {
		return
	}
	var scan *addfiles.Scan
	if err == nil {
		job.Identity.IsNew = true
		scan, err = d.engine.Plan(bounded, job)
	}
	if err == nil {
		defer scan.Close()
		err = model.show(scan)
	}
	if err != nil {
		diags.AddError(titled("Cannot make the report", model.Table), sentence(err))
		return
	}
	state := model
	state.Arguments = packedArguments(model.Arguments)
	diags.Append(resp.State.Set(ctx, &state)...)
	warnOfReview(d.label(&model.Arguments), &model.Arguments, scan.Review, diags)
	d.writeOutputs(job, &model.Arguments, scan.Preview, diags)
}
