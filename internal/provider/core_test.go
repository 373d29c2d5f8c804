package provider

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog/memcatalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func dynamic(v tftypes.Value) *tfprotov6.DynamicValue {
	return new(must(tfprotov6.NewDynamicValue(v.Type(), v)))
}

// core calls the provider as Terraform's core does, with one resource on a lake and a catalog in memory.
type core struct {
	t       *testing.T
	lake    *memstore.Store
	catalog *memcatalog.Catalog
	// arguments are the resource's, as JSON takes them.
	arguments map[string]any
	state     *tfprotov6.DynamicValue
	private   []byte
	// command is the run of Terraform that starts the next process.
	command command
	// said are the diagnostics since the last call of heard.
	said []string
}

func newCore(t *testing.T) *core {
	return &core{
		t: t, lake: memstore.New(), catalog: memcatalog.New(), state: dynamic(tftypes.NewValue(stateType(), nil)),
		arguments: map[string]any{"path_pattern": "s3://lake/{t}/**", "table": "db.{t}"},
	}
}

func (c *core) put(path string, f laketest.File) {
	c.lake.Put("s3://lake/"+path, f.Data, time.Unix(1, 0))
}

// process starts the provider, which Terraform does anew for each plan and each apply.
func (c *core) process() tfprotov6.ProviderServer {
	server := newServer(&icebergProvider{lifetime: c.t.Context(), command: func() command { return c.command }, newEngine: func(settings config.Settings) *addfiles.Engine {
		return addfiles.NewOn(settings, addfiles.Ground{Catalog: c.catalog, Stores: c.lake, Pool: spill.NewPool(spill.DefaultMemory)})
	}})
	schema := must(server.GetProviderSchema(c.t.Context(), &tfprotov6.GetProviderSchemaRequest{})).Provider
	settings := fromJSON(map[string]any{"catalog_uri": "http://127.0.0.1:1", "cache_dir": ""}, schema.ValueType())
	c.hear(must(server.ConfigureProvider(c.t.Context(), &tfprotov6.ConfigureProviderRequest{Config: settings})).Diagnostics)
	return server
}

func fromJSON(value any, typ tftypes.Type) *tfprotov6.DynamicValue {
	return dynamic(must(tfprotov6.RawState{JSON: must(json.Marshal(value))}.Unmarshal(typ)))
}

func (c *core) hear(diagnostics []*tfprotov6.Diagnostic) {
	for _, d := range diagnostics {
		c.said = append(c.said, fmt.Sprintf("%s: %s: %s", d.Severity, d.Summary, d.Detail))
	}
}

func (c *core) heard() string {
	defer func() { c.said = nil }()
	return strings.Join(c.said, "\n")
}

func (c *core) validate() {
	c.hear(must(c.process().ValidateResourceConfig(c.t.Context(), &tfprotov6.ValidateResourceConfigRequest{
		TypeName: registrationType, Config: fromJSON(c.arguments, stateType()),
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})).Diagnostics)
}

// refresh also plans, in the same process.
func (c *core) refresh() *tfprotov6.PlanResourceChangeResponse {
	server := c.process()
	read := must(server.ReadResource(c.t.Context(), &tfprotov6.ReadResourceRequest{TypeName: registrationType, CurrentState: c.state, Private: c.private}))
	c.hear(read.Diagnostics)
	c.state, c.private = read.NewState, read.Private
	return c.plan(server)
}

func (c *core) plan(server tfprotov6.ProviderServer) *tfprotov6.PlanResourceChangeResponse {
	written := fromJSON(c.arguments, stateType())
	planned := must(server.PlanResourceChange(c.t.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: registrationType, Config: written, ProposedNewState: written, PriorState: c.state, PriorPrivate: c.private,
	}))
	c.hear(planned.Diagnostics)
	return planned
}

// apply plans again first, and returns that plan.
func (c *core) apply() *tfprotov6.PlanResourceChangeResponse {
	server := c.process()
	planned := c.plan(server)
	applied := must(server.ApplyResourceChange(c.t.Context(), &tfprotov6.ApplyResourceChangeRequest{
		TypeName: registrationType, Config: fromJSON(c.arguments, stateType()), PriorState: c.state,
		PlannedState: planned.PlannedState, PlannedPrivate: planned.PlannedPrivate,
	}))
	c.hear(applied.Diagnostics)
	c.state, c.private = applied.NewState, applied.Private
	return planned
}

func (c *core) privateKeys() (keys map[string][]byte) {
	must(0, json.Unmarshal(c.private, &keys))
	return keys
}

// tablesIn has each entry of a state's tables as "name status files/errors", with ? while its snapshot is unknown.
func tablesIn(state *tfprotov6.DynamicValue) string {
	var attributes, entries map[string]tftypes.Value
	must(0, must(state.Unmarshal(stateType())).As(&attributes))
	must(0, attributes[tablesAttribute].As(&entries))
	var all []string
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		t := must(loadEntry(entries[name]))
		all = append(all, fmt.Sprintf("%s %s %d/%d%s", name, t.status, t.files, t.fileErrors, map[bool]string{true: "?"}[t.pending]))
	}
	return strings.Join(all, ", ")
}
