package provider

import (
	"context"
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestTheWrapperHidesNoMethodOfTheFrameworksServer(t *testing.T) {
	wrapper := reflect.TypeOf(NewServer(t.Context(), "test")())
	for method := range reflect.TypeOf(providerserver.NewProtocol6(&icebergProvider{})()).Methods() {
		if _, found := wrapper.MethodByName(method.Name); !found {
			t.Errorf("%s is hidden; add its interface to wholeServer", method.Name)
		}
	}
}

// echo answers with the state that it was given.
type echo struct{ wholeServer }

func (echo) ReadResource(_ context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState}, nil
}

func (echo) PlanResourceChange(_ context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return &tfprotov6.PlanResourceChangeResponse{PlannedState: req.ProposedNewState}, nil
}

func (echo) ApplyResourceChange(_ context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return &tfprotov6.ApplyResourceChangeResponse{NewState: req.PlannedState}, nil
}

func (echo) UpgradeResourceState(_ context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &tfprotov6.DynamicValue{JSON: req.RawState.JSON}}, nil
}

func TestAnotherResourceTypePassesUntouched(t *testing.T) {
	const other, raw = "iceberg_other", `{"tables":"its own"}`
	ctx, server := t.Context(), tablesBypass{echo{}}
	state := dynamic(tftypes.NewValue(tftypes.Object{AttributeTypes: map[string]tftypes.Type{"tables": tftypes.String}},
		map[string]tftypes.Value{"tables": tftypes.NewValue(tftypes.String, "its own")}))
	check.Equal(t, "the states", []*tfprotov6.DynamicValue{
		must(server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{TypeName: other, CurrentState: state})).NewState,
		must(server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{TypeName: other, ProposedNewState: state})).PlannedState,
		must(server.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{TypeName: other, PlannedState: state})).NewState,
		must(server.UpgradeResourceState(ctx, &tfprotov6.UpgradeResourceStateRequest{
			TypeName: other, Version: stateVersion, RawState: &tfprotov6.RawState{JSON: []byte(raw)},
		})).UpgradedState,
	}, []*tfprotov6.DynamicValue{state, state, state, {JSON: []byte(raw)}})
}
