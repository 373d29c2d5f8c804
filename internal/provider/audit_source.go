package provider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/datasource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/audit"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
)

// mostFindings bounds the findings attribute, which goes into state.
const mostFindings = 1000

// auditSource is the data source iceberg_registration_audit.
type auditSource struct{ reader }

var (
	_ datasource.DataSourceWithConfigure      = (*auditSource)(nil)
	_ datasource.DataSourceWithValidateConfig = (*auditSource)(nil)
)

type auditModel struct {
	config.Arguments
	ExpectedTables []string       `tfsdk:"expected_tables"`
	Timeouts       timeouts.Value `tfsdk:"timeouts"`

	Passed       types.Bool              `tfsdk:"passed"`
	Findings     []errorRow              `tfsdk:"findings"`
	FindingCount types.Int64             `tfsdk:"finding_count"`
	Tables       map[string]auditedTable `tfsdk:"tables"`
}

type auditedTable struct {
	Passed       bool     `tfsdk:"passed"`
	FindingCount int      `tfsdk:"finding_count"`
	SourceFiles  int64    `tfsdk:"source_files"`
	SourceRows   int64    `tfsdk:"source_rows"`
	TableFiles   int64    `tfsdk:"table_files"`
	TableRows    int64    `tfsdk:"table_rows"`
	Compared     []string `tfsdk:"compared"`
	NotCompared  []string `tfsdk:"not_compared"`
}

func (d *auditSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = typeName + "_registration_audit"
}

func (d *auditSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	if !d.isConfigured("audit", diags) {
		return
	}
	var model auditModel
	diags.Append(getModel(ctx, req.Config, &model, &model.Arguments)...)
	limit, more := model.Timeouts.Read(ctx, 0)
	diags.Append(more...)
	if diags.HasError() {
		return
	}
	bounded, cancel := d.bounded(ctx, limit, "read")
	defer cancel()
	report, err := d.audit(bounded, &model)
	if err == nil {
		err = model.show(report)
	}
	if err != nil {
		diags.AddError(titled("Cannot make the audit", model.Table), sentence(err))
		return
	}
	model.Arguments = packedArguments(model.Arguments)
	diags.Append(resp.State.Set(ctx, &model)...)
}

func (d *auditSource) audit(ctx context.Context, model *auditModel) (audit.Report, error) {
	job, err := d.jobOf(ctx, &model.Arguments)
	if err != nil {
		return audit.Report{}, err
	}
	return d.engine.Audit(ctx, job, model.ExpectedTables...)
}

func (m *auditModel) show(report audit.Report) error {
	findings, count, err := report.Findings(mostFindings)
	m.Passed, m.FindingCount = types.BoolValue(count == 0), types.Int64Value(int64(count))
	m.Findings, m.Tables = []errorRow{}, map[string]auditedTable{}
	for _, f := range findings {
		m.Findings = append(m.Findings, errorRow{Table: f.Table, File: strings.ToValidUTF8(f.File, "?"), Code: string(f.Code), Error: f.Error})
	}
	for _, t := range report.Tables {
		m.Tables[t.Table] = auditedTable{
			Passed: t.Findings.Len() == 0, FindingCount: t.Findings.Len(),
			SourceFiles: t.SourceFiles, SourceRows: t.SourceRows, TableFiles: t.TableFiles, TableRows: t.TableRows,
			Compared: append([]string{}, t.Compared...), NotCompared: append([]string{}, t.NotCompared...),
		}
	}
	return err
}
