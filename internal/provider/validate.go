package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
)

// check is a string validator made of the function that will later parse the value.
type check func(string) error

func parsedBy[T any](parse func(string) (T, error)) check {
	return func(text string) error {
		_, err := parse(text)
		return err
	}
}

func oneOf(choices ...string) check {
	return func(text string) error {
		if !slices.Contains(choices, keyword(text)) {
			return fmt.Errorf("write one of %s", strings.Join(choices, ", "))
		}
		return nil
	}
}

func keyword(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

func (check) Description(context.Context) string { return "value must be well-formed" }

func (c check) MarkdownDescription(ctx context.Context) string { return c.Description(ctx) }

func (c check) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if err := c(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.Append(invalid(req.Path, req.ConfigValue.ValueString(), err))
	}
}

func invalid(at path.Path, value string, cause error) diag.Diagnostic {
	return diag.NewAttributeErrorDiagnostic(at, "Invalid "+at.String(), fmt.Sprintf("%.200q cannot be used: %v.", value, cause))
}

// validateRouting checks what no single argument shows.
func validateRouting(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) {
	var (
		typedPattern, typedTable types.String
		files                    types.List
	)
	diags.Append(config.GetAttribute(ctx, path.Root("path_pattern"), &typedPattern)...)
	diags.Append(config.GetAttribute(ctx, path.Root("table"), &typedTable)...)
	diags.Append(config.GetAttribute(ctx, path.Root("files"), &files)...)
	if typedPattern.IsNull() && files.IsNull() {
		diags.AddAttributeError(path.Root("path_pattern"), "Missing path_pattern",
			`Nothing says which files to register. Set path_pattern, as in "s3://lake/export/{table}/**", or name them in files.`)
		return
	}
	// An argument that is unknown, or invalid on its own, does not parse here.
	template, err := route.ParseTemplate(typedTable.ValueString())
	var pattern *route.Pattern
	if err == nil && !typedPattern.IsNull() {
		pattern, err = parsePattern(typedPattern.ValueString())
	}
	if err != nil {
		return
	}
	if err := template.CheckCaptures(pattern); err != nil {
		diags.Append(invalid(path.Root("table"), typedTable.ValueString(), err))
	}
}

var errBlank = errors.New("it is empty")

func parsePattern(text string) (*route.Pattern, error) { return route.ParsePattern(text, workDir()) }

func parseGlob(text string) (*route.Glob, error) { return route.ParseGlob(text, workDir()) }

func parseFile(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", errBlank
	}
	where, err := location.Absolute(text, workDir())
	if err == nil && (strings.HasSuffix(where, "/") || strings.HasSuffix(location.Folder(where), "://")) {
		err = errors.New("it names a folder; use path_pattern for that")
	}
	return where, err
}

func parseLocalFile(text string) (string, error) {
	where, err := parseFile(text)
	if err == nil && !location.IsLocal(where) {
		err = errors.New("it must be a local path")
	}
	return where, err
}

func parsePin(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", errBlank
	}
	return text, nil
}

func parseAsOf(text string) (time.Time, error) {
	at, ok := column.ParseInstant(strings.ToUpper(strings.TrimSpace(text)))
	if !ok {
		return time.Time{}, errors.New("write plantimestamp(), or a time such as 2026-01-15T09:00:00Z")
	}
	return at, nil
}
