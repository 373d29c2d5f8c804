package provider

import "github.com/hashicorp/terraform-plugin-framework/resource/schema"

// metastoreSchema is the argument metastore.
func metastoreSchema() schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{
		Optional: true, MarkdownDescription: markdown("Takes the tables of a metastore, in place of 'path_pattern'."),
		Attributes: map[string]schema.Attribute{
			"type":          schema.StringAttribute{Required: true},
			"uri":           schema.StringAttribute{Optional: true},
			"catalog_id":    schema.StringAttribute{Optional: true},
			"table_pattern": schema.StringAttribute{Required: true},
		},
	}
}
