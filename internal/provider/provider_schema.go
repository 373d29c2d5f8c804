package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
)

func (p *icebergProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	setting := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, MarkdownDescription: markdown(description)}
	}
	secret := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: markdown(description)}
	}
	secrets := func(description string) schema.MapAttribute {
		return schema.MapAttribute{
			Optional: true, Sensitive: true, ElementType: types.StringType, MarkdownDescription: markdown(description),
			Validators: []validator.Map{mapvalidator.NoNullValues()},
		}
	}
	group := func(description string, attributes map[string]schema.Attribute) schema.SingleNestedAttribute {
		return schema.SingleNestedAttribute{Optional: true, MarkdownDescription: markdown(description), Attributes: attributes}
	}
	catalogType := setting("One of 'rest', 'sql', 'glue', 'hive' and 'hadoop'. Only the two without a URI, 'glue' and 'hadoop', need it.")
	catalogType.Validators = []validator.String{stringvalidator.OneOfCaseInsensitive(config.CatalogTypes...)}

	resp.Schema = schema.Schema{
		MarkdownDescription: "Turns folders of Parquet files into Apache Iceberg tables, without copying them.",
		Attributes: map[string]schema.Attribute{
			"catalog_uri": setting("The catalog: 'https://host/path' (REST), 'sqlite:///relative.db' or 'sqlite:////absolute.db', 'postgresql://user@host/database', " +
				"or 'thrift://host:9083' (Hive). Falls back to 'ICEBERG_CATALOG_URI'. With no catalog set at all, an embedded one under './iceberg-catalog/' is used."),
			"type":         catalogType,
			"catalog_name": setting("The name under which a SQL catalog stores its tables. Readers must use the same one. Defaults to 'default'."),
			"warehouse":    setting("Where new tables keep their metadata or, for a REST catalog, the warehouse to ask it for. Falls back to 'ICEBERG_WAREHOUSE'."),
			"token":        secret("A bearer token for a REST catalog. Falls back to 'ICEBERG_TOKEN'."),
			"headers":      secrets("HTTP headers for every request to a REST catalog."),
			"auth": group("Other ways to authenticate to a REST catalog.", map[string]schema.Attribute{
				"oauth2": group("OAuth2 client credentials. The token is renewed when it expires or is rejected.", map[string]schema.Attribute{
					"credential": secret("'client_id:client_secret'. Falls back to 'ICEBERG_CREDENTIAL'."),
					"server_uri": setting("The token endpoint. Defaults to '/v1/oauth/tokens' of the catalog."),
					"scope":      setting("Defaults to 'catalog'."),
					"audience":   setting("The audience to ask a token for."),
					"resource":   setting("The resource to ask a token for."),
				}),
				"sigv4": group("AWS Signature Version 4, with the properties 'rest.access-key-id' and 'rest.secret-access-key', or else the usual AWS credential chain.", map[string]schema.Attribute{
					"region":  setting("Defaults to the region in the settings of AWS, and then to 's3.region'."),
					"service": setting("'glue', 's3tables' or the default, 'execute-api'."),
				}),
			}),
			"properties": secrets("Standard Iceberg properties for the catalog and for storage, such as 's3.endpoint', 's3.region' and 's3.access-key-id'. " +
				"Without credentials here, the usual credential chain of each cloud applies. A name that has no effect gets a warning."),
			"lake_properties": secrets("The storage properties of the source, if it has other credentials, another endpoint or another region than the warehouse. " +
				"They also say how its metastore is reached. When this is set, the source takes nothing from 'properties'."),
			"max_concurrent_reads": schema.NumberAttribute{
				Optional: true, Validators: []validator.Number{within(config.ConcurrentReads)},
				MarkdownDescription: "The number of footer reads in flight. Defaults to 256 for an object store, and to twice the number of cores for a local disk.",
			},
			"progress_file": schema.StringAttribute{
				Optional: true, Validators: []validator.String{parsedBy(config.ParseLocalFile)},
				MarkdownDescription: markdown("Where long work is shown: as a bar on a terminal, such as '/dev/tty', and in any other file as a line every two seconds, " +
					"with the phase, files done, rate, time left and retries. Lines are added to the file."),
			},
			"cache_dir": setting("Where the footers of remote files, the results of 'read_data' and the paths in manifests are kept between runs, up to 2 GiB. Deleting it changes no result. " +
				"Defaults to 'terraform-provider-iceberg' in the cache folder of the user; '\"\"' keeps nothing."),
		},
	}
}
