package delta

import (
	"errors"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/parquet/records"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/logfile"
)

// The columns of a Parquet checkpoint that are read. Its removals are only for VACUUM.
const (
	addPath = iota
	addKeys
	addValues
	addSize
	addTime
	addStats
	addRows
	vectorType
	vectorPlace
	vectorOffset
	vectorSize
	vectorRows
	tableID
	tableFormat
	tableSchema
	tablePartitions
	tableKeys
	tableValues
	readerVersion
	readerFeatures
	writerFeatures
	sidecarPath
	checkpointVersion
)

var checkpointColumns = []records.Column{
	addPath:           {Path: "add.path"},
	addKeys:           {Path: "add.partitionValues"},
	addValues:         {Path: "add.partitionValues", Leaf: 1},
	addSize:           {Path: "add.size"},
	addTime:           {Path: "add.modificationTime"},
	addStats:          {Path: "add.stats"},
	addRows:           {Path: "add.stats_parsed.numRecords"},
	vectorType:        {Path: "add.deletionVector.storageType"},
	vectorPlace:       {Path: "add.deletionVector.pathOrInlineDv"},
	vectorOffset:      {Path: "add.deletionVector.offset"},
	vectorSize:        {Path: "add.deletionVector.sizeInBytes"},
	vectorRows:        {Path: "add.deletionVector.cardinality"},
	tableID:           {Path: "metaData.id"},
	tableFormat:       {Path: "metaData.format.provider"},
	tableSchema:       {Path: "metaData.schemaString"},
	tablePartitions:   {Path: "metaData.partitionColumns"},
	tableKeys:         {Path: "metaData.configuration"},
	tableValues:       {Path: "metaData.configuration", Leaf: 1},
	readerVersion:     {Path: "protocol.minReaderVersion"},
	readerFeatures:    {Path: "protocol.readerFeatures"},
	writerFeatures:    {Path: "protocol.writerFeatures"},
	sidecarPath:       {Path: "sidecar.path"},
	checkpointVersion: {Path: "checkpointMetadata.version"},
}

// eachAction reads a commit, a checkpoint or a sidecar.
func eachAction(file *logfile.File, visit func(*action) error) error {
	if strings.HasSuffix(file.Path, ".json") {
		return logfile.EachValue(file.Stream(), visit)
	}
	return records.Each(file, file.Size, checkpointColumns, func(cells []records.Cell) error {
		a, err := row(cells).action()
		if err != nil {
			return err
		}
		return visit(&a)
	})
}

// row has a cell for each of checkpointColumns.
type row []records.Cell

func (r row) action() (a action, err error) {
	if len(r[addKeys].Values) != len(r[addValues].Values) || len(r[tableKeys].Values) != len(r[tableValues].Values) {
		return a, errors.New("a map has more or fewer values than keys")
	}
	if r.has(addPath, addSize) {
		a.Add = r.add()
	}
	if r.has(tableID, tableSchema) {
		a.MetaData = r.metadata()
	}
	if r.has(readerVersion) {
		a.Protocol = &protocol{MinReaderVersion: r[readerVersion].One().Number, ReaderFeatures: r.texts(readerFeatures), WriterFeatures: r.texts(writerFeatures)}
	}
	if r.has(sidecarPath) {
		a.Sidecar = &sidecar{Path: r[sidecarPath].One().Text}
	}
	if r.has(checkpointVersion) {
		a.CheckpointMetadata = &struct{ Version int64 }{r[checkpointVersion].One().Number}
	}
	return a, nil
}

// has reports whether any of the columns has a value.
func (r row) has(columns ...int) bool {
	for _, c := range columns {
		if len(r[c].Values) > 0 {
			return true
		}
	}
	return false
}

func (r row) number(column int) *int64 {
	if !r.has(column) {
		return nil
	}
	return new(r[column].One().Number)
}

func (r row) texts(column int) (texts []string) {
	for _, v := range r[column].Values {
		texts = append(texts, v.Text)
	}
	return texts
}

func (r row) add() *fileAction {
	add := &fileAction{
		Path: r[addPath].One().Text, Size: r.number(addSize), ModificationTime: r[addTime].One().Number,
		Stats: r[addStats].One().Text, parsedRows: r.number(addRows), PartitionValues: map[string]*string{},
	}
	for i, key := range r[addKeys].Values {
		// A null has no text, and an empty text is null.
		add.PartitionValues[key.Text] = new(r[addValues].Values[i].Text)
	}
	// Some writers give a file without a vector one whose fields are all empty.
	if r[vectorType].One().Text != "" || r[vectorPlace].One().Text != "" || r[vectorRows].One().Number != 0 {
		add.DeletionVector = &descriptor{
			StorageType: r[vectorType].One().Text, PathOrInlineDv: r[vectorPlace].One().Text,
			Offset: r.number(vectorOffset), SizeInBytes: r[vectorSize].One().Number, Cardinality: r.number(vectorRows),
		}
	}
	return add
}

func (r row) metadata() *metadata {
	m := &metadata{ID: r[tableID].One().Text, SchemaString: r[tableSchema].One().Text, PartitionColumns: r.texts(tablePartitions), Configuration: map[string]string{}}
	m.Format.Provider = r[tableFormat].One().Text
	for i, key := range r[tableKeys].Values {
		m.Configuration[key.Text] = r[tableValues].Values[i].Text
	}
	return m
}
