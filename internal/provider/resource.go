package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
)

const (
	registrationType = typeName + "_file_registration"
	stateVersion     = 1
)

// registration is the resource iceberg_file_registration.
type registration struct {
	// session is nil while the provider's configuration is unknown.
	*session
}

var (
	_ resource.ResourceWithConfigure      = (*registration)(nil)
	_ resource.ResourceWithValidateConfig = (*registration)(nil)
	_ resource.ResourceWithModifyPlan     = (*registration)(nil)
)

type registrationModel struct {
	config.Arguments
	Timeouts timeouts.Value `tfsdk:"timeouts"`
	// Tables is always null here: tablesValues has it.
	Tables          types.Map   `tfsdk:"tables"`
	RefusedTables   types.Map   `tfsdk:"refused_tables"`
	OutOfSyncTables types.Map   `tfsdk:"out_of_sync_tables"`
	FileErrors      types.Int64 `tfsdk:"file_errors"`
	ErrorsByCode    types.Map   `tfsdk:"errors_by_code"`
	SkippedFiles    types.Int64 `tfsdk:"skipped_files"`
}

func (r *registration) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = registrationType
}

func (r *registration) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	fact := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Computed: true, MarkdownDescription: markdown(description)}
	}
	count := func(description string) schema.Int64Attribute {
		return schema.Int64Attribute{Computed: true, MarkdownDescription: markdown(description)}
	}
	attributes := argumentSchema()
	asOf := attributes["as_of"].(schema.StringAttribute)
	asOf.WriteOnly = true
	attributes["as_of"] = asOf
	attributes[tablesAttribute] = schema.MapNestedAttribute{
		Computed: true, MarkdownDescription: "Each table that a file goes to, by its full name.",
		NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
			"status": fact("'registered', 'refused', or 'not_created' for a missing table that none of its files can create."),
			"files":  count("The files of this resource that the table has taken in, after apply."),
			"rows":   count("The rows in those files."),
			"table_rows": count("The rows in all data files of the table, whoever wrote them, at the last refresh or commit. Of row deletes, only the source's own deletion vectors are subtracted. " +
				"It equals 'rows' where this resource is the only writer."),
			"in_sync": schema.BoolAttribute{Computed: true, MarkdownDescription: markdown("Whether the table has taken in every file of the source, and none that it gave is " +
				"missing, changed or no longer named. Under 'mirror' and 'overwrite', the table must also hold nothing else.")},
			"file_errors": count("The error rows of this table."),
			"snapshot_id": fact("The snapshot of the last commit that this provider made to the table. It is a string, since JSON tools round numbers this large."),
			"report":      fact("The report of the last plan that changed this entry, as text. A refresh that finds news for the table empties it, so that the plan shows the new report alone."),
		}},
	}
	attributes["refused_tables"] = schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: markdown("Why each refused table is refused, by its full name. A table that cannot be created is not in here, but in 'out_of_sync_tables'.")}
	attributes["out_of_sync_tables"] = schema.MapAttribute{
		Computed: true, ElementType: types.StringType,
		MarkdownDescription: "Why each table that is not in sync is not, by its full name: refused, not created, partly registered or drifted. A plan with any change leaves it unknown until apply.",
	}
	attributes["file_errors"] = count("All error rows, those of unmatched paths included.")
	attributes["errors_by_code"] = schema.MapAttribute{Computed: true, ElementType: types.Int64Type, MarkdownDescription: errorsByCodeDescription}
	attributes["skipped_files"] = count(skippedDescription)
	resp.Schema = schema.Schema{
		Version: stateVersion, Attributes: attributes,
		MarkdownDescription: "Registers the files of a lake, in place, into the Iceberg tables that their paths name. The plan is a dry run that shows a report for each table. " +
			"The apply commits the tables that were not refused. Every argument updates in place, and destroying the resource changes no table.",
		Blocks: map[string]schema.Block{"timeouts": timeouts.Block(ctx, timeouts.Opts{
			Create: true, Read: true, Update: true,
			CreateDescription: "A limit on the first apply, such as `\"2h\"`. There is none by default.",
			ReadDescription:   "A limit on each scan of a refresh or a plan. There is none by default.",
			UpdateDescription: "A limit on each later apply. There is none by default.",
		})},
	}
}

const (
	skippedDescription      = "The paths that are neither registered nor errors: markers, hidden and excluded files, files without rows, and symbolic links to a file that is counted already."
	errorsByCodeDescription = "The number of error rows for each [finding code](../guides/findings.md) that has any."
)

func (r *registration) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.session, _ = req.ProviderData.(*session)
}

func (r *registration) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	validateRouting(ctx, req.Config, &resp.Diagnostics)
}

// Delete only forgets: it never drops, purges or changes a table. Its plan has said so.
func (r *registration) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
