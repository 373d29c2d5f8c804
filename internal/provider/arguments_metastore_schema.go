package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
)

// metastoreSchema is the argument metastore.
func metastoreSchema() schema.SingleNestedAttribute {
	required := func(a schema.StringAttribute) schema.StringAttribute {
		a.Required, a.Optional = true, false
		return a
	}
	optional := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, MarkdownDescription: markdown(description)}
	}
	return schema.SingleNestedAttribute{
		Optional: true,
		MarkdownDescription: markdown("Takes tables from a [Hive metastore or Glue](../guides/metastore.md), in place of 'path_pattern', with the columns and partitions that it declares. " +
			"It is only read, through the provider's 'lake_properties' or else its 'properties'."),
		Attributes: map[string]schema.Attribute{
			"type": required(stringArgument("'hive' or 'glue'.", parsedBy(config.ParseMetastoreType))),
			"uri": optional("For Hive, which needs it: 'thrift://host:9083', or several of those with commas between them. " +
				"For Glue: an endpoint, which defaults to the property 'glue.endpoint' and then to that of the region."),
			"catalog_id": optional("For Glue: the account that owns the catalog. Defaults to the property 'glue.id', and then to the account of the credentials."),
			"table_pattern": required(stringArgument("Which tables to take, as in 'sales.{table}' or '{db}.{table}'. '{name}' captures a name, or a part of one, for 'table'. "+
				"'*' and '?' are wildcards, and letter case does not count.", parsedBy(config.ParseTablePattern))),
		},
	}
}

// validateMetastore checks what no single attribute shows, as far as the values are known.
func validateMetastore(ctx context.Context, written tfsdk.Config, metastore types.Object, diags *diag.Diagnostics) {
	if metastore.IsUnknown() {
		return // It may turn out to be null.
	}
	var (
		pathPattern, table types.String
		files, removals    types.List
	)
	for name, into := range map[string]any{"path_pattern": &pathPattern, "table": &table, "files": &files, "remove_files": &removals} {
		diags.Append(written.GetAttribute(ctx, path.Root(name), into)...)
	}
	reject := func(at path.Path, err error) {
		if err != nil {
			diags.AddAttributeError(at, "Invalid "+at.String(), sentence(err))
		}
	}
	if !pathPattern.IsNull() && !pathPattern.IsUnknown() {
		reject(path.Root("path_pattern"), config.ErrTwoSources)
	}
	if !files.IsNull() && !files.IsUnknown() {
		reject(path.Root("files"), config.ErrTwoSources)
	}
	for i, glob := range unpacked(removals) {
		if err := config.CheckMetastoreRemoval(glob.ValueString()); err != nil {
			diags.Append(invalid(path.Root("remove_files").AtListIndex(i), glob.ValueString(), err))
		}
	}

	// An unknown value reads as "", which is no type, no pattern and no id.
	part := func(name string) types.String {
		value, _ := metastore.Attributes()[name].(types.String)
		return value
	}
	kind, _ := config.ParseMetastoreType(part("type").ValueString())
	if !part("uri").IsUnknown() {
		reject(path.Root("metastore").AtName("uri"), config.CheckMetastoreURI(kind, part("uri").ValueString()))
	}
	reject(path.Root("metastore").AtName("catalog_id"), config.CheckCatalogID(kind, part("catalog_id").ValueString()))
	if err := config.CheckTablePlaceholders(part("table_pattern").ValueString(), table.ValueString()); err != nil {
		diags.Append(invalid(path.Root("table"), table.ValueString(), err))
	}
}
