package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/datasource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func (d *reportSource) Schema(ctx context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	fact := func(description string) schema.Attribute {
		return schema.StringAttribute{Computed: true, MarkdownDescription: markdown(description)}
	}
	count := func(description string) schema.Attribute {
		return schema.Int64Attribute{Computed: true, MarkdownDescription: markdown(description)}
	}
	flag := func(description string) schema.Attribute {
		return schema.BoolAttribute{Computed: true, MarkdownDescription: markdown(description)}
	}
	list := func(description string, attributes map[string]schema.Attribute) schema.Attribute {
		return schema.ListNestedAttribute{Computed: true, MarkdownDescription: markdown(description), NestedObject: schema.NestedAttributeObject{Attributes: attributes}}
	}
	attributes := map[string]schema.Attribute{
		"rows": list("The report rows, ordered by table.", map[string]schema.Attribute{
			"table": fact("The full name of the table."),
			"row_type": fact("'schema' for each distinct file schema, 'create' for a missing table, 'unreadable' for files without a usable schema, " +
				"'unchecked' for ORC and Avro files that 'formats' does not name, and last a 'summary'."),
			"schema_key": fact("A short label for a file schema."),
			"schema":     fact("The file schema with its fields sorted by name, or the schema of the new table, as Iceberg JSON."),
			"num_files":  count("The files that the row covers."),
			"changes": schema.ListAttribute{
				Computed: true, ElementType: types.StringType,
				MarkdownDescription: "What a schema changes in an existing table, the columns of a new table, or the totals and table-level changes of a summary.",
			},
			"allowed":            flag("Whether what the row covers may go ahead."),
			"reason":             fact("Why not or, in a summary, the consequence."),
			"would_create_table": flag("Whether an apply would create the table."),
		}),
		"removals": list("What an apply would take out of each table that loses or replaces a file, ordered by table.", map[string]schema.Attribute{
			"table":              fact("The full name of the table."),
			"removed_files":      count("The files that leave the table for good."),
			"removed_rows":       count("The rows in those files."),
			"other_writers_rows": count("Those of 'removed_rows' that other writers gave."),
			"replaced_files":     count("The files that are registered anew under the same path."),
			"replaced_rows":      count("The rows that those files had."),
			"replacing_rows":     count("The rows that they have now."),
		}),
		"errors": list(fmt.Sprintf("The first %d error rows, ordered by table and path.", mostErrorRows), map[string]schema.Attribute{
			"file":  fact("The absolute location of the file."),
			"table": fact("The full name of its table, or empty if it has none."),
			"code":  fact("The finding code."),
			"error": fact("The cause and the remedy."),
		}),
		"schema_changes": list("What an apply would change in the schemas of existing tables, ordered by table. Each change stands once.", map[string]schema.Attribute{
			"table": fact("The full name of the table."),
			"action": fact("'add', 'relax' (required to optional), 'promote' (to a wider type), 'rename', or 'unite' (another column is dropped, and its values go to this one). " +
				"For a source that declares its columns, also 'drop', 'comment' and 'move'."),
			"column":        fact("The dotted path of the column after the change."),
			"type":          fact("Its type after the change, with all that is nested in it."),
			"previous_type": fact("Its type before a 'promote', and otherwise empty."),
			"previous_name": fact("Its name before a 'rename', the name of the column that a 'unite' drops, and otherwise empty."),
		}),
		"warnings": list("Every warning: first those about the whole registration, then by table.", map[string]schema.Attribute{
			"table":   fact("The full name of the table, or empty if the warning is about the whole registration."),
			"code":    fact("The [warning code](../guides/findings.md#warnings)."),
			"message": fact("The text, whose wording may change."),
		}),
		"blocked_tables": schema.ListAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "The tables that the summary counts as blocked: refused ones, those that cannot be created, and folders whose names no table can have.",
		},
		"errors_by_code": schema.MapAttribute{Computed: true, ElementType: types.Int64Type, MarkdownDescription: errorsByCodeDescription},
		"error_count":    count("All error rows."),
		"skipped_count":  count(skippedDescription),
	}
	// An attribute of a resource's schema satisfies a data source's interface too.
	for name, argument := range argumentSchema() {
		attributes[name] = argument
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: markdown("The dry run of 'iceberg_file_registration' as typed rows, for outputs, checks and policy. It takes the same arguments and commits nothing."),
		Attributes:          attributes,
		Blocks: map[string]schema.Block{"timeouts": timeouts.BlockWithOpts(ctx, timeouts.Opts{
			ReadDescription: "A limit on the scan, such as `\"30m\"`. There is none by default.",
		})},
	}
}
