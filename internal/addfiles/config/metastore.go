package config

// Metastore is the argument that takes tables from a metastore, in place of path_pattern.
type Metastore struct {
	Type         string  `tfsdk:"type"`
	URI          *string `tfsdk:"uri"`
	CatalogID    *string `tfsdk:"catalog_id"`
	TablePattern string  `tfsdk:"table_pattern"`
}
