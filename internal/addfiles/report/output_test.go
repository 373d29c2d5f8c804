package report

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func errorsOf(t *testing.T, table string, code finding.Code, files ...string) Errors {
	var rows []finding.Row
	for _, file := range files {
		rows = append(rows, finding.Row{File: file, Table: table, Finding: finding.New(code, "why")})
	}
	return Errors{table: {spilltest.Of(t, rows...)}}
}

func TestTheErrorsFileHasEachFileOnceAndInOrder(t *testing.T) {
	rows := errorsOf(t, "db.t", finding.ReadFailed, "c", "a<").With(errorsOf(t, "db.t", finding.CommitFailed, "b", "c")).With(errorsOf(t, "", finding.BadPath, "z"))
	path := filepath.Join(t.TempDir(), "new", "errors.jsonl")
	err := rows.WriteFile(path)
	want := ""
	for _, row := range [][3]string{{"z", "", "bad_path"}, {"a<", "db.t", "read_failed"}, {"b", "db.t", "commit_failed"}, {"c", "db.t", "read_failed"}} {
		want += fmt.Sprintf(`{"file":%q,"table":%q,"code":%q,"error":"why. %s"}`+"\n", row[0], row[1], row[2], finding.Code(row[2]).Remedy())
	}
	if got, _ := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("got %s: %v", got, err)
	}
}

func TestAnOutputReplacesOnlyItsOwnKind(t *testing.T) {
	writers := map[string]func(path string) error{
		"errors.jsonl": errorsOf(t, "db.t", finding.ReadFailed, "a").WriteFile,
		"plan.md":      (&Document{}).WriteFile,
		"plan.html":    (&Document{}).WriteFile,
	}
	for name, write := range writers {
		path := filepath.Join(t.TempDir(), name)
		check.NoError(t, laketest.Raw("").Save(path))
		check.NoError(t, write(path))
		check.NoError(t, write(path))
		check.Contains(t, fmt.Sprint(ProgressLog.Check(path)), "is not an earlier progress_file")

		for _, precious := range []string{
			"PAR1 and more", "SQLite format 3\x00", "# Read me\n", "<!doctype html>\n<p>Mine", `{"version":4,"serial":7}`, "\n",
			`{"file":"a","code":"b","error":"c","mine":1}`, `{}`,
		} {
			check.NoError(t, laketest.Raw(precious).Save(path))
			check.Contains(t, fmt.Sprint(write(path)), path, "is left as it is; choose another path")
			check.Equal(t, "the file", laketest.ReadFile(t, path), precious)
		}
		check.Contains(t, fmt.Sprint(write(t.TempDir())), "is not a regular file")
		for _, name := range []string{"terraform.tfstate", "terraform.tfstate.backup", "new.tf", "x.auto.tfvars.json", ".terraform.lock.hcl"} {
			check.Contains(t, fmt.Sprint(write(filepath.Join(t.TempDir(), name))), "is named like one of Terraform's own files")
		}
	}
}
