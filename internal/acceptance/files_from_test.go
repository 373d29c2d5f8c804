package acceptance

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestAFileOfPathsTakesOverFromFiles(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	config := func(source string) string {
		return s.Blocks(fmt.Sprintf(`
			resource "iceberg_file_registration" "lake" {
			  %[1]s
			}
			data "iceberg_registration_report" "lake" {
			  %[1]s
			}
			data "iceberg_registration_audit" "lake" {
			  %[1]s
			  depends_on = [iceberg_file_registration.lake]
			}
			output "rejected" { value = [for row in data.iceberg_registration_report.lake.errors : row.code] }
			output "passed" { value = data.iceberg_registration_audit.lake.passed }
			output "excluded" { value = concat(data.iceberg_registration_report.lake.exclude, data.iceberg_registration_audit.lake.exclude) }`,
			strings.Join([]string{source, `table = "$NS.t"`, `exclude = ["x", "y"]`, mirror, laketest.AsOf}, "\n")))
	}
	s.PutRows("t/1", "t/2", "t/3", "t/4", "t/5", "t/x", "t/unnamed")
	w := laketest.NewWorkdir(t, config(`files = ["$LAKE/t/1", "$LAKE/t/2", "$LAKE/t/3", "$LAKE/t/x"]`))
	write := func(list string) { w.Write("paths.txt", s.Expand(list)[0]) }
	w.Apply().OK()
	table := s.Holds("t", "t/1", "t/2", "t/3")
	check.Equal(t, "exclude, as the data sources give it back", output[[]string](t, w, "excluded"), []string{"x", "y", "x", "y"})

	w.Configure(config(`files_from = "paths.txt"`))
	write("$LAKE/t/1\n$LAKE/t/2\n$LAKE/t/3\n$LAKE/t/x\n")
	w.Apply().OK()
	w.Converged()
	check.Equal(t, "the table after the switch", s.Read("t"), table)

	// Storage still has t/1, so only the source that gave it may take it out. Without state, the table alone says which that is.
	w.LoseState()
	write("$LAKE/t/2\n$LAKE/t/3\n")
	w.Apply().OK()
	s.Holds("t", "t/2", "t/3")
	check.Equal(t, "whether the audit passes", output[bool](t, w, "passed"), true)

	write("$LAKE/t/2\n$LAKE/t/3\n$LAKE/t/4\n")
	w.Plan().OK()
	write("$LAKE/t/2\n$LAKE/t/3\n$LAKE/t/4\n$LAKE/t/5\n$LAKE/t/gone\n")
	w.ApplyPlan().OK()
	s.Holds("t", "t/2", "t/3", "t/4")
	w.Apply().OK()
	table = s.Holds("t", "t/2", "t/3", "t/4", "t/5")
	check.Equal(t, "the report's errors", output[[]string](t, w, "rejected"), []string{"file_not_found"})
	check.Equal(t, "whether the audit passes", output[bool](t, w, "passed"), false)

	for list, cause := range map[string]string{"": "it has no path", "$LAKE/t/2\n$LAKE/t/3\n$LAKE/t/": "may be cut short"} {
		write(list)
		check.Contains(t, w.Apply("-target="+laketest.Address).Failed().Errors(), "files_from", cause)
	}
	check.NoError(t, os.Remove(w.Path("paths.txt")))
	check.Contains(t, w.Apply("-target="+laketest.Address).Failed().Errors(), "files_from", "it must exist")
	check.Equal(t, "the table after lists that cannot be used", s.Read("t"), table)
}

func TestAListMayHaveEntriesThatAreUnknownUntilApply(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.PutRows("t/1", "t/2")
	w := laketest.NewWorkdir(t, s.Blocks(`
		resource "terraform_data" "name" { input = "2" }
		resource "iceberg_file_registration" "lake" {
		  files = ["$LAKE/t/1", "$LAKE/t/${terraform_data.name.output}"]
		  table = "$NS.t"
		}`))
	w.Apply().OK()
	w.Converged()
	s.Holds("t", "t/1", "t/2")
}
