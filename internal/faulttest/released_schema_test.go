package faulttest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestEveryArgumentOfTheReleaseIsStillAccepted(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()
	then, now := strings.Split(strings.TrimSpace(released.read(t, "schema.txt")), "\n"), schemaLines(t)
	for _, line := range then {
		if !slices.Contains(now, line) && !slices.Contains(now, strings.Replace(line, " required", " optional", 1)) {
			t.Errorf("the release has %q, and today's schema does not", line)
		}
	}
	for _, line := range now {
		// Inside something new, anything may be required.
		path := strings.Fields(line)[0]
		parent := path[:strings.LastIndex(path, ".")+1]
		wasThere := slices.ContainsFunc(then, func(old string) bool { return strings.HasPrefix(old, parent) })
		if wasThere && strings.HasSuffix(line, " required") && !slices.Contains(then, line) {
			t.Errorf("%q is new, so no configuration for the release has it", line)
		}
	}
}

// schemaLines describes each attribute and function of the provider as "path type use".
func schemaLines(t *testing.T) []string {
	var all tfjson.ProviderSchemas
	check.NoError(t, json.Unmarshal([]byte(laketest.NewWorkdir(t, "").Run("providers", "schema", "-json").OK().Stdout), &all))
	provider := all.Schemas["terraform.local/addfiles/iceberg"]
	lines := blockLines("provider", provider.ConfigSchema.Block)
	for name, schema := range provider.ResourceSchemas {
		lines = append(lines, blockLines("resource."+name, schema.Block)...)
	}
	for name, schema := range provider.DataSourceSchemas {
		lines = append(lines, blockLines("data."+name, schema.Block)...)
	}
	for name, function := range provider.Functions {
		var parameters []string
		for _, p := range function.Parameters {
			parameters = append(parameters, p.Type.FriendlyName())
		}
		lines = append(lines, fmt.Sprintf("function.%s (%s) %s", name, strings.Join(parameters, ", "), function.ReturnType.FriendlyName()))
	}
	slices.Sort(lines)
	return lines
}

func blockLines(path string, block *tfjson.SchemaBlock) (lines []string) {
	for name, nested := range block.NestedBlocks {
		lines = append(lines, fmt.Sprintf("%s.%s %s block", path, name, nested.NestingMode))
		lines = append(lines, blockLines(path+"."+name, nested.Block)...)
	}
	for name, a := range block.Attributes {
		var kind string
		if nested := a.AttributeNestedType; nested != nil {
			kind = string(nested.NestingMode)
			lines = append(lines, blockLines(path+"."+name, &tfjson.SchemaBlock{Attributes: nested.Attributes})...)
		} else {
			kind = a.AttributeType.FriendlyName()
		}
		use := "computed"
		switch {
		case a.Required:
			use = "required"
		case a.Optional:
			use = "optional"
		}
		lines = append(lines, fmt.Sprintf("%s.%s %s %s", path, name, kind, use))
	}
	return lines
}
