package provider

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// listsBypass packs the long lists of each request, and unpacks those of its answer.
// The framework so sees one value for each, and still sees whether it has changed or is unknown.
type listsBypass struct{ wholeServer }

// typesWithLists are the types of the resource and the data sources, by their names.
var typesWithLists = sync.OnceValue(func() map[string]tftypes.Type {
	ctx, all := context.Background(), map[string]tftypes.Type{registrationType: stateType()}
	for _, d := range []datasource.DataSource{&reportSource{}, &auditSource{}} {
		var (
			named     datasource.MetadataResponse
			described datasource.SchemaResponse
		)
		d.Metadata(ctx, datasource.MetadataRequest{}, &named)
		d.Schema(ctx, datasource.SchemaRequest{}, &described)
		all[named.TypeName] = described.Schema.Type().TerraformType(ctx)
	}
	return all
})

// convertLists replaces the long lists of some objects. A null object stays as it is.
func convertLists(typeName string, convert func(tftypes.Value) (tftypes.Value, error), objects ...**tfprotov6.DynamicValue) error {
	objectType := typesWithLists()[typeName]
	for _, object := range objects {
		if objectType == nil || *object == nil {
			continue
		}
		whole, err := (*object).Unmarshal(objectType)
		if err != nil {
			return err
		}
		if whole.IsNull() || !whole.IsKnown() {
			continue
		}
		var attributes map[string]tftypes.Value
		if err := whole.As(&attributes); err != nil {
			return err
		}
		if !hasLongList(attributes) {
			continue
		}
		for _, name := range longLists {
			if attributes[name], err = convert(attributes[name]); err != nil {
				return err
			}
		}
		converted, err := tfprotov6.NewDynamicValue(objectType, tftypes.NewValue(objectType, attributes))
		if err != nil {
			return err
		}
		*object = &converted
	}
	return nil
}

func hasLongList(attributes map[string]tftypes.Value) bool {
	for _, name := range longLists {
		if !attributes[name].IsNull() {
			return true
		}
	}
	return false
}

// packing makes a call with the lists of some objects in its request packed. answer is nil for a response that has none.
func packing[Request, Response any](ctx context.Context, typeName string, call func(context.Context, Request) (*Response, error), req Request,
	answer func(*Response) **tfprotov6.DynamicValue, objects ...**tfprotov6.DynamicValue,
) (*Response, error) {
	if err := convertLists(typeName, packList, objects...); err != nil {
		return nil, err
	}
	response, err := call(ctx, req)
	if err != nil || answer == nil {
		return response, err
	}
	return response, convertLists(typeName, unpackList, answer(response))
}

func (b listsBypass) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return packing(ctx, req.TypeName, b.wholeServer.ValidateResourceConfig, req, nil, &req.Config)
}

func (b listsBypass) ValidateDataResourceConfig(ctx context.Context, req *tfprotov6.ValidateDataResourceConfigRequest) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	return packing(ctx, req.TypeName, b.wholeServer.ValidateDataResourceConfig, req, nil, &req.Config)
}

func (b listsBypass) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	return packing(ctx, req.TypeName, b.wholeServer.ReadDataSource, req,
		func(r *tfprotov6.ReadDataSourceResponse) **tfprotov6.DynamicValue { return &r.State }, &req.Config)
}

func (b listsBypass) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return packing(ctx, req.TypeName, b.wholeServer.ReadResource, req,
		func(r *tfprotov6.ReadResourceResponse) **tfprotov6.DynamicValue { return &r.NewState }, &req.CurrentState)
}

func (b listsBypass) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return packing(ctx, req.TypeName, b.wholeServer.PlanResourceChange, req,
		func(r *tfprotov6.PlanResourceChangeResponse) **tfprotov6.DynamicValue { return &r.PlannedState }, &req.Config, &req.PriorState, &req.ProposedNewState)
}

func (b listsBypass) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return packing(ctx, req.TypeName, b.wholeServer.ApplyResourceChange, req,
		func(r *tfprotov6.ApplyResourceChangeResponse) **tfprotov6.DynamicValue { return &r.NewState }, &req.Config, &req.PriorState, &req.PlannedState)
}

// UpgradeResourceState leaves a state of any other type or version to the framework.
func (b listsBypass) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	var attributes map[string]json.RawMessage
	if req.TypeName != registrationType || req.Version != stateVersion || req.RawState == nil || json.Unmarshal(req.RawState.JSON, &attributes) != nil {
		return b.wholeServer.UpgradeResourceState(ctx, req)
	}
	for _, name := range longLists {
		if attributes[name] == nil {
			continue
		}
		var entries []string
		if err := json.Unmarshal(attributes[name], &entries); err != nil {
			return nil, err
		}
		attributes[name], _ = json.Marshal(packTexts(entries)) // Strings always encode.
	}
	req.RawState.JSON, _ = json.Marshal(attributes) // Each part is valid.
	return packing(ctx, req.TypeName, b.wholeServer.UpgradeResourceState, req,
		func(r *tfprotov6.UpgradeResourceStateResponse) **tfprotov6.DynamicValue { return &r.UpgradedState })
}
