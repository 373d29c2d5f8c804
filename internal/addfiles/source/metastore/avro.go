package metastore

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// checkAvroSchema is for a table with an Avro schema of its own, by which Hive reads it in place of its columns.
func checkAvroSchema(t *Table) error {
	text := t.setting("avro.schema.literal")
	if text == "" || text == "none" {
		if url := t.setting("avro.schema.url"); url != "" && url != "none" {
			return errors.New("its columns are those of the file in avro.schema.url, and not the metastore's")
		}
		return nil
	}
	var record map[string]any
	if err := json.Unmarshal([]byte(text), &record); err != nil {
		return fmt.Errorf("its avro.schema.literal is no record: %w", err)
	}
	var names []string
	for _, field := range avroFields(record) {
		name, _ := field["name"].(string)
		names = append(names, name)
	}
	if !slices.EqualFunc(names, namesOf(t.Columns), strings.EqualFold) {
		return errors.New("its avro.schema.literal has other columns than the metastore")
	}
	return checkAvroFields(record)
}

func avroFields(record map[string]any) (fields []map[string]any) {
	list, _ := record["fields"].([]any)
	for _, entry := range list {
		field, _ := entry.(map[string]any)
		fields = append(fields, field)
	}
	return fields
}

// checkAvroFields looks for what gives a column values that no file has under its name. The decoder has bounded the depth.
func checkAvroFields(schema any) error {
	var nested []any
	switch s := schema.(type) {
	case []any:
		nested = s
	case map[string]any:
		nested = []any{s["items"], s["values"]}
		for _, field := range avroFields(s) {
			if aliases, _ := field["aliases"].([]any); len(aliases) > 0 || field["default"] != nil {
				return fmt.Errorf("its avro.schema.literal gives %q an alias or a default, so Hive shows values for files that lack the column", field["name"])
			}
			nested = append(nested, field["type"])
		}
	}
	for _, part := range nested {
		if err := checkAvroFields(part); err != nil {
			return err
		}
	}
	return nil
}
