package provider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/datasource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// mostErrorRows bounds the errors attribute, which goes into state.
const mostErrorRows = 1000

// reportSource is the data source iceberg_registration_report.
type reportSource struct{ reader }

var (
	_ datasource.DataSourceWithConfigure      = (*reportSource)(nil)
	_ datasource.DataSourceWithValidateConfig = (*reportSource)(nil)
)

type reportModel struct {
	config.Arguments
	Timeouts     timeouts.Value `tfsdk:"timeouts"`
	Rows         []reportRow    `tfsdk:"rows"`
	Removals     []removalRow   `tfsdk:"removals"`
	Errors       []errorRow     `tfsdk:"errors"`
	ErrorCount   types.Int64    `tfsdk:"error_count"`
	SkippedCount types.Int64    `tfsdk:"skipped_count"`
}

type errorRow struct {
	File  string `tfsdk:"file"`
	Table string `tfsdk:"table"`
	Code  string `tfsdk:"code"`
	Error string `tfsdk:"error"`
}

type removalRow struct {
	Table            string `tfsdk:"table"`
	RemovedFiles     int64  `tfsdk:"removed_files"`
	RemovedRows      int64  `tfsdk:"removed_rows"`
	OtherWritersRows int64  `tfsdk:"other_writers_rows"`
	ReplacedFiles    int64  `tfsdk:"replaced_files"`
	ReplacedRows     int64  `tfsdk:"replaced_rows"`
	ReplacingRows    int64  `tfsdk:"replacing_rows"`
}

type reportRow struct {
	Table            string   `tfsdk:"table"`
	RowType          string   `tfsdk:"row_type"`
	SchemaKey        string   `tfsdk:"schema_key"`
	Schema           string   `tfsdk:"schema"`
	NumFiles         int      `tfsdk:"num_files"`
	Changes          []string `tfsdk:"changes"`
	Allowed          bool     `tfsdk:"allowed"`
	Reason           string   `tfsdk:"reason"`
	WouldCreateTable bool     `tfsdk:"would_create_table"`
}

func (d *reportSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = typeName + "_registration_report"
}

func (d *reportSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	if !d.isConfigured("report", diags) {
		return
	}
	var model reportModel
	diags.Append(req.Config.Get(ctx, &model)...)
	limit, more := model.Timeouts.Read(ctx, 0)
	diags.Append(more...)
	if diags.HasError() {
		return
	}
	bounded, cancel := d.bounded(ctx, limit, "read")
	defer cancel()
	job, scan, err := d.plan(bounded, &model.Arguments, source.Identity{IsNew: true})
	if err != nil {
		diags.AddError(titled("Cannot make the report", model.Table), sentence(err))
		return
	}
	defer scan.Close()

	model.Rows, model.Removals, model.Errors = []reportRow{}, []removalRow{}, []errorRow{}
	for _, p := range scan.Plans {
		if c := scan.Review.Tables[p.Table].Changes; c != (plan.Changes{}) {
			model.Removals = append(model.Removals, removalRow{
				Table: p.Table, RemovedFiles: c.Removed.Files, RemovedRows: c.Removed.Rows, OtherWritersRows: c.OthersRows,
				ReplacedFiles: c.Replaced.Files, ReplacedRows: c.Replaced.Rows, ReplacingRows: c.Replacing.Rows,
			})
		}
		for _, row := range report.Rows(p) {
			model.Rows = append(model.Rows, reportRow{
				Table: p.Table, RowType: string(row.Type), SchemaKey: row.SchemaKey, Schema: strings.ToValidUTF8(row.Schema, "?"), NumFiles: row.Files,
				Changes: append([]string{}, row.Changes...), Allowed: row.Allowed, Reason: row.Reason, WouldCreateTable: row.WouldCreateTable,
			})
		}
	}
	count := int64(0)
	err = scan.Errors.Each(func(row report.ErrorRow) error {
		count++
		if count <= mostErrorRows {
			row.File = strings.ToValidUTF8(row.File, "?")
			model.Errors = append(model.Errors, errorRow(row))
		}
		return nil
	})
	if err != nil {
		diags.AddError(titled("Cannot make the report", model.Table), sentence(err))
		return
	}
	model.ErrorCount, model.SkippedCount = types.Int64Value(count), types.Int64Value(int64(scan.Review.Skipped))
	diags.Append(resp.State.Set(ctx, &model)...)
	warnOfReview(&model.Arguments, scan.Review, diags)
	writeErrorsFile(job, scan.Errors, diags)
}
