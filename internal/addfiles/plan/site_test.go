package plan_test

import (
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan/plantest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestACapitalInAColumnIsWarnedOfWhereTheCatalogRejectsIt(t *testing.T) {
	for schema, want := range map[string]finding.Warnings{
		"userId long": {{Code: "name_rejected", Text: `column "userId" has a capital in its name, and Athena fails`}}, "user_id long": nil,
	} {
		p, err := plan.Make(spilltest.Space(), plan.Input{
			Table: "db.t", Options: plantest.Options(config.Options{}), Site: plan.Site{LowerCaseColumns: "Athena fails"},
			Files: spilltest.Of(t, plantest.Files(lake{"f": parquet(schema, row{1})})...),
		})
		check.NoError(t, err)
		check.Equal(t, "the warnings", p.Warnings, want)
	}
}
