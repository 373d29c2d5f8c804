package stacktest

import (
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

func TestGuideToDeltaTables(t *testing.T) {
	w, s := guide(t, "delta", nil)
	var printed []string
	for range 2 {
		w.Exec(w.Program(t.Context(), laketest.Tool(t, "python"), "change_table.py")).OK()
		printed = append(printed, w.Run("apply", "-no-color", "-auto-approve").OK().Stdout)
	}
	wantQuoted(t, "delta", w, printed...)
	laketest.SameRows(t, "the rows", s.Read("orders").Rows, laketest.Parquet("id long, region string", row{2, "eu"}, row{3, "us"}))
}
