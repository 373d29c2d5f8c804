package provider

import (
	"cmp"
	"context"
	"errors"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

var (
	tableType = tftypes.Object{AttributeTypes: map[string]tftypes.Type{
		"status": tftypes.String, "report": tftypes.String, "snapshot_id": tftypes.String,
		"files": tftypes.Number, "rows": tftypes.Number, "file_errors": tftypes.Number,
		"table_rows": tftypes.Number, "in_sync": tftypes.Bool,
	}}
	tablesType    = tftypes.Map{ElementType: tableType}
	nullTables    = tftypes.NewValue(tablesType, nil)
	unknownTables = tftypes.NewValue(tablesType, tftypes.UnknownValue)
)

// attributeSetter is a plan or a state.
type attributeSetter interface {
	SetAttribute(ctx context.Context, at path.Path, value any) diag.Diagnostics
}

func (v *view) store(ctx context.Context, into attributeSetter, diags *diag.Diagnostics) {
	entries := make(map[string]tftypes.Value, len(v.tables))
	for name, t := range v.tables {
		snapshot := optional(t.snapshotID, t.snapshotID != "", t.pending)
		entries[name] = tftypes.NewValue(tableType, map[string]tftypes.Value{
			"table_rows": tftypes.NewValue(tftypes.Number, optional(t.tableRows, t.isCounted, t.isUnknown)),
			"in_sync":    tftypes.NewValue(tftypes.Bool, optional(t.inSync, t.isJudged, t.isUnknown)),
			"status":     tftypes.NewValue(tftypes.String, t.status), "report": tftypes.NewValue(tftypes.String, t.report),
			"snapshot_id": tftypes.NewValue(tftypes.String, snapshot), "file_errors": tftypes.NewValue(tftypes.Number, t.fileErrors),
			"files": tftypes.NewValue(tftypes.Number, t.files), "rows": tftypes.NewValue(tftypes.Number, t.rows),
		})
	}
	tablesOf(ctx).next = tftypes.NewValue(tablesType, entries)
	diags.Append(into.SetAttribute(ctx, path.Root("refused_tables"), v.refused)...)
	diags.Append(into.SetAttribute(ctx, path.Root("file_errors"), v.fileErrors)...)
	diags.Append(into.SetAttribute(ctx, path.Root("errors_by_code"), v.byCode)...)
	var outOfSync any = v.outOfSync
	if v.syncIsUnknown {
		outOfSync = types.MapUnknown(types.StringType)
	}
	diags.Append(into.SetAttribute(ctx, path.Root("out_of_sync_tables"), outOfSync)...)
}

// optional is a value as tftypes takes one that may be null or unknown.
func optional(value any, isSet, isUnknown bool) any {
	switch {
	case isUnknown:
		return tftypes.UnknownValue
	case isSet:
		return value
	}
	return nil
}

func storeUnknownView(ctx context.Context, into attributeSetter, diags *diag.Diagnostics) {
	tablesOf(ctx).next = unknownTables
	diags.Append(into.SetAttribute(ctx, path.Root("refused_tables"), types.MapUnknown(types.StringType))...)
	diags.Append(into.SetAttribute(ctx, path.Root("out_of_sync_tables"), types.MapUnknown(types.StringType))...)
	diags.Append(into.SetAttribute(ctx, path.Root("file_errors"), types.Int64Unknown())...)
	diags.Append(into.SetAttribute(ctx, path.Root("errors_by_code"), types.MapUnknown(types.Int64Type))...)
	diags.Append(into.SetAttribute(ctx, path.Root("skipped_files"), types.Int64Unknown())...)
}

// loadView reads the computed attributes of a state, or of a plan that had a dry run.
func loadView(ctx context.Context, model *registrationModel, tables tftypes.Value, diags *diag.Diagnostics) view {
	v := view{tables: map[string]tableView{}, refused: map[string]string{}, fileErrors: model.FileErrors.ValueInt64()}
	if !model.RefusedTables.IsNull() {
		diags.Append(model.RefusedTables.ElementsAs(ctx, &v.refused, false)...)
	}
	diags.Append(model.ErrorsByCode.ElementsAs(ctx, &v.byCode, false)...)
	v.syncIsUnknown = model.OutOfSyncTables.IsUnknown()
	if !v.syncIsUnknown {
		diags.Append(model.OutOfSyncTables.ElementsAs(ctx, &v.outOfSync, false)...)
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
	var files, rows, fileErrors, tableRows big.Float
	err = errors.Join(attributes["status"].As(&t.status), attributes["report"].As(&t.report),
		attributes["files"].As(&files), attributes["rows"].As(&rows), attributes["file_errors"].As(&fileErrors))
	t.pending = !attributes["snapshot_id"].IsKnown()
	if !t.pending {
		err = errors.Join(err, attributes["snapshot_id"].As(&t.snapshotID))
	}
	t.isUnknown = !attributes["in_sync"].IsKnown()
	if !t.isUnknown {
		t.isCounted, t.isJudged = !attributes["table_rows"].IsNull(), !attributes["in_sync"].IsNull()
		err = errors.Join(err, attributes["table_rows"].As(&tableRows), attributes["in_sync"].As(&t.inSync))
	}
	t.tableRows, _ = tableRows.Int64()
	t.files, _ = files.Int64()
	t.rows, _ = rows.Int64()
	t.fileErrors, _ = fileErrors.Int64()
	return t, err
}
