package metastore

import (
	"cmp"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

// provider is the format of one of Spark's datasource tables, and "" for a table that is read through its SerDe.
func (t *Table) provider() string {
	if name := strings.ToLower(strings.TrimSpace(t.Parameters.Get("spark.sql.sources.provider"))); name != "hive" {
		return name
	}
	return ""
}

// setting looks where Hive does: the table's own properties beat its SerDe's.
func (t *Table) setting(key string) string {
	return cmp.Or(t.Parameters.Get(key), t.Settings.Get(key))
}

// path is where the table lies. The location of a datasource table may be a dummy.
func (t *Table) path() string {
	if t.provider() != "" || t.isDelta() {
		return cmp.Or(t.Settings.Get("path"), t.Location)
	}
	return t.Location
}

// listsPartitions is false where Spark takes the folders for the partitions, whatever the metastore has.
func (t *Table) listsPartitions() bool {
	return t.provider() == "" || t.Parameters.Is("spark.sql.partitionProvider", "catalog")
}

func (t *Table) handler() string { return t.Parameters.Get("storage_handler") }

func (t *Table) isDelta() bool {
	return t.provider() == "delta" || t.Parameters.Is("table_type", "delta") || t.handler() == "io.delta.hive.DeltaStorageHandler"
}

func (t *Table) isORC() bool {
	return strings.Contains(strings.ToLower(cmp.Or(t.provider(), className(t.InputFormat), className(t.SerDe), t.Parameters.Get("classification"))), "orc")
}

// The entries that are skipped, by the nouns under which they are counted.
const (
	view     = "view"
	iceberg  = "Iceberg table"
	link     = "link"
	excluded = "excluded table"
)

// skippedAs is "" for a table that has files to give.
func (t *Table) skippedAs() string {
	switch {
	case t.IsLink:
		return link
	case strings.HasSuffix(strings.ToUpper(t.Type), "VIEW"):
		return view
	case t.Parameters.Is("table_type", "iceberg"), t.provider() == "iceberg", strings.Contains(t.handler(), "Iceberg"):
		return iceberg
	}
	return ""
}

// rewrite is the remedy for a table that only an engine can read.
const rewrite = "Rewrite it with an engine, as in CREATE TABLE ... AS SELECT"

// refuse words the refusal of a table. Its reason follows the table's name.
func refuse(topic, format string, args ...any) *finding.Finding {
	return finding.New(finding.TableRefused, format, args...).About(topic)
}

var providers = []string{
	"parquet", "org.apache.spark.sql.parquet", "org.apache.spark.sql.execution.datasources.parquet.parquetfileformat",
	"orc", "org.apache.spark.sql.hive.orc", "org.apache.spark.sql.execution.datasources.orc", "org.apache.spark.sql.execution.datasources.orc.orcfileformat",
	"avro", "com.databricks.spark.avro", "org.apache.spark.sql.avro.avrofileformat",
}

const formatTopic = "The source table is not in Parquet, ORC or Avro"

// checkKind refuses a table whose rows are not those of the files in its folders.
func (t *Table) checkKind() *finding.Finding {
	switch {
	case t.Parameters.Is("transactional", "true"), strings.EqualFold(t.Type, "GOVERNED"):
		return refuse("The source table is transactional", "is an ACID table, whose folders also hold deleted and uncommitted rows. %s", rewrite)
	case t.isSymlink():
		return t.checkFormat("")
	case t.isDelta():
		return nil
	case t.handler() != "":
		return refuse(formatTopic, "is read by the storage handler %s, and not from files. %s", t.handler(), rewrite)
	case t.provider() != "" && !slices.Contains(providers, t.provider()):
		return refuse(formatTopic, "has the format %s, whose files Iceberg cannot take. %s", t.provider(), rewrite)
	case t.Parameters.Is("projection.enabled", "true"):
		return t.refuseProjection()
	}
	return cmp.Or(checkSettings(t.Parameters), t.checkReading(), t.checkOptions())
}

func (s *Storage) isSymlink() bool { return strings.Contains(s.InputFormat, "SymlinkTextInputFormat") }

// The classes that read Parquet, ORC and Avro files as they lie, without their packages. Hudi's, for one, end in the same words.
var (
	inputFormats = []string{"MapredParquetInputFormat", "DeprecatedParquetInputFormat", "OrcInputFormat", "AvroContainerInputFormat"}
	serDes       = []string{"ParquetHiveSerDe", "OrcSerde", "AvroSerDe"}
)

func className(full string) string { return full[strings.LastIndexByte(full, '.')+1:] }

func (s *Storage) namesFormat() bool { return s.InputFormat != "" || s.SerDe != "" }

// checkFormat is for the storage of a table or a partition that Hive reads. Glue lets an entry go without classes, and classification then has to do.
func (s *Storage) checkFormat(classification string) *finding.Finding {
	switch input, serDe := className(s.InputFormat), className(s.SerDe); {
	case s.isSymlink():
		return refuse("The source table is a list of symlinks", "is a symlink table, whose folders hold lists of files. "+
			"If they are a Delta table's, register its folder through path_pattern and table_logs. Otherwise name them in the files of a second resource")
	case input == "TextInputFormat":
		return refuse(formatTopic, "holds text files, which Iceberg cannot take. %s", rewrite)
	case input != "" && !slices.Contains(inputFormats, input):
		return refuse(formatTopic, "is read by %s, and not as plain Parquet, ORC or Avro. %s", s.InputFormat, rewrite)
	case serDe != "" && !slices.Contains(serDes, serDe):
		return refuse(formatTopic, "is read by %s, and not as plain Parquet, ORC or Avro. %s", s.SerDe, rewrite)
	case !s.namesFormat() && !slices.Contains(providers, strings.ToLower(classification)):
		return refuse(formatTopic, "does not say that its files are Parquet, ORC or Avro. Give it its input format and SerDe")
	}
	return nil
}

func (s *Storage) checkReading() *finding.Finding {
	if s.IsScattered {
		return refuse("The source table has files outside its partitions", "keeps files in skewed folders or additional locations, which are not followed. %s", rewrite)
	}
	return checkSettings(s.Settings)
}

// byPosition are the switches that have an engine match a file's columns by their order.
var byPosition = []string{"parquet.column.index.access", "orc.column.index.access", "orc.force.positional.evolution", "positionalFieldMatching"}

const readingTopic = "The source table is read with special settings"

func checkSettings(p Parameters) *finding.Finding {
	for _, key := range byPosition {
		if p.Is(key, "true") {
			return refuse(readingTopic, "sets %s, so the columns of its files count by their position, where Iceberg goes by their names. "+
				"If the names in all files are the table's, unset that. Otherwise rewrite it with an engine", key)
		}
	}
	return nil
}

// sparkOptions change which files Spark reads, or what it makes of them. Each has the value that does not.
var sparkOptions = [][2]string{
	{"recursiveFileLookup", "false"}, {"pathGlobFilter", ""}, {"modifiedBefore", ""}, {"modifiedAfter", ""}, {"basePath", ""}, {"paths", ""},
	{"avroSchema", ""}, {"avroSchemaUrl", ""}, {"ignoreExtension", "true"}, {"datetimeRebaseMode", "corrected"}, {"int96RebaseMode", "corrected"},
}

func (t *Table) checkOptions() *finding.Finding {
	for _, option := range sparkOptions {
		if t.provider() != "" && t.Settings.Get(option[0]) != "" && !t.Settings.Is(option[0], option[1]) {
			return refuse(readingTopic, "has the option %s, which changes what Spark reads. Register its files through path_pattern, or rewrite it with an engine", option[0])
		}
	}
	return nil
}
