package delta

import (
	"encoding/json"
	"strconv"
	"strings"
)

// action is one line of a commit or one row of a checkpoint, as far as a reader needs it.
type action struct {
	Add, Remove        *fileAction
	MetaData           *metadata
	Protocol           *protocol
	Sidecar            *sidecar
	CheckpointMetadata *struct{ Version int64 }
}

type fileAction struct {
	Path             string
	PartitionValues  map[string]*string
	Size             *int64
	ModificationTime int64
	// Stats is JSON in a string. A checkpoint may have parsedRows in its place.
	Stats          string
	parsedRows     *int64
	DeletionVector *descriptor
}

type metadata struct {
	ID               string
	Format           struct{ Provider string }
	SchemaString     string
	PartitionColumns []string
	Configuration    map[string]string
}

type protocol struct {
	MinReaderVersion               int64
	ReaderFeatures, WriterFeatures []string
}

type sidecar struct{ Path string }

const unknownRows = -1

// rows is the number in the file, deleted ones included, or unknownRows.
func (a *fileAction) rows() int64 {
	if a.parsedRows != nil {
		return *a.parsedRows
	}
	// Writers put the count first, and the rest is long.
	if rest, isFirst := strings.CutPrefix(a.Stats, `{"numRecords":`); isFirst {
		if rows, err := strconv.ParseInt(rest[:max(strings.IndexAny(rest, ",}"), 0)], 10, 64); err == nil {
			return rows
		}
	}
	var stats struct{ NumRecords *int64 }
	if a.Stats == "" || json.Unmarshal([]byte(a.Stats), &stats) != nil || stats.NumRecords == nil {
		return unknownRows
	}
	return *stats.NumRecords
}
