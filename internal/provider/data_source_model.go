package provider

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/datasource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
)

// mostErrorRows bounds the errors attribute, which goes into state.
const mostErrorRows = 1000

type reportModel struct {
	config.Arguments
	Timeouts      timeouts.Value   `tfsdk:"timeouts"`
	Rows          []reportRow      `tfsdk:"rows"`
	Removals      []removalRow     `tfsdk:"removals"`
	Errors        []errorRow       `tfsdk:"errors"`
	ErrorCount    types.Int64      `tfsdk:"error_count"`
	ErrorsByCode  map[string]int64 `tfsdk:"errors_by_code"`
	Warnings      []warningRow     `tfsdk:"warnings"`
	SchemaChanges []changeRow      `tfsdk:"schema_changes"`
	BlockedTables []string         `tfsdk:"blocked_tables"`
	SkippedCount  types.Int64      `tfsdk:"skipped_count"`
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

type warningRow struct {
	Table   string `tfsdk:"table"`
	Code    string `tfsdk:"code"`
	Message string `tfsdk:"message"`
}

type changeRow struct {
	Table        string `tfsdk:"table"`
	Action       string `tfsdk:"action"`
	Column       string `tfsdk:"column"`
	Type         string `tfsdk:"type"`
	PreviousType string `tfsdk:"previous_type"`
	PreviousName string `tfsdk:"previous_name"`
}

// show leaves no list null, so that a policy can loop over each.
func (m *reportModel) show(scan *addfiles.Scan) error {
	m.Rows, m.Removals, m.Errors, m.Warnings, m.SchemaChanges = []reportRow{}, []removalRow{}, []errorRow{}, []warningRow{}, []changeRow{}
	summary := scan.Review.Summary("")
	m.BlockedTables, m.ErrorsByCode = append([]string{}, summary.Names(report.Blocked)...), countsByCode(scan.Review)
	m.showWarnings("", scan.Review.Warnings)
	for _, p := range scan.Plans {
		m.showWarnings(p.Table, slices.Concat(scan.Review.Tables[p.Table].Warnings, p.Notes))
		m.showPlan(p)
	}
	count := int64(0)
	err := scan.Errors.Each(func(row report.ErrorRow) error {
		count++
		if count <= mostErrorRows {
			row.File = strings.ToValidUTF8(row.File, "?")
			m.Errors = append(m.Errors, errorRow(row))
		}
		return nil
	})
	m.ErrorCount, m.SkippedCount = types.Int64Value(count), types.Int64Value(int64(scan.Review.Skipped))
	return err
}

func (m *reportModel) showWarnings(table string, warnings finding.Warnings) {
	for _, w := range warnings {
		m.Warnings = append(m.Warnings, warningRow{Table: table, Code: string(w.Code), Message: finding.Sentence(w.Text)})
	}
}

func (m *reportModel) showPlan(p *plan.Plan) {
	if c := p.Changes; c != (plan.Changes{}) {
		m.Removals = append(m.Removals, removalRow{
			Table: p.Table, RemovedFiles: c.Removed.Files, RemovedRows: c.Removed.Rows, OtherWritersRows: c.OthersRows,
			ReplacedFiles: c.Replaced.Files, ReplacedRows: c.Replaced.Rows, ReplacingRows: c.Replacing.Rows,
		})
	}
	for _, row := range report.Rows(p) {
		m.Rows = append(m.Rows, reportRow{
			Table: p.Table, RowType: string(row.Type), SchemaKey: row.SchemaKey, Schema: strings.ToValidUTF8(row.Schema, "?"), NumFiles: row.Files,
			Changes: append([]string{}, row.Changes...), Allowed: row.Allowed, Reason: row.Reason, WouldCreateTable: row.WouldCreateTable,
		})
	}
	for _, c := range report.SchemaChanges(p) {
		row := changeRow{
			Table: p.Table, Action: c.Action.String(), Column: finding.Plain(c.Path.String()),
			Type: finding.Plain(c.Path.Field().ShortType(false)), PreviousName: finding.Plain(c.FormerName),
		}
		if c.Action == evolve.Promote {
			row.PreviousType = c.From.String()
		}
		m.SchemaChanges = append(m.SchemaChanges, row)
	}
}
