package provider

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
)

// view is the resource's computed attributes. The catalog is the truth, and this only shows it.
type view struct {
	tables     map[string]tableView
	refused    map[string]string
	fileErrors int64
}

// tableView is one entry of tables.
type tableView struct {
	status, report          string
	files, rows, fileErrors int64
	// snapshotID is "" for none. It is text because JSON tools round numbers of 63 bits.
	snapshotID string
	// pending is set in a plan for a table with work, whose snapshot id is then unknown.
	pending bool
}

var (
	tableType = tftypes.Object{AttributeTypes: map[string]tftypes.Type{
		"status": tftypes.String, "report": tftypes.String, "snapshot_id": tftypes.String,
		"files": tftypes.Number, "rows": tftypes.Number, "file_errors": tftypes.Number,
	}}
	tablesType    = tftypes.Map{ElementType: tableType}
	nullTables    = tftypes.NewValue(tablesType, nil)
	unknownTables = tftypes.NewValue(tablesType, tftypes.UnknownValue)
)

func snapshotText(id int64) string {
	if id == 0 {
		return ""
	}
	return strconv.FormatInt(id, 10)
}

// planView is what the attributes will be once a review is carried out. A table
// with no work and no news keeps its entry, so that a diff shows only what changed.
func planView(prior view, reviewed *review.Review) view {
	v := view{tables: map[string]tableView{}, refused: map[string]string{}, fileErrors: int64(reviewed.Unrouted.Files())}
	for name, t := range reviewed.Tables {
		was, known := prior.tables[name]
		entry := tableView{
			status: string(t.Status), report: t.Report, fileErrors: int64(t.Errors.Files()), pending: t.Promise != nil,
			files: t.AlreadyRegistered.Files + t.Added.Files, rows: t.AlreadyRegistered.Rows + t.Added.Rows, snapshotID: snapshotText(t.SnapshotID),
		}
		if t.LoadFailed {
			entry.files, entry.rows, entry.snapshotID = was.files, was.rows, was.snapshotID
		}
		if known && !entry.pending && entry.status == was.status && entry.fileErrors == was.fileErrors &&
			entry.files == was.files && t.Reason == prior.refused[name] {
			entry = was
		}
		v.tables[name] = entry
		v.fileErrors += entry.fileErrors
		if t.Status == plan.StatusRefused {
			v.refused[name] = t.Reason
		}
	}
	return v
}

// refresh takes in what the catalog says about the tables in the view. What is still to be done is left to the plan.
func (v view) refresh(reviewed *review.Review) {
	for name, entry := range v.tables {
		if t := reviewed.Tables[name]; t != nil && !t.LoadFailed {
			entry.files, entry.rows, entry.snapshotID = t.AlreadyRegistered.Files, t.AlreadyRegistered.Rows, snapshotText(t.SnapshotID)
			if !t.Exists && entry.status == string(plan.StatusRegistered) {
				entry.status = string(plan.StatusNotCreated)
			}
			v.tables[name] = entry
		}
	}
}

// applyOutcomes turns a planned view into the truth after an apply.
func (v *view) applyOutcomes(reviewed *review.Review, outcomes addfiles.Outcomes) {
	for name, outcome := range outcomes {
		entry, t := v.tables[name], reviewed.Tables[name]
		entry.pending, entry.snapshotID = false, snapshotText(outcome.SnapshotID)
		if failure := outcome.Failure; failure != nil {
			entry.files, entry.rows, entry.snapshotID = t.AlreadyRegistered.Files, t.AlreadyRegistered.Rows, snapshotText(t.SnapshotID)
			entry.fileErrors, v.fileErrors = entry.fileErrors+t.Added.Files, v.fileErrors+t.Added.Files
			entry.report = string(failure.Code) + ": " + failure.Message() + "\n"
			if !t.Exists {
				entry.status = string(plan.StatusNotCreated)
			}
		}
		v.tables[name] = entry
	}
}

func (v view) names() []string { return slices.Collect(maps.Keys(v.tables)) }

// attributeSetter is a plan or a state.
type attributeSetter interface {
	SetAttribute(ctx context.Context, at path.Path, value any) diag.Diagnostics
}

func (v view) store(ctx context.Context, into attributeSetter, diags *diag.Diagnostics) {
	entries := make(map[string]tftypes.Value, len(v.tables))
	for name, t := range v.tables {
		var snapshot any
		if t.pending {
			snapshot = tftypes.UnknownValue
		} else if t.snapshotID != "" {
			snapshot = t.snapshotID
		}
		entries[name] = tftypes.NewValue(tableType, map[string]tftypes.Value{
			"status": tftypes.NewValue(tftypes.String, t.status), "report": tftypes.NewValue(tftypes.String, t.report),
			"snapshot_id": tftypes.NewValue(tftypes.String, snapshot), "file_errors": tftypes.NewValue(tftypes.Number, t.fileErrors),
			"files": tftypes.NewValue(tftypes.Number, t.files), "rows": tftypes.NewValue(tftypes.Number, t.rows),
		})
	}
	tablesOf(ctx).next = tftypes.NewValue(tablesType, entries)
	diags.Append(into.SetAttribute(ctx, path.Root("refused_tables"), v.refused)...)
	diags.Append(into.SetAttribute(ctx, path.Root("file_errors"), v.fileErrors)...)
}

func storeUnknownView(ctx context.Context, into attributeSetter, diags *diag.Diagnostics) {
	tablesOf(ctx).next = unknownTables
	diags.Append(into.SetAttribute(ctx, path.Root("refused_tables"), types.MapUnknown(types.StringType))...)
	diags.Append(into.SetAttribute(ctx, path.Root("file_errors"), types.Int64Unknown())...)
	diags.Append(into.SetAttribute(ctx, path.Root("skipped_files"), types.Int64Unknown())...)
}

// loadView reads the computed attributes of a state or a plan, in which they are known.
func loadView(ctx context.Context, model *registrationModel, tables tftypes.Value, diags *diag.Diagnostics) view {
	v := view{tables: map[string]tableView{}, refused: map[string]string{}, fileErrors: model.FileErrors.ValueInt64()}
	if !model.RefusedTables.IsNull() {
		diags.Append(model.RefusedTables.ElementsAs(ctx, &v.refused, false)...)
	}
	var entries map[string]tftypes.Value
	err := tables.As(&entries)
	for name, value := range entries {
		entry, entryErr := loadEntry(value)
		v.tables[name], err = entry, cmp.Or(err, entryErr)
	}
	if err != nil {
		diags.AddError("Unreadable state", "The attribute tables cannot be read: "+err.Error()+
			". Remove the resource with `terraform state rm` and apply again; the catalog holds everything, so nothing is lost.")
	}
	return v
}

func loadEntry(value tftypes.Value) (t tableView, err error) {
	var attributes map[string]tftypes.Value
	if err := value.As(&attributes); err != nil {
		return t, err
	}
	var files, rows, fileErrors big.Float
	err = errors.Join(attributes["status"].As(&t.status), attributes["report"].As(&t.report),
		attributes["files"].As(&files), attributes["rows"].As(&rows), attributes["file_errors"].As(&fileErrors))
	t.pending = !attributes["snapshot_id"].IsKnown()
	if !t.pending {
		err = errors.Join(err, attributes["snapshot_id"].As(&t.snapshotID))
	}
	t.files, _ = files.Int64()
	t.rows, _ = rows.Int64()
	t.fileErrors, _ = fileErrors.Int64()
	return t, err
}
