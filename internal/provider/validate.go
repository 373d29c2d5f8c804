package provider

import (
	"context"
	"fmt"
	"math"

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

// within is a validator for a whole number. The framework's own type for those has no plain words for a fraction.
type within config.Range

func (w within) Description(context.Context) string {
	return fmt.Sprintf("value must be a whole number from %d to %d", w.Min, w.Max)
}

func (w within) MarkdownDescription(ctx context.Context) string { return w.Description(ctx) }

func (w within) ValidateNumber(_ context.Context, req validator.NumberRequest, resp *validator.NumberResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if err := config.Range(w).Check(wholeNumber(req.ConfigValue)); err != nil {
		resp.Diagnostics.Append(invalidNumber(req.Path, req.ConfigValue, err))
	}
}

// wholeNumber takes a known value. It is NaN for one with a fraction, which may be too small for a float64.
func wholeNumber(typed types.Number) float64 {
	if !typed.ValueBigFloat().IsInt() {
		return math.NaN()
	}
	n, _ := typed.ValueBigFloat().Float64()
	return n
}

func invalidNumber(at path.Path, typed types.Number, cause error) diag.Diagnostic {
	return diag.NewAttributeErrorDiagnostic(at, "Invalid "+at.String(), fmt.Sprintf("%.40s cannot be used: %v.", typed.ValueBigFloat().Text('g', 30), cause))
}

func invalid(at path.Path, value string, cause error) diag.Diagnostic {
	return diag.NewAttributeErrorDiagnostic(at, "Invalid "+at.String(), config.Unusable(value, cause)+".")
}

// validateRouting checks what no single argument shows.
func validateRouting(ctx context.Context, written tfsdk.Config, diags *diag.Diagnostics) {
	var (
		typedPattern, typedTable, filesFrom types.String
		files                               types.List
		metastore                           types.Object
	)
	diags.Append(written.GetAttribute(ctx, path.Root("path_pattern"), &typedPattern)...)
	diags.Append(written.GetAttribute(ctx, path.Root("table"), &typedTable)...)
	diags.Append(written.GetAttribute(ctx, path.Root("files"), &files)...)
	diags.Append(written.GetAttribute(ctx, path.Root("files_from"), &filesFrom)...)
	diags.Append(written.GetAttribute(ctx, path.Root("metastore"), &metastore)...)
	if !filesFrom.IsNull() && !filesFrom.IsUnknown() {
		if !files.IsNull() && !files.IsUnknown() {
			diags.Append(invalid(path.Root("files_from"), filesFrom.ValueString(), config.ErrTwoLists))
		}
		if !metastore.IsNull() && !metastore.IsUnknown() {
			diags.Append(invalid(path.Root("files_from"), filesFrom.ValueString(), config.ErrTwoSources))
		}
	}
	if !metastore.IsNull() {
		validateMetastore(ctx, written, metastore, diags)
		return
	}
	if typedPattern.IsNull() && files.IsNull() && filesFrom.IsNull() {
		diags.AddAttributeError(path.Root("path_pattern"), "Missing path_pattern",
			`Nothing says which files to register. Set path_pattern, as in "s3://lake/export/{table}/**", name them in files or files_from, or take them from a metastore.`)
		return
	}
	if typedPattern.IsUnknown() || typedTable.IsUnknown() {
		return
	}
	if err := config.CheckPlaceholders(typedPattern.ValueStringPointer(), typedTable.ValueString()); err != nil {
		diags.Append(invalid(path.Root("table"), typedTable.ValueString(), err))
	}
}
