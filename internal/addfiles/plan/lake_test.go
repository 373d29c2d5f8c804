package plan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan/plantest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

type (
	lake = laketest.Files
	row  = laketest.Row
)

var (
	parquet   = laketest.Parquet
	tableWith = plantest.Table
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// allowing takes "all", or some of "add", "relax" and "promote".
func allowing(changes string, required ...string) plan.Options {
	written := config.Options{RequiredColumns: required}
	if changes != "all" {
		written.SchemaEvolution = slices.DeleteFunc([]string{config.AddColumns, config.RelaxColumns, config.PromoteTypes}, func(keyword string) bool {
			verb, _, _ := strings.Cut(keyword, "_")
			return !strings.Contains(changes, verb)
		})
	}
	return plantest.Options(written)
}

func planFor(t *testing.T, base table.Metadata, options plan.Options, files lake) *plan.Plan {
	t.Helper()
	return plantest.Make(t, base, options, plantest.Files(files))
}

// outcome is a plan in one line: its status, schema, changes and errors.
func outcome(t *testing.T, p *plan.Plan) string {
	parts := []string{string(p.Status)}
	if p.Creates() {
		parts = append(parts, strings.Join(p.Shape.Root.Short(false), ", "))
		parts = append(parts, p.Shape.Spec.Terms()...)
	} else if p.HasWork() {
		parts = append(parts, finding.Texts(p.Shape.Changes)...)
	}
	parts = append(parts, spilltest.Map(t, p.Errors, func(e finding.Row) string { return e.File + " " + string(e.Code) })...)
	return strings.Join(parts, "; ")
}
