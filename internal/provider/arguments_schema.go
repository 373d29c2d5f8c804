package provider

import (
	"maps"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
)

var codeMark = regexp.MustCompile(`\B'|'\B`)

// markdown lets descriptions mark code with apostrophes, which Go's raw strings and backticks make awkward otherwise. One inside a word stays.
func markdown(description string) string { return codeMark.ReplaceAllString(description, "`") }

const fewerGlobs = "Match several files with each glob, or name the files that you want in files_from."

// argumentSchema has the arguments that the resource and the data source share.
func argumentSchema() map[string]schema.Attribute {
	table := stringArgument("The table that each file goes to: a template such as 'default.{table}', which uses placeholders of 'path_pattern' or 'metastore.table_pattern', "+
		"or one fixed 'namespace.table'.", parsedBy(config.ParseTemplate))
	table.Required, table.Optional = true, false
	engines := listArgument("All engines that read or rewrite the tables: 'spark', 'flink', 'trino', 'athena', 'duckdb', 'pyiceberg', 'clickhouse' or 'snowflake', "+
		"each with an optional version, as in 'spark@1.10'. For Spark and Flink that is Iceberg's version, and a name alone means the newest. "+
		"A file is rejected if one of them would misread it without an error. It gets a warning if one fails on it, or was not tested on such files. "+
		"Without this argument, millisecond timestamps, two-level lists and large unsigned values are rejected, and other known trouble is a warning.", parsedBy(config.ParseEngine))
	engines.Validators = append(engines.Validators, listvalidator.SizeAtLeast(1))
	arguments := map[string]schema.Attribute{
		"path_pattern": stringArgument("Which files to register, as in 's3://lake/export/{table}/**'. '{name}' captures one path segment, or the rest of one, for 'table'. "+
			"'*' and '?' stay within a folder; '**' does not. Everything below the fixed part of the pattern is listed, and a file there that does not match is rejected. "+
			"Names that start with '_' or '.' are skipped. Required unless 'files', 'files_from' or 'metastore' is set.", parsedBy(config.ParsePattern)),
		"table": table,
		"as_of": stringArgument("Files modified after this second wait for a later run. Write 'as_of = plantimestamp()', "+
			"so that the first apply commits exactly what its plan showed, even while files arrive or change.", parsedBy(config.ParseAsOf)),
		"files": longListArgument("Register these paths instead of listing. With 'path_pattern', they are routed by it. For more than a few thousand, use 'files_from'.",
			parsedBy(config.ParseFile), "Write the paths to a file, one on each line, and name that in files_from."),
		"files_from": stringArgument("A local file with one path on each line, which takes the place of 'files' and may be of any size. Each plan and apply reads it. "+
			"It must have a path, and end in a line break.", parsedBy(config.ParseLocalFile)),
		"exclude": longListArgument("Globs of paths to skip. A relative glob applies below the fixed part of 'path_pattern', "+
			"and one without a slash, such as '*.tmp', to file names at any depth. To skip a folder at any depth, write '**/name/**'. "+
			"With 'metastore', a relative glob applies below each table's location, and one without a slash also to the names of tables, as in 'sales.tmp_*'.", parsedBy(config.ParseGlob), fewerGlobs),
		"remove_files": longListArgument("Globs, read as 'exclude' is, of files to take out of their tables and keep out, in any mode. The files themselves are not deleted. "+
			"A file that an engine wrote never matches, and one that has been compacted is an error. With 'metastore', each is an absolute location or a file's name.", parsedBy(config.ParseGlob), fewerGlobs),
		"table_logs": listArgument("The formats whose folders are read by their logs: 'delta' for '_delta_log', and 'spark_streaming' for '_spark_metadata'. "+
			"Without it, a table with such a folder is refused. It cannot be combined with 'files' or 'files_from'.", parsedBy(config.ParseTableLog)),
		"metastore":         metastoreSchema(),
		"shard":             shardSchema(),
		"engines":           engines,
		"create_namespaces": schema.BoolAttribute{Optional: true, MarkdownDescription: markdown("Whether to create a missing namespace. Defaults to 'true'.")},
		"normalize_table_names": boolArgument("Whether to make table names that need no quotes: what the pattern captures goes to lower case, " +
			"and each run of other characters than 'a-z0-9_' becomes one '_'. Defaults to 'false'."),
		"errors_file": stringArgument("A local file that plan and apply rewrite with every rejected file, as JSON Lines with 'file', 'table', 'code' and 'error'.",
			parsedBy(config.ParseLocalFile)),
		"report_file": stringArgument("A local file to which each plan is written for a reviewer: Markdown if its name ends in '.md', and one self-contained page if in '.html'.",
			parsedBy(config.ParseReportFile)),
		"overrides": schema.MapNestedAttribute{
			Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: optionSchema()}, Validators: []validator.Map{mapvalidator.NoNullValues()},
			MarkdownDescription: "Other options for single tables, by full name. An option that an entry leaves out is inherited.",
		},
	}
	maps.Copy(arguments, optionSchema())
	return arguments
}

// optionSchema has the arguments that may differ from table to table.
func optionSchema() map[string]schema.Attribute {
	options := map[string]schema.Attribute{
		"mode": stringArgument("How a table follows its source. 'append' (the default) only adds files. 'mirror' also removes the files that this source gave and no longer has, "+
			"and replaces those that changed. 'overwrite' makes the table exactly the source, so the rows of other writers go too.", parsedBy(config.ParseMode)),
		"max_shrink_percent": schema.NumberAttribute{
			Optional: true, Validators: []validator.Number{within(config.Percentages)},
			MarkdownDescription: "The share of its rows, from 0 to 100, that a table may lose in one commit, net of what it gains. Past it the table is refused. Defaults to 50.",
		},
		"on_possible_replacement": stringArgument("What 'append' does with a new file that may replace missing ones, and so double their rows: "+
			"'reject' (the default) keeps it out, and 'accept' adds it.", parsedBy(config.ParseTrust)),
		"expire_snapshots_after": stringArgument("The age, such as '\"168h\"', at which a commit expires snapshots and deletes the manifests that only they reach. "+
			"Branches and tags are kept, and no data file is deleted. By default nothing expires.", parsedBy(config.ParseAge)),
		"schema_evolution": schema.SetAttribute{
			Optional: true, ElementType: types.StringType,
			Validators: []validator.Set{setvalidator.NoNullValues(), setvalidator.ValueStringsAre(parsedBy(config.ParseEvolution))},
			MarkdownDescription: markdown("The changes allowed to the schema of an existing table: 'add_columns', 'relax_columns' (required to optional) and " +
				"'promote_types' (int to long, float to double, more decimal digits). Defaults to all three. The plan shows each change."),
		},
		"required_columns": listArgument("Dotted paths of columns that every file must have, without nulls. They are required in a new table, and never relaxed in an existing one.",
			parsedBy(config.ParseColumnPath)),
		"on_incompatible_schema": stringArgument("What happens when some files do not fit the schema of their table: 'refuse_table' (the default) commits nothing to that table, "+
			"and 'skip_files' rejects only those files.", parsedBy(config.ParseIncompatibility)),
		"on_unchecked_file": stringArgument("What happens to a file that cannot be proven safe, such as an ORC or Avro file that 'formats' does not name, one that an engine misreads, or one without the statistics to prove a required column: "+
			"'reject' (the default) keeps it out, and 'accept' adds it on trust.", parsedBy(config.ParseTrust)),
		"on_possibly_retired_file": stringArgument("What happens to an old file whose rows the table may already have, where the snapshots that would tell have expired: "+
			"'reject' (the default) keeps it out, and 'accept' adds it.", parsedBy(config.ParseTrust)),
		"read_data": stringArgument("Whether to read the values in new Parquet files. 'never' (the default) goes by their footers. 'when_needed' reads the columns in doubt "+
			"of a file that its footer cannot prove right, or whose statistics are suspect. 'always' takes every metric from the values.", parsedBy(config.ParseReadData)),
		"repair_metrics": schema.BoolAttribute{Optional: true, MarkdownDescription: markdown("Whether to fix the harmful metrics and partition summaries " +
			"that an audit finds among registered files, such as release 0.1.0 could write. It rewrites only manifests. Defaults to 'false'; " +
			"while it is set, each plan reads all manifests and footers.")},
		"null_partition_values": schema.ListAttribute{
			Optional: true, ElementType: types.StringType, Validators: []validator.List{listvalidator.NoNullValues()},
			MarkdownDescription: markdown("The values of 'key=value' folders that mean null, such as '[\"NULL\"]', beside Hive's '__HIVE_DEFAULT_PARTITION__'."),
		},
		"source_time_zone": stringArgument("The zone, such as 'UTC' or 'America/Los_Angeles', of the partition values that a Delta log or a metastore states as times without one. "+
			"It is that of the session which wrote them. Without it, such a table is refused.", parsedBy(config.ParseZone)),
		"hive_partitioning": schema.BoolAttribute{Optional: true, MarkdownDescription: markdown("Whether 'key=value' folders give partition values. Defaults to 'true'.")},
		"partition_column_types": schema.MapAttribute{
			Optional: true, ElementType: types.StringType,
			Validators: []validator.Map{mapvalidator.NoNullValues(), mapvalidator.ValueStringsAre(parsedBy(config.ParseType))},
			MarkdownDescription: markdown("The Iceberg types of the columns of a new table that exist only in folder names. " +
				"By default such a column is 'long' or 'date' if all its values are, and 'string' otherwise."),
		},
		"partition_fields": listArgument("The partitioning of a new table: 'col', 'year(col)', 'month(col)', 'day(col)', 'hour(col)', 'bucket(col, N)', 'truncate(col, N)' or 'void(col)'. "+
			"Defaults to one field for each 'key=value' folder; '[]' leaves the table unpartitioned.", parsedBy(config.ParsePartitionField)),
		"sort_fields": listArgument("The sort order of a new table, each entry as '<field> [asc|desc] [nulls first|nulls last]'. It guides later writes; registered files are not claimed to be sorted.",
			parsedBy(config.ParseSortField)),
		"table_properties": schema.MapAttribute{
			Optional: true, ElementType: types.StringType, MarkdownDescription: "The properties of a new table.",
			Validators: []validator.Map{mapvalidator.NoNullValues(), mapvalidator.KeysAre(parsedBy(config.ParsePropertyKey))},
		},
		"table_location": stringArgument("Where a new table lives: a template with the placeholders of 'table', such as 's3://warehouse/sales/{table}'. "+
			"It may be the folder of the table in the lake, so that the vended credentials of a catalog reach the files. Defaults to the catalog's choice.", parsedBy(config.ParseLocation)),
		"format_version": schema.NumberAttribute{
			Optional: true, Validators: []validator.Number{within(config.FormatVersions)},
			MarkdownDescription: "The Iceberg format version of a new table: 1, 2 (the default) or 3.",
		},
	}
	maps.Copy(options, columnOptionSchema())
	return options
}

func boolArgument(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: markdown(description)}
}

func stringArgument(description string, v validator.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: markdown(description), Validators: []validator.String{v}}
}

func listArgument(description string, each validator.String) schema.ListAttribute {
	return schema.ListAttribute{
		Optional: true, ElementType: types.StringType, MarkdownDescription: markdown(description),
		Validators: []validator.List{listvalidator.NoNullValues(), listvalidator.ValueStringsAre(each)},
	}
}
