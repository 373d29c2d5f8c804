package terraform

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// RequiredProviders is the block with which a configuration finds the provider.
const RequiredProviders = `terraform {
  required_providers {
    iceberg = { source = "terraform.local/addfiles/iceberg" }
  }
}
`

// Address is that of the resource which Registration returns.
const Address = "iceberg_file_registration.lake"

// Registration returns a resource that routes the folders of a lake, as {table}, to a table or a template.
func Registration(lake, table string, arguments ...string) string {
	source := []string{fmt.Sprintf("path_pattern = %q", lake+"/{table}/**"), fmt.Sprintf("table        = %q", table)}
	return block(`resource "iceberg_file_registration" "lake"`, append(source, arguments...))
}

// Catalog says how to reach one catalog.
type Catalog struct {
	URI        string
	Warehouse  string            // empty where the server chooses
	Properties map[string]string // storage and catalog properties
}

// SQLite returns a catalog whose database and warehouse will lie in dir. It creates neither.
func SQLite(dir string) Catalog {
	return Catalog{
		URI:        "sqlite:///" + filepath.Join(dir, "catalog.db"),
		Warehouse:  "file://" + filepath.Join(dir, "warehouse"),
		Properties: map[string]string{},
	}
}

// Database returns the file of a SQLite catalog, and "" for any other.
func (c Catalog) Database() string {
	if file, ok := strings.CutPrefix(c.URI, "sqlite:///"); ok {
		return file
	}
	return ""
}

// Provider returns the provider block for this catalog, with any more arguments, such as `token = "t"`.
func (c Catalog) Provider(arguments ...string) string {
	var lines []string
	if c.URI != "" {
		lines = append(lines, fmt.Sprintf("catalog_uri = %q", c.URI))
	}
	if c.Warehouse != "" {
		lines = append(lines, fmt.Sprintf("warehouse = %q", c.Warehouse))
	}
	if len(c.Properties) > 0 {
		lines = append(lines, "properties = {")
		for _, key := range slices.Sorted(maps.Keys(c.Properties)) {
			lines = append(lines, fmt.Sprintf("  %q = %q", key, c.Properties[key]))
		}
		lines = append(lines, "}")
	}
	return block(`provider "iceberg"`, append(lines, arguments...))
}

func block(header string, lines []string) string {
	return header + " {\n  " + strings.Join(lines, "\n  ") + "\n}\n"
}
