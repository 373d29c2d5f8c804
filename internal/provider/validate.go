package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
)

// byParser is a string validator made of the function that will later parse the value.
type byParser func(string) error

func parsedBy[T any](parse func(string) (T, error)) byParser {
	return func(text string) error {
		_, err := parse(text)
		return err
	}
}

func (byParser) Description(context.Context) string { return "value must be well-formed" }

func (c byParser) MarkdownDescription(ctx context.Context) string { return c.Description(ctx) }

func (c byParser) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if err := c(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.Append(invalid(req.Path, req.ConfigValue.ValueString(), err))
	}
}

func invalid(at path.Path, value string, cause error) diag.Diagnostic {
	return diag.NewAttributeErrorDiagnostic(at, "Invalid "+at.String(), config.Unusable(value, cause)+".")
}

// validateRouting checks what no single argument shows.
func validateRouting(ctx context.Context, written tfsdk.Config, diags *diag.Diagnostics) {
	var (
		typedPattern, typedTable types.String
		files                    types.List
	)
	diags.Append(written.GetAttribute(ctx, path.Root("path_pattern"), &typedPattern)...)
	diags.Append(written.GetAttribute(ctx, path.Root("table"), &typedTable)...)
	diags.Append(written.GetAttribute(ctx, path.Root("files"), &files)...)
	if typedPattern.IsNull() && files.IsNull() {
		diags.AddAttributeError(path.Root("path_pattern"), "Missing path_pattern",
			`Nothing says which files to register. Set path_pattern, as in "s3://lake/export/{table}/**", or name them in files.`)
		return
	}
	if typedPattern.IsUnknown() || typedTable.IsUnknown() {
		return
	}
	if err := config.CheckPlaceholders(typedPattern.ValueStringPointer(), typedTable.ValueString()); err != nil {
		diags.Append(invalid(path.Root("table"), typedTable.ValueString(), err))
	}
}
