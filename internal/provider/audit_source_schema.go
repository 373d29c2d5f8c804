package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/datasource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	resourceschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
)

func (d *auditSource) Schema(ctx context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	fact := func(description string) schema.Attribute {
		return schema.StringAttribute{Computed: true, MarkdownDescription: description}
	}
	count := func(description string) schema.Attribute {
		return schema.Int64Attribute{Computed: true, MarkdownDescription: description}
	}
	phrases := func(description string) schema.Attribute {
		return schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
	}
	attributes := map[string]schema.Attribute{
		"expected_tables": schema.SetAttribute{
			Optional: true, ElementType: types.StringType,
			Validators: []validator.Set{setvalidator.NoNullValues(), setvalidator.ValueStringsAre(parsedBy(config.ParseTableName))},
			MarkdownDescription: markdown("Full names of tables to audit even if the source has no file for them, such as 'keys(iceberg_file_registration.lake.tables)'. " +
				"Without it, a table whose whole folder is gone is not looked at."),
		},
		"passed":        schema.BoolAttribute{Computed: true, MarkdownDescription: "Whether there is no finding."},
		"finding_count": count("The number of all findings."),
		"findings": schema.ListNestedAttribute{
			Computed: true, MarkdownDescription: fmt.Sprintf("The first %d findings, ordered by table and path.", mostFindings),
			NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
				"table": fact("The full name of the table, or empty for a path that goes to none."),
				"file":  fact("The location of the file, or empty if the finding is about a whole table or partition."),
				"code":  fact("The finding code."),
				"error": fact("The cause and the remedy."),
			}},
		},
		"tables": schema.MapNestedAttribute{
			Computed: true, MarkdownDescription: "Each table that was audited, by full name.",
			NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
				"passed":        schema.BoolAttribute{Computed: true, MarkdownDescription: "Whether the table has no finding."},
				"finding_count": count("The number of its findings."),
				"source_files":  count("The readable files that the source has for it, leaving out those without rows."),
				"source_rows":   count("The rows in those files."),
				"table_files":   count("The data files of its current snapshot."),
				"table_rows":    count("The rows in those files, by its manifests. Of row deletes, only the source's own deletion vectors are subtracted."),
				"compared":      phrases("What was compared, and for how many files. The wording may change."),
				"not_compared":  phrases("What could not be compared, and for how many files. It does not fail the audit. The wording may change."),
			}},
		},
	}
	for name, argument := range forAudit(argumentSchema()) {
		attributes[name] = argument
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: markdown("Compares tables with their source, for a 'check' block or a sign-off. " +
			"It takes the arguments of 'iceberg_file_registration', writes nothing and uses no cache."),
		Attributes: attributes,
		Blocks: map[string]schema.Block{"timeouts": timeouts.BlockWithOpts(ctx, timeouts.Opts{
			ReadDescription: "A limit on the audit, such as `\"30m\"`. There is none by default.",
		})},
	}
}

// auditedArguments are the arguments of a registration that bear on an audit.
var auditedArguments = map[string]string{
	"path_pattern":          "The files of the source, as in the resource. Required unless 'files', 'files_from' or 'metastore' is set.",
	"table":                 "The table that each file should be in, as in the resource.",
	"files":                 "The paths of the source, instead of a listing.",
	"files_from":            "A local file with the paths of the source, as in the resource.",
	"exclude":               "Globs of paths that are not part of the source.",
	"table_logs":            "The formats whose folders are read by their logs, as in the resource.",
	"metastore":             "The metastore whose tables are the source, as in the resource.",
	"shard":                 "Audits only the tables of one shard, as in the resource. Those of other shards in 'expected_tables' are left to them.",
	"source_time_zone":      "The zone of partition values that are times without one, as in the resource.",
	"remove_files":          "Globs of files that should not be in their tables.",
	"as_of":                 "Files modified after this second need not be in their tables yet.",
	"hive_partitioning":     "Whether 'key=value' folders give partition values. Defaults to 'true'.",
	"null_partition_values": "The values of folders that mean null, as in the resource.",
	"read_data": "Whether to read the values in Parquet files: 'never' (the default) reads only footers, " +
		"'when_needed' also the columns of which an entry says something that the footer does not confirm, and 'always' all of them.",
	"overrides": "Other options for single tables, by full name.",
}

// forAudit describes each argument by what it does in an audit.
func forAudit(arguments map[string]resourceschema.Attribute) map[string]resourceschema.Attribute {
	for name, argument := range arguments {
		description, bears := auditedArguments[name]
		if !bears {
			description = "No effect. It is accepted so that the arguments of a resource can be pasted."
		}
		description = markdown(description)
		switch a := argument.(type) {
		case resourceschema.StringAttribute:
			a.MarkdownDescription = description
			arguments[name] = a
		case resourceschema.BoolAttribute:
			a.MarkdownDescription = description
			arguments[name] = a
		case resourceschema.NumberAttribute:
			a.MarkdownDescription = description
			arguments[name] = a
		case resourceschema.ListAttribute:
			a.MarkdownDescription = description
			arguments[name] = a
		case resourceschema.SetAttribute:
			a.MarkdownDescription = description
			arguments[name] = a
		case resourceschema.MapAttribute:
			a.MarkdownDescription = description
			arguments[name] = a
		case resourceschema.SingleNestedAttribute:
			a.MarkdownDescription = description
			arguments[name] = a
		case resourceschema.MapNestedAttribute:
			a.MarkdownDescription, a.NestedObject.Attributes = description, forAudit(a.NestedObject.Attributes)
			arguments[name] = a
		}
	}
	return arguments
}
