package provider

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
)

// NewServer returns the provider as Terraform talks to it. Once lifetime is done, every scan and apply is cut short.
func NewServer(lifetime context.Context, version string) func() tfprotov6.ProviderServer {
	return func() tfprotov6.ProviderServer {
		return newServer(&icebergProvider{lifetime: lifetime, version: version, newEngine: addfiles.New, command: parentCommand})
	}
}

func newServer(p provider.Provider) tfprotov6.ProviderServer {
	return tablesBypass{listsBypass{providerserver.NewProtocol6(p)().(wholeServer)}}
}

// wholeServer is all that the framework's server can do. The plugin library finds
// the optional parts by type assertion, so a wrapper without them would hide them.
type wholeServer interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
	tfprotov6.StateStoreServer
}

// tablesBypass carries the tables attribute of a registration around the framework, which
// sees it as null. The framework's time is quadratic in the number of values in a
// state, and 10,000 tables would take it many minutes. Other resource types pass untouched.
type tablesBypass struct{ wholeServer }

// tablesValues is the tables attribute during one call. It travels in the context.
type tablesValues struct {
	prior, planned tftypes.Value
	// next goes into the answer. It starts out as prior.
	next tftypes.Value
}

type tablesValuesKey struct{}

func tablesOf(ctx context.Context) *tablesValues { return ctx.Value(tablesValuesKey{}).(*tablesValues) }

const tablesAttribute = "tables"

var stateType = sync.OnceValue(func() tftypes.Type {
	ctx, response := context.Background(), resource.SchemaResponse{}
	(&registration{}).Schema(ctx, resource.SchemaRequest{}, &response)
	return response.Schema.Type().TerraformType(ctx)
})

// exchange tracks the first failure among the swaps of one call.
type exchange struct {
	err error
	// isRefresh is set for the answer of a refresh.
	isRefresh bool
}

// swap puts tables into a state, and returns what was there. A null state stays as it is.
func (x *exchange) swap(state **tfprotov6.DynamicValue, tables tftypes.Value) (was tftypes.Value) {
	was = nullTables
	if *state == nil || x.err != nil {
		return was
	}
	var (
		whole      tftypes.Value
		attributes map[string]tftypes.Value
		swapped    tfprotov6.DynamicValue
	)
	whole, x.err = (*state).Unmarshal(stateType())
	if x.err != nil || whole.IsNull() {
		return was
	}
	x.err = whole.As(&attributes)
	if x.err != nil {
		return was
	}
	was, attributes[tablesAttribute] = attributes[tablesAttribute], tables
	if whole = tftypes.NewValue(stateType(), attributes); x.isRefresh {
		swapped, x.err = withNumbersAsText(whole)
	} else {
		swapped, x.err = tfprotov6.NewDynamicValue(stateType(), whole)
	}
	*state = &swapped
	return was
}

// around makes a call with tables taken out of its prior and planned states, and put into its answer.
func around[Response any](ctx context.Context, resourceType string, prior, planned **tfprotov6.DynamicValue,
	call func(context.Context) (*Response, error), answer func(*Response) **tfprotov6.DynamicValue,
) (*Response, error) {
	if resourceType != registrationType {
		return call(ctx)
	}
	var x exchange
	side := &tablesValues{prior: x.swap(prior, nullTables), planned: x.swap(planned, nullTables)}
	side.next = side.prior
	if x.err != nil {
		return nil, x.err
	}
	response, err := call(context.WithValue(ctx, tablesValuesKey{}, side))
	if err != nil {
		return nil, err
	}
	_, x.isRefresh = any(response).(*tfprotov6.ReadResourceResponse)
	x.swap(answer(response), side.next)
	return response, x.err
}

func (b tablesBypass) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return around(ctx, req.TypeName, &req.CurrentState, new(*tfprotov6.DynamicValue),
		func(ctx context.Context) (*tfprotov6.ReadResourceResponse, error) {
			return b.wholeServer.ReadResource(ctx, req)
		},
		func(r *tfprotov6.ReadResourceResponse) **tfprotov6.DynamicValue { return &r.NewState })
}

func (b tablesBypass) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return around(ctx, req.TypeName, &req.PriorState, &req.ProposedNewState,
		func(ctx context.Context) (*tfprotov6.PlanResourceChangeResponse, error) {
			return b.wholeServer.PlanResourceChange(ctx, req)
		},
		func(r *tfprotov6.PlanResourceChangeResponse) **tfprotov6.DynamicValue { return &r.PlannedState })
}

func (b tablesBypass) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return around(ctx, req.TypeName, &req.PriorState, &req.PlannedState,
		func(ctx context.Context) (*tfprotov6.ApplyResourceChangeResponse, error) {
			return b.wholeServer.ApplyResourceChange(ctx, req)
		},
		func(r *tfprotov6.ApplyResourceChangeResponse) **tfprotov6.DynamicValue { return &r.NewState })
}

// UpgradeResourceState leaves a state of any other type or version to the framework.
func (b tablesBypass) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	var attributes map[string]json.RawMessage
	if req.TypeName != registrationType || req.Version != stateVersion ||
		req.RawState == nil || json.Unmarshal(req.RawState.JSON, &attributes) != nil || attributes[tablesAttribute] == nil {
		return b.wholeServer.UpgradeResourceState(ctx, req)
	}
	tables, err := (&tfprotov6.RawState{JSON: attributes[tablesAttribute]}).UnmarshalWithOpts(tablesType,
		tfprotov6.UnmarshalOpts{ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true}})
	if err != nil {
		return nil, err
	}
	delete(attributes, tablesAttribute)
	req.RawState.JSON, err = json.Marshal(attributes)
	if err != nil {
		return nil, err
	}
	response, err := b.wholeServer.UpgradeResourceState(ctx, req)
	if err != nil {
		return nil, err
	}
	var x exchange
	x.swap(&response.UpgradedState, tables)
	return response, x.err
}
