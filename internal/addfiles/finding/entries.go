package finding

// Entries has every code. After a change, run: go test ./internal/addfiles/finding -update
var Entries = []Entry{
	{
		Code: UnmatchedPath, Section: "The path", Topic: "Files that path_pattern does not match",
		Meaning: "The file lies below the fixed part of `path_pattern`, but does not match it. `provider::iceberg::route` lets you try a pattern.",
		Remedy:  "Widen `path_pattern`, or add the path to `exclude`.",
	},
	{
		Code: BadTableName, Topic: "A folder name that cannot be a table name",
		Meaning: "A part of the path that `table` uses holds a dot, whitespace, an unprintable or decomposed character, or one of `\\ % ? #`. These could change the table's namespace or location.",
		Remedy:  "Set `normalize_table_names = true`, exclude the folder, or register it through a second resource with a fixed `table`.",
	},
	{
		Code: BadPath, Topic: "A path that a table cannot hold",
		Meaning: "The path is not valid UTF-8, is that of a copy that `convert_files` made, or would give its copy too long a path.",
		Remedy:  "Rename the file, or exclude it.",
	},
	{
		Code: NotAPartition, Topic: "Files in folders that are no partition",
		Meaning: "The file lies below the location of a [metastore's](metastore.md) table, but not directly in the folder of one of its partitions. It keeps no other file out.",
		Remedy:  "If its rows belong to the table, add the partition to the metastore, or move the file into one. Otherwise add its folder to `exclude`.",
	},
	{
		Code: FileChanged, Section: "The table's past", Topic: "Registered files were written again",
		Meaning: "A registered file now has another size, or a footer that differs from its entry in the table. Queries that reach it fail or lose rows. A touch or an identical upload is no change.",
		Remedy:  "Restore the original file, or set `mode = \"mirror\"` to replace it in the table.",
	},
	{
		Code: FileMissing, Topic: "Registered files are gone from storage",
		Meaning: "The table's current snapshot has the file, but storage does not.",
		Remedy:  "Restore the file, or take it out with `remove_files` or `mode = \"mirror\"`. If one of those is set already, the plan says what stops it.",
	},
	{
		Code: PossiblyRetired, Topic: "The table may have had these files before",
		Meaning: "Part of the table's history has expired, and the file is old enough to have been registered and then compacted or deleted. Or the table once had a file of this path with other content. Or the file has field ids, lies in the table's own `data/` folder [in the lake](locations.md#on-top-of-the-lake), and is in no ancestor of `main`.",
		Remedy:  "If its rows were never in the table, set `on_possibly_retired_file = \"accept\"`. Otherwise exclude it or move it away.",
	},
	{
		Code: PossibleReplacement, Topic: "New files may repeat rows that the table has",
		Meaning: "Under `append`: its partition has a registered file that is gone from storage, or all earlier files of its partition folder were compacted and have vanished. Under the other modes: another file of its partition is rejected or newer than `as_of`, or the provider cannot tell which rows the partition's compacted files hold.",
		Remedy:  "Fix that cause, or under `append` set `mode = \"mirror\"` to follow the lake. If the file replaces nothing, set `on_possible_replacement = \"accept\"`.",
	},
	{
		Code: FileCompacted, Topic: "remove_files names files that were compacted",
		Meaning: "`remove_files` names the file, but an engine has moved its rows to other files, where they would stay.",
		Remedy:  "Move it from `remove_files` to `exclude`. To remove its rows, set `mode = \"mirror\"`, or delete them with a query engine.",
	},
	{
		Code: PathMarkedDeleted, Topic: "Snapshot expiry could delete these files",
		Meaning: "A retained snapshot marks this path as deleted, and `gc.enabled` is not `false`. An engine's snapshot expiry could then delete the file while the table uses it. Under `mirror` and `overwrite` the table is refused.",
		Remedy:  "Set the table's property `gc.enabled` to `false`, or give the file a new name.",
	},
	{
		Code: ForeignTable, Topic: "The folder belongs to a table with its own log",
		Meaning: "The folder belongs to Delta Lake, Hudi, Hive ACID, Spark Structured Streaming or another Iceberg table, whose log may have removed files that are still there. The table is refused.",
		Remedy:  "Name its format in `table_logs` if it is Delta Lake (`\"delta\"`) or Spark's streaming sink (`\"spark_streaming\"`). Otherwise exclude the folder, and convert that table with a tool that reads its log.",
	},
	{
		Code: UnknownFormat, Section: "Reading the file", Topic: "Files that are not Parquet, ORC or Avro",
		Meaning: "The file's first bytes are not those of Parquet, ORC or Avro. Its name plays no part.",
		Remedy:  "Convert the file to Parquet, or exclude it.",
	},
	{
		Code: FileNotFound, Topic: "Files that do not exist",
		Meaning: "An entry of `files` does not exist, a link is broken, or the file vanished after the listing.",
		Remedy:  "Check the path, then plan again.",
	},
	{
		Code: AccessDenied, Topic: "Files that the provider may not read",
		Meaning: "Storage refused to hand out the file.",
		Remedy:  "Give the provider's credentials read access to the file.",
	},
	{
		Code: ReadFailed, Topic: "Storage failed to deliver files",
		Meaning: "Five attempts failed, the file was replaced after the listing, or it is not a regular file. The message has the store's answer.",
		Remedy:  "Plan again, which tries the file again.",
	},
	{
		Code: CorruptFile, Topic: "Damaged or unfinished files",
		Meaning: "The file is empty or cut off, has no columns, or its footer cannot be decoded or is past a limit. With `read_data`, also if its pages cannot be decoded.",
		Remedy:  "Write the file again, or exclude it. If it is still being written, plan again later.",
	},
	{
		Code: EncryptedFile, Topic: "Encrypted files",
		Meaning: "The footer or the columns use Parquet encryption.",
		Remedy:  "Rewrite the file without Parquet encryption, or exclude it.",
	},
	{
		Code: UnsupportedType, Section: "Its columns", Topic: "A column type that Iceberg does not have",
		Meaning: "A column has a type that Iceberg lacks or that needs format version 3, holds only nulls and so has no type, or has no name. If [`convert_files`](converting.md) or `ignore_columns` would let the file in, the message says so.",
		Remedy:  "Rewrite the file with a type that Iceberg has, or exclude it.",
	},
	{
		Code: UnsignedOverflow, Topic: "Unsigned integers of 2^31 and more",
		Meaning: "An unsigned 32-bit column reaches 2^31, which some engines read as a negative number.",
		Remedy:  "Set `convert_files = true`, or rewrite the column as a signed 64-bit integer. If all your engines read it correctly, list them in `engines`.",
	},
	{
		Code: PinViolated, Topic: "A required column is missing or holds nulls",
		Meaning: "A column in `required_columns` is missing from the file, or holds nulls.",
		Remedy:  "Fix the data, exclude the file, or take the column out of `required_columns`.",
	},
	{
		Code: UncheckedFormat, Topic: "ORC or Avro files",
		Meaning: "It is an ORC or Avro file, and `formats` does not name that format.",
		Remedy:  "Name its format in `formats` to have it checked, or set `on_unchecked_file = \"accept\"` to add it unchecked.",
	},
	{
		Code: UnprovenColumn, Topic: "Files without the statistics to check a column",
		Meaning: "No statistics prove that a required column has no nulls, or that an unsigned one stays below 2^31. [`read_data`](reading-values.md) can check the values instead.",
		Remedy:  "Rewrite the file with statistics, or set `on_unchecked_file = \"accept\"` to add it unchecked.",
	},
	{
		Code: MisreadColumn, Topic: "An engine would misread these files",
		Meaning: "An [engine](engines.md) returns wrong results without any error, as for a timestamp in milliseconds, a two-level list, [Julian dates or wrong statistics](writers.md). If [`convert_files`](converting.md) would let the file in, the message says so.",
		Remedy:  "Rewrite the file. If all your engines read it correctly, list them in `engines`. `on_unchecked_file = \"accept\"` adds it as it is.",
	},
	{
		Code: LossyCast, Topic: "A copy would change values",
		Meaning: "The file's [copy](converting.md#no-value-changes) would change a value. The message names it and its column.",
		Remedy:  "Give the column a type in `column_types` that holds its values, if there is one. Otherwise put it in `ignore_columns`, or exclude the file.",
	},
	{
		Code: FieldIDConflict, Topic: "Field ids in the files point to other columns",
		Meaning: "Engines would follow the field ids in the file to other columns, or only some of its columns have one.",
		Remedy:  "Rewrite the file without field ids, which `convert_files = true` does in a copy, or register it into a table of its own.",
	},
	{
		Code: SchemaIncompatible, Topic: "Files whose columns do not fit the table",
		Meaning: "The file's schema clashes with the table's or with that of more files, or needs a change that `schema_evolution` does not allow. The table is refused, unless `on_incompatible_schema = \"skip_files\"`.",
		Remedy:  "Rewrite the file to fit the table, exclude it, or allow the change in `schema_evolution`.",
	},
	{
		Code: PartitionFolderInvalid, Section: "Its partition", Topic: "Partition folders that cannot be read",
		Meaning: "A folder key is repeated, or its value is not of the partition field's type.",
		Remedy:  "Rename the folder, correct `partition_column_types`, or set `hive_partitioning = false`.",
	},
	{
		Code: PartitionMismatch, Topic: "Files whose values contradict their folder",
		Meaning: "The file's own column contradicts its folder, or the folder's value would read as null.",
		Remedy:  "Move or split the file so that its folder is true, or set `hive_partitioning = false`.",
	},
	{
		Code: PartitionSpans, Topic: "Files with rows of several partitions",
		Meaning: "The file's rows fall in more than one partition. [`convert_files`](converting.md) can make a copy of each part.",
		Remedy:  "Split the file by partition, or partition the table more coarsely.",
	},
	{
		Code: PartitionUnknown, Topic: "Files whose partition is not known",
		Meaning: "Neither the file's folder nor its statistics give its [partition](partitioning.md). [`read_data`](reading-values.md) can take it from the values.",
		Remedy:  "Put the file in a `key=value` folder for that field, or rewrite it with statistics.",
	},
	{
		Code: TableMissing, Section: "Its table", Topic: "No file gives the table a schema",
		Meaning: "The table does not exist, and none of its files gives a schema to create it from. The message quotes the file's own problem.",
		Remedy:  "Fix the file's own problem, add a readable Parquet file, or create the table first.",
	},
	{
		Code: IDsMismatch, Topic: "The catalog has renumbered the columns",
		Meaning: "A manifest of the table was written for other field, schema or partition spec ids than the [catalog keeps](catalogs.md#field-ids), so queries may miss rows or mix up columns. The table is refused.",
		Remedy:  "Drop the table without purging its files, and apply again. Copy out first any rows that engines added to it.",
	},
	{
		Code: TableRefused, Topic: "The table cannot take files",
		Meaning: "The file may be fine, but its table is refused. `refused_tables` says why.",
		Remedy:  "Fix the cause and plan again; the file itself may be fine.",
	},
	{
		Code: CommitFailed, Topic: "The commit failed",
		Meaning: "The commit certainly did not land: the catalog or storage refused it, a reviewed file vanished or changed, or the table no longer fitted the plan.",
		Remedy:  "Nothing was committed to this table. Fix the cause and apply again.",
	},
	{
		Code: CommitUnknown, Topic: "It is not known whether the commit landed",
		Meaning: "The catalog's answer was lost, and reloading the table did not tell whether the commit landed.",
		Remedy:  "Apply again: files that did land are recognised and not added twice.",
	},
}
