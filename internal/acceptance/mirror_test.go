package acceptance

import (
	"fmt"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

const mirror = `mode = "mirror"`

func TestResourcesThatFeedOneTableNeverFight(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	config := func(named string) string {
		var blocks, previous string
		for i, source := range []string{`path_pattern = "$LAKE/eu/**"`, `path_pattern = "$LAKE/us/**"`, "files = [" + named + "]", `files = ["$LAKE/loose/z"]`} {
			blocks += fmt.Sprintf("resource \"iceberg_file_registration\" \"r%d\" {\n%s\ntable = \"$NS.t\"\n%s\ndepends_on = [%s]\n}\n", i, source, mirror, previous)
			previous = fmt.Sprint("iceberg_file_registration.r", i)
		}
		return s.Blocks(blocks)
	}
	s.PutRows("eu/1", "eu/2", "us/1", "us/2", "loose/x", "loose/y", "loose/z")
	w := laketest.NewWorkdir(t, config(`"$LAKE/loose/x", "$LAKE/loose/y"`))
	w.Apply("-target=iceberg_file_registration.r0").OK() // Only one plan can create the table.
	w.Apply().OK()
	w.Converged()
	s.Holds("t", "eu/1", "eu/2", "us/1", "us/2", "loose/x", "loose/y", "loose/z")

	// Every resource sees that eu/1 is gone, and the first to commit takes it out.
	s.Remove("eu/1")
	s.PutRows("us/3")
	w.Apply().OK()
	s.Holds("t", "eu/2", "us/1", "us/2", "us/3", "loose/x", "loose/y", "loose/z")

	w.Configure(config(`"$LAKE/loose/y"`))
	w.Apply().OK()
	w.Converged()
	table := s.Holds("t", "eu/2", "us/1", "us/2", "us/3", "loose/y", "loose/z")

	w.LoseState()
	w.Apply().OK()
	w.Converged()
	check.Equal(t, "the table after an apply without state", s.Read("t"), table)
}

func TestMirrorKnowsItsFilesAfterTheStateIsLost(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.PutRows("t/1", "t/2", "t/3", "t/4")
	w := s.Workdir(mirror)
	w.Apply().OK()
	w.LoseState()
	w.Apply().OK()

	// Storage still has the file, so only its own source may take it out.
	w.Configure(s.Config(mirror, `exclude = ["t/1"]`))
	w.Apply().OK()
	s.Holds("t", "t/2", "t/3", "t/4")

	w.LoseState()
	w.Configure(s.Config(mirror))
	w.Apply().OK()
	w.Converged()
	s.HoldsAll("t")
}

func TestAnotherWritersCommitIsNeitherADiffNorAnInconsistentPlan(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	names := []string{"appended", "idle", "mirrored"}
	others := func() {
		for _, name := range names {
			s.Python(name, "table.append(pa.table({'id': [args[0]]}))", s.NextID())
		}
	}
	for _, name := range names {
		s.Catalog.CreateTable(t, s.Table(name), "id long", nil)
		s.PutRows(name + "/1")
	}
	arguments := []string{laketest.AsOf, `overrides = { "$NS.mirrored" = { mode = "mirror" } }`}
	w := s.Workdir(arguments...)
	stateSays := func(when string, want ...string) {
		t.Helper()
		state := w.State(laketest.Address)
		var got []string
		for _, name := range names {
			entry := state.Tables[s.Table(name)]
			_, listed := state.OutOfSyncTables[s.Table(name)]
			check.Equal(t, when+": whether "+name+" is in out_of_sync_tables", listed, !entry.InSync)
			got = append(got, fmt.Sprintf("%d of %d %t", entry.Rows, entry.TableRows, entry.InSync))
		}
		check.Equal(t, when, got, want)
	}

	w.Plan().OK()
	others()
	w.ApplyPlan().OK()
	stateSays("after the create", "1 of 2 true", "1 of 2 true", "1 of 2 false")

	others()
	w.Converged()
	s.PutRows("appended/2", "mirrored/2")
	w.Plan().OK()
	others()
	w.ApplyPlan().OK()
	// A table without work stays as the refresh saw it.
	stateSays("after an update", "2 of 5 true", "1 of 3 true", "2 of 5 false")

	w.Configure(s.Config(append(arguments, `exclude = ["*.tmp"]`)...))
	w.Plan().OK()
	others()
	w.ApplyPlan().OK()
	stateSays("after a change of arguments", "2 of 5 true", "1 of 4 true", "2 of 5 false")
	check.Equal(t, "the rows that PyIceberg finds", len(s.Read("mirrored").Rows), 6)
}

func TestAnApplyRemovesOnlyWhatItsPlanShowed(t *testing.T) {
	t.Parallel()
	s := laketest.RESTAndS3.Open(t)
	s.PutRows("t/1", "t/2", "t/3", "t/4", "t/5")
	w := s.Workdir(mirror, laketest.AsOf)
	w.Apply().OK()

	s.Remove("t/1")
	s.Put(files{"t/2": ids(20, 21)})
	w.Plan().OK()
	check.Mentions(t, "the plan", w.PlanText(), "remove 1 file, 1 row", "replace 1 file, 1 row -> 2 rows", "~ files = 5 -> 4")
	s.Remove("t/3")
	w.ApplyPlan().OK()
	check.Equal(t, "the files", s.Paths(s.Describe("t")), []string{"t/2", "t/3", "t/4", "t/5"})
	check.Equal(t, "whether the table is in sync", w.State(laketest.Address).Tables[s.Table("t")].InSync, false)

	w.Apply().OK()
	w.Converged()
	s.HoldsAll("t")
}

func TestRemoveFilesTakesFilesOutAndKeepsThemOut(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.PutRows("t/1", "t/2", "t/wrong", "t/missing", "compacted/1", "compacted/wrong")
	w := s.Workdir()
	w.Apply().OK()
	s.Python("t", "table.append(pa.table({'id': [100]}))")
	s.Python("compacted", compact)
	s.Remove("t/missing")
	s.Put(files{"wrong": ids(101)})
	lake, compacted := s.Lake.Inventory(t), s.Read("compacted")

	// The last glob matches the files that PyIceberg wrote, and no other.
	const removals = `remove_files = ["wrong", "$LAKE/t/missing", "*.parquet"]`
	w.Configure(s.Config(removals, laketest.ErrorsFile) + s.Expand(reportBlock + ` {
path_pattern = "$LAKE/{table}/**"
table = "$NS.{table}"
` + removals + `
}
output "removals" { value = [for r in data.iceberg_registration_report.lake.removals : "${r.table} ${r.removed_files} ${r.removed_rows}"] }`)[0])
	w.Apply().OK()
	check.Equal(t, "the data source's removals", output[[]string](t, w, "removals"), []string{s.Table("t") + " 2 2"})
	w.Converged()
	laketest.SameRows(t, "the rows", s.Read("t").Rows, s.Files["t/1"], s.Files["t/2"], ids(100))
	check.Equal(t, "the error rows", s.Codes(w.Errors()), map[string]string{"compacted/wrong": "file_compacted"})
	check.Equal(t, "the compacted table", s.Read("compacted"), compacted)
	check.Equal(t, "the lake", s.Lake.Inventory(t), lake)
	state := w.State(laketest.Address)
	check.Equal(t, "whether t and compacted are in sync", []bool{state.Tables[s.Table("t")].InSync, state.Tables[s.Table("compacted")].InSync}, []bool{true, false})
}
