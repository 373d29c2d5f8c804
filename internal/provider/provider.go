package provider

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
)

// Address is the provider's source address. No registry answers to its host.
const Address = "terraform.local/addfiles/iceberg"

const typeName = "iceberg"

type icebergProvider struct {
	lifetime  context.Context
	version   string
	newEngine func(config.Settings) *addfiles.Engine
	command   func() command
}

var _ provider.ProviderWithFunctions = (*icebergProvider)(nil)

func (p *icebergProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = typeName, p.version
}

func (p *icebergProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return &registration{} }}
}

func (p *icebergProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		func() datasource.DataSource { return &reportSource{} },
		func() datasource.DataSource { return &auditSource{} },
	}
}

func (p *icebergProvider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{func() function.Function { return routeFunction{} }}
}

// Configure leaves the provider's data nil while any of its arguments is unknown.
func (p *icebergProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	if !req.Config.Raw.IsFullyKnown() {
		return
	}
	var model config.Provider
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	if resp.Diagnostics.HasError() {
		return
	}
	settings, err := model.Settings()
	if err != nil {
		resp.Diagnostics.AddError("Invalid catalog configuration", sentence(err))
		return
	}
	if settings.Catalog.Embedded {
		resp.Diagnostics.AddWarning("Using the embedded catalog", fmt.Sprintf(
			"No catalog is configured, so tables are kept in the SQLite file %s, with their metadata in %s. "+
				"To use your own catalog, set catalog_uri in the provider block, or ICEBERG_CATALOG_URI.",
			settings.Catalog.SQLiteFile, settings.Catalog.Properties["warehouse"]))
	}
	if len(settings.Ignored) > 0 {
		resp.Diagnostics.AddWarning("Some settings of the provider have no effect", strings.Join(settings.Ignored, "\n"))
	}
	shared := &session{
		engine: p.newEngine(settings), settings: settings, lifetime: p.lifetime,
		display: openDisplay(settings, &resp.Diagnostics), kept: newKeptScans(settings, p.command),
	}
	resp.ResourceData, resp.DataSourceData = shared, shared
}
