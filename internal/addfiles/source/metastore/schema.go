package metastore

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/sparkschema"
)

// sparkSchemaKey holds the schema as Spark has it, with the letter case that a metastore loses.
const sparkSchemaKey = "spark.sql.sources.schema"

// declare returns the columns and the partitioning of a table of plain files.
func declare(t *Table) (*source.Declaration, error) {
	declared := &source.Declaration{FilesDecideZones: true}
	var (
		keys []string
		err  error
	)
	if t.provider() == "" {
		declared.Root, keys, err = hiveSchema(t)
	} else {
		declared.Root, keys, err = datasourceSchema(t)
	}
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		at := slices.IndexFunc(declared.Root.Children, func(f *column.Field) bool { return strings.EqualFold(f.Name, key) })
		if at < 0 || declared.Root.Children[at].Type.Nested() || slices.Contains(declared.Partitioning, declared.Root.Children[at].Name) {
			return nil, fmt.Errorf("its partition key %q is not one column of a simple type", key)
		}
		declared.Partitioning = append(declared.Partitioning, declared.Root.Children[at].Name)
	}
	if len(declared.Root.Children) == len(keys) {
		return nil, errors.New("it declares no column that its files would hold")
	}
	if t.isORC() {
		dropZones(t, declared)
	}
	return declared, nil
}

// dropZones gives timestamps the type that ORC files have, for a table that has no file yet to decide that.
func dropZones(t *Table, declared *source.Declaration) {
	for path := range declared.Root.Walk() {
		saysZone := func(c Column) bool {
			return strings.EqualFold(c.Name, path[0].Name) && strings.Contains(strings.ToLower(c.Type), "local time zone")
		}
		if f := path.Field(); f.Type.Kind == column.TimestampTz && !slices.Contains(declared.Partitioning, path[0].Name) && !slices.ContainsFunc(t.Columns, saysZone) {
			f.Type = column.Of(column.Timestamp)
		}
	}
}

// hiveSchema prefers Spark's schema as Spark does: for as long as it differs from the metastore's in letter case alone.
func hiveSchema(t *Table) (root *column.Field, keys []string, err error) {
	if root, err = parseColumns(slices.Concat(t.Columns, t.PartitionKeys)); err != nil {
		return nil, nil, err
	}
	if ofSpark, err := sparkSchema(t.Parameters); err == nil && isAlike(root, ofSpark.Root) {
		respell(root, ofSpark.Root)
	}
	return root, namesOf(t.PartitionKeys), checkAvroSchema(t)
}

var paddedText = regexp.MustCompile(`(?i)\bchar\s*\(`)

// cautions are for the columns whose values may read otherwise than through Hive. Spark pads a datasource table's text when it writes.
func cautions(t *Table) (all finding.Warnings) {
	for _, c := range t.Columns {
		if t.provider() == "" && paddedText.MatchString(c.Type) {
			all = append(all, finding.Warn(finding.CharUnpadded, "column %q has Hive's type char, whose text Hive and Spark pad with blanks when they read it. "+
				"Iceberg's readers give it as the files have it, so compare it through rtrim()", c.Name))
		}
	}
	return all
}

func namesOf(columns []Column) (names []string) {
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}

func isAlike(a, b *column.Field) bool {
	return strings.EqualFold(a.Name, b.Name) && a.Type == b.Type && slices.EqualFunc(a.Children, b.Children, isAlike)
}

// respell gives a field the names of one that is alike, and its comments where the metastore has none.
func respell(f, like *column.Field) {
	f.Name, f.Doc = like.Name, cmp.Or(f.Doc, like.Doc)
	for i, child := range f.Children {
		respell(child, like.Children[i])
	}
}

// datasourceSchema does not look at the metastore's own columns, which may be dummies, unless some other program than Spark made the entry.
func datasourceSchema(t *Table) (*column.Field, []string, error) {
	schema, err := sparkSchema(t.Parameters)
	if errors.Is(err, errNoSparkSchema) && !t.hasDummyColumns() {
		return hiveSchema(t)
	}
	if err != nil {
		return nil, nil, err
	}
	for path := range schema.Root.Walk() {
		f := path.Field()
		if value := strings.ToUpper(schema.Metadata(f).Text("EXISTS_DEFAULT")); value != "" && value != "NULL" && !strings.HasPrefix(value, "CAST(NULL AS ") {
			return nil, nil, fmt.Errorf("column %q has a default, which Spark shows for the files that lack the column, where Iceberg would show null", path)
		}
		// Spark reads every column of a file as nullable, whatever the schema says.
		f.Required = len(path) > 1 && path[len(path)-2].Type.Kind == column.Map && f.Name == column.KeyName
	}
	keys, err := numbered(t.Parameters, sparkSchemaKey+".numPartCols", sparkSchemaKey+".partCol.")
	if keys == nil {
		keys = namesOf(t.PartitionKeys)
	}
	if err == nil && t.listsPartitions() && !slices.EqualFunc(keys, namesOf(t.PartitionKeys), strings.EqualFold) {
		err = fmt.Errorf("its properties name the partition columns %q, and the metastore %q", keys, namesOf(t.PartitionKeys))
	}
	return schema.Root, keys, err
}

// hasDummyColumns knows what Spark stores for a table that Hive cannot read.
func (t *Table) hasDummyColumns() bool {
	return len(t.Columns) == 1 && t.Columns[0].Name == "col" && t.Columns[0].Type == "array<string>"
}

var errNoSparkSchema = errors.New("it lacks the property " + sparkSchemaKey)

func sparkSchema(p Parameters) (sparkschema.Schema, error) {
	parts, err := numbered(p, sparkSchemaKey+".numParts", sparkSchemaKey+".part.")
	text := cmp.Or(p.Get(sparkSchemaKey), strings.Join(parts, ""))
	if err != nil || text == "" {
		return sparkschema.Schema{}, cmp.Or(err, errNoSparkSchema)
	}
	return sparkschema.Parse(text)
}

// numbered returns the values of a list that Spark spreads over properties. It is nil if there is no count.
func numbered(p Parameters, countKey, prefix string) ([]string, error) {
	if p.Get(countKey) == "" {
		return nil, nil
	}
	count, err := strconv.Atoi(p.Get(countKey))
	if err != nil || count < 0 || count > len(p) {
		return nil, fmt.Errorf("its property %s is %.20q, which is not the number of its parts", countKey, p.Get(countKey))
	}
	values := make([]string, count)
	for i := range values {
		if values[i] = p.Get(prefix + strconv.Itoa(i)); values[i] == "" {
			return nil, fmt.Errorf("it lacks the property %s%d", prefix, i)
		}
	}
	return values, nil
}
