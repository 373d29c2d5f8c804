package provider

import (
	"maps"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

type object = map[string]any

func fromHive(more object) object {
	arguments := object{"table": "db.{t}", "metastore": object{"type": "hive", "uri": "thrift://127.0.0.1:1", "table_pattern": "sales.{t}"}}
	maps.Copy(arguments, more)
	return arguments
}

func TestAMetastoreIsValidatedBeforeAnythingIsAsked(t *testing.T) {
	for says, more := range map[string]object{
		"Invalid path_pattern: The argument metastore is set too": {"path_pattern": "/lake/{t}/**"},
		"Invalid files":                    {"files": []string{"/lake/a"}},
		"table_pattern never captures":     {"table": "db.{other}"},
		"Invalid remove_files[1]":          {"remove_files": []string{"*.tmp", "day=1/**"}},
		"Invalid metastore.uri: A Hive":    {"metastore": object{"type": "hive", "table_pattern": "a.{t}"}},
		"Invalid metastore.catalog_id":     {"metastore": object{"type": "hive", "uri": "thrift://h", "catalog_id": "1", "table_pattern": "a.{t}"}},
		"Invalid metastore.type":           {"metastore": object{"type": "unity", "table_pattern": "a.{t}"}},
		"Invalid metastore.table_pattern:": {"metastore": object{"type": "glue", "table_pattern": "{t}"}},
	} {
		c := newCore(t)
		c.arguments = fromHive(more)
		c.validate()
		check.Contains(t, c.heard(), says)
	}
}

func TestWhatIsUnknownOfAMetastoreIsNotHeldAgainstIt(t *testing.T) {
	c := newCore(t)
	metastore := tftypes.NewAttributePath().WithAttributeName("metastore")
	for _, unknown := range []*tftypes.AttributePath{
		metastore, metastore.WithAttributeName("type"), metastore.WithAttributeName("uri"), metastore.WithAttributeName("catalog_id"),
		metastore.WithAttributeName("table_pattern"), tftypes.NewAttributePath().WithAttributeName("table"), tftypes.NewAttributePath().WithAttributeName("files"),
	} {
		written := must(tftypes.Transform(must(fromJSON(fromHive(nil), stateType()).Unmarshal(stateType())), func(at *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
			if at.Equal(unknown) {
				return tftypes.NewValue(v.Type(), tftypes.UnknownValue), nil
			}
			return v, nil
		}))
		server := c.process()
		c.hear(must(server.ValidateResourceConfig(t.Context(), &tfprotov6.ValidateResourceConfigRequest{TypeName: registrationType, Config: dynamic(written)})).Diagnostics)
		check.Equal(t, "what validation says of an unknown "+unknown.String(), c.heard(), "")
		c.hear(must(server.PlanResourceChange(t.Context(), &tfprotov6.PlanResourceChangeRequest{
			TypeName: registrationType, Config: dynamic(written), ProposedNewState: dynamic(written), PriorState: c.state,
		})).Diagnostics)
		check.Contains(t, c.heard(), "WARNING", "no preview")
	}
}
