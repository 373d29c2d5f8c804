package acceptance

import (
	"maps"
	"regexp"
	"slices"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

type auditOutput struct {
	Passed       bool
	FindingCount int `json:"finding_count"`
	Findings     []laketest.ErrorRow
	Tables       map[string]struct {
		Passed     bool
		SourceRows int `json:"source_rows"`
		TableRows  int `json:"table_rows"`
		Compared   []string
	}
}

func TestAudit(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()

	t.Run("it judges PyIceberg's tables and writes nothing", func(t *testing.T) {
		t.Parallel()
		const schema = "id long, day date, name string, tags list<string>"
		s := laketest.RESTAndS3.Open(t)
		s.Put(files{
			"t/day=2024-01-15/a": parquet(schema, row{1, "2024-01-15", "a name of more than sixteen letters", []any{"x"}}, row{2, "2024-01-15", nil, nil}),
			"t/day=2024-01-16/b": parquet(schema, row{3, "2024-01-16", "", []any{}}),
			"u/a":                ids(1, 2),
		})
		s.Catalog.CreateTable(t, s.Table("t"), schema, nil)
		s.Catalog.CreateTable(t, s.Table("u"), "id long", nil)
		s.Python("t", "table.update_spec().add_identity('day').commit(); table.add_files(list(args))",
			s.Lake.Location("t/day=2024-01-15/a"), s.Lake.Location("t/day=2024-01-16/b"))
		s.Python("u", "table.add_files([args[0]])", s.Lake.Location("u/a"))
		w := laketest.NewWorkdir(t, s.Blocks(`
			data "iceberg_registration_audit" "lake" {
			  path_pattern = "$LAKE/{table}/**"
			  table        = "$NS.{table}"
			  read_data    = "always"
			  errors_file  = "errors.jsonl"
			  overrides    = { "$NS.u" = { mode = "mirror" } }
			}
			output "audit" { value = data.iceberg_registration_audit.lake }`))
		audit := func() auditOutput {
			before := s.Footprint()
			w.Apply().OK()
			check.Equal(t, "the lake, the catalog and the warehouse", s.Footprint(), before)
			check.Equal(t, "that errors_file was written", w.Has("errors.jsonl"), false)
			return output[auditOutput](t, w, "audit")
		}

		sound := audit()
		check.Equal(t, "the findings", sound.Findings, []laketest.ErrorRow{})
		table := sound.Tables[s.Table("t")]
		check.Equal(t, "the result", []any{sound.Passed, table.Passed, table.SourceRows, table.TableRows}, []any{true, true, 3, 3})
		check.Equal(t, "that the values were read", slices.Contains(table.Compared, "row counts, metrics and partitions against all values: 2 files"), true)

		s.Python("u", "table.add_files([args[0]], check_duplicate_files=False)", s.Lake.Location("u/a"))
		s.Put(files{"u/b": ids(3)})
		damaged := audit()
		check.Equal(t, "the findings", s.Codes(damaged.Findings), map[string]string{"u/a": "file_duplicated", "u/b": "file_not_in_table"})
		check.Equal(t, "the result", []any{damaged.Passed, damaged.FindingCount, damaged.Tables[s.Table("t")].Passed}, []any{false, 2, true})
		check.Equal(t, "the tables", slices.Sorted(maps.Keys(damaged.Tables)), []string{s.Table("t"), s.Table("u")})
	})

	t.Run("the example's check names what the apply left out, and no sound table", func(t *testing.T) {
		t.Parallel()
		w := example(t, ownCatalog(t), "data-sources/iceberg_registration_audit/data-source.tf")
		var failed []string
		for _, d := range w.Apply().OK().Diagnostics {
			if d.Summary == "Check block assertion failed" {
				failed = append(failed, d.Detail)
			}
		}
		check.Equal(t, "the failed checks", len(failed), 1)
		check.Mentions(t, "the check", failed[0], "default.payments table_missing", "unmatched_path")
		check.Equal(t, "a sound table that it names", regexp.MustCompile(`default\.(customers|orders)`).FindString(failed[0]), "")
	})
}
