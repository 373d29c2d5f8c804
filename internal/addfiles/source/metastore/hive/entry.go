package hive

import (
	hms "github.com/beltran/gohive/hive_metastore"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/metastore"
)

func tableOf(t *hms.Table) metastore.Table {
	table := metastore.Table{Name: t.TableName, Type: t.TableType, PartitionKeys: columnsOf(t.PartitionKeys), Parameters: t.Parameters, Storage: storageOf(t.Sd)}
	if t.Sd != nil {
		table.Columns = columnsOf(t.Sd.Cols)
	}
	return table
}

func appendPartitions(partitions []metastore.Partition, entries []*hms.Partition) []metastore.Partition {
	for _, p := range entries {
		partitions = append(partitions, metastore.Partition{Values: p.Values, Storage: storageOf(p.Sd)})
	}
	return partitions
}

func columnsOf(fields []*hms.FieldSchema) (columns []metastore.Column) {
	for _, f := range fields {
		c := metastore.Column{Name: f.Name, Type: f.Type, Comment: f.Comment}
		if c.Comment == "from deserializer" {
			c.Comment = "" // Hive's mark for a column that a SerDe gave it.
		}
		columns = append(columns, c)
	}
	return columns
}

func storageOf(sd *hms.StorageDescriptor) metastore.Storage {
	if sd == nil {
		return metastore.Storage{}
	}
	s := metastore.Storage{Location: sd.Location, InputFormat: sd.InputFormat}
	s.IsScattered = sd.GetStoredAsSubDirectories() && sd.SkewedInfo != nil && len(sd.SkewedInfo.SkewedColNames) > 0
	if sd.SerdeInfo != nil {
		s.SerDe, s.Settings = sd.SerdeInfo.SerializationLib, sd.SerdeInfo.Parameters
	}
	return s
}
