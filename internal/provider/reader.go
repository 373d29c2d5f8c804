package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// reader is what the data sources have in common.
type reader struct {
	// session is nil while the provider's configuration is unknown.
	*session
}

func (d *reader) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.session, _ = req.ProviderData.(*session)
}

func (d *reader) ValidateConfig(ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	validateRouting(ctx, req.Config, &resp.Diagnostics)
}

// isConfigured adds an error that names what was to be made if it is not.
func (d *reader) isConfigured(what string, diags *diag.Diagnostics) bool {
	if d.session == nil {
		diags.AddError("The provider's configuration is unknown",
			"The "+what+" needs a catalog, but an argument of the provider is unknown until apply. Add depends_on to the data source, naming what that argument comes from.")
	}
	return d.session != nil
}
