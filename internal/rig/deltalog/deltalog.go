package deltalog

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"strings"
)

// Action is one or more lines of a commit.
type Action string

type object = map[string]any

func action(kind string, content object) Action {
	line, _ := json.Marshal(object{kind: content}) // It is plain data.
	return Action(line) + "\n"
}

// Create starts a table. Its columns are written as in "id long, day date", in Spark's names for types.
func Create(columns string, partitionBy ...string) Action {
	var fields []object
	for column := range strings.SplitSeq(columns, ", ") {
		name, sparkType, _ := strings.Cut(column, " ")
		fields = append(fields, object{"name": name, "type": sparkType, "nullable": true, "metadata": object{}})
	}
	schema, _ := json.Marshal(object{"type": "struct", "fields": fields}) // It is plain data.
	return action("protocol", object{"minReaderVersion": 1, "minWriterVersion": 2}) + action("metaData", object{
		"id": "5d8c6a1e-0000-4000-8000-000000000001", "format": object{"provider": "parquet", "options": object{}},
		"schemaString": string(schema), "partitionColumns": append([]string{}, partitionBy...), "configuration": object{},
	})
}

// Add makes a file live. Its path is below the table's folder, and its key=value folders give its partition.
func Add(file string, size int) Action {
	values := object{}
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if key, value, isPartition := strings.Cut(folder, "="); isPartition {
			values[key] = value
		}
	}
	return action("add", object{"path": uri(file), "partitionValues": values, "size": size, "modificationTime": 1_700_000_000_000, "dataChange": true})
}

// Remove ends a file's life. The file stays in storage.
func Remove(file string) Action {
	return action("remove", object{"path": uri(file), "dataChange": true})
}

func uri(file string) string { return (&url.URL{Path: file}).EscapedPath() }

// Commit returns the path of a version below the table's folder, and its content.
func Commit(version int, actions ...Action) (file, content string) {
	for _, a := range actions {
		content += string(a)
	}
	return fmt.Sprintf("_delta_log/%020d.json", version), content
}
