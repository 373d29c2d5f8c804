package provider

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestOnlyALongDiffIsSummedUp(t *testing.T) {
	reviewed := &review.Review{Tables: map[string]*review.Table{"db.idle": {Exists: true}}}
	for i := range shownTables {
		reviewed.Tables[fmt.Sprint("db.t", i)] = &review.Table{Promise: &plan.Promise{}, Added: plan.Volume{Files: 2, Rows: 10}, Exists: i < 40}
	}
	var diags diag.Diagnostics
	if sumUp("db.{t}", reviewed, &diags); len(diags) > 0 {
		t.Fatalf("got %v", diags)
	}

	reviewed.Tables["db.grown"] = &review.Table{Promise: &plan.Promise{Effects: []uint32{1}}, Added: plan.Volume{Files: 1, Rows: 1}, Exists: true}
	sumUp("db.{t}", reviewed, &diags)
	want := diag.NewWarningDiagnostic("This plan changes 101 tables (db.{t})", "It adds 201 files with 1001 rows, creates 60 tables, and changes the schema of 1.\ndb.grown")
	if !diags.Equal(diag.Diagnostics{want}) {
		t.Errorf("got %v", diags)
	}

	reviewed.Tables["db.t0"].Changes = plan.Changes{
		Removed: plan.Volume{Files: 3, Rows: 30}, OthersRows: 5, Replaced: plan.Volume{Files: 1, Rows: 4}, Replacing: plan.Volume{Files: 1, Rows: 6},
	}
	sumUp("db.{t}", reviewed, &diags)
	check.Contains(t, diags[1].Detail(), "It adds 200 files with 995 rows", "It replaces 1 file that had 4 rows. It removes 3 files with 30 rows. Other writers gave 5 of")
}
