package glue

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/metastore"
)

func tableOf(t *types.Table) metastore.Table {
	table := metastore.Table{
		Name: aws.ToString(t.Name), Type: aws.ToString(t.TableType), IsLink: t.TargetTable != nil,
		PartitionKeys: columnsOf(t.PartitionKeys), Parameters: t.Parameters, Storage: storageOf(t.StorageDescriptor),
	}
	if t.ViewDefinition != nil || aws.ToString(t.ViewOriginalText) != "" && table.Location == "" {
		table.Type = "VIRTUAL_VIEW" // Glue does not insist on a type.
	}
	if t.StorageDescriptor != nil {
		table.Columns = columnsOf(t.StorageDescriptor.Columns)
	}
	return table
}

func columnsOf(fields []types.Column) (columns []metastore.Column) {
	for _, f := range fields {
		columns = append(columns, metastore.Column{Name: aws.ToString(f.Name), Type: aws.ToString(f.Type), Comment: aws.ToString(f.Comment)})
	}
	return columns
}

func storageOf(sd *types.StorageDescriptor) metastore.Storage {
	if sd == nil {
		return metastore.Storage{}
	}
	s := metastore.Storage{Location: aws.ToString(sd.Location), InputFormat: aws.ToString(sd.InputFormat)}
	isSkewed := sd.StoredAsSubDirectories && sd.SkewedInfo != nil && len(sd.SkewedInfo.SkewedColumnNames) > 0
	s.IsScattered = isSkewed || len(sd.AdditionalLocations) > 0
	if sd.SerdeInfo != nil {
		s.SerDe, s.Settings = aws.ToString(sd.SerdeInfo.SerializationLibrary), sd.SerdeInfo.Parameters
	}
	return s
}
