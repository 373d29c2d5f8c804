package faulttest

import (
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestSavedPlanOfAnUpdateTakesNoLateFile(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		on        laketest.Backend
		arguments string
		oldLook   bool
	}{
		"on S3":                           {laketest.RESTAndS3, "", false},
		"though it looks old":             {laketest.SQLiteAndDisk, "", true},
		"though it looks old, with as_of": {laketest.SQLiteAndDisk, laketest.AsOf, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := c.on.Open(t)
			s.PutRows("a/1", "idle/1")
			w := s.Workdir(c.arguments)
			w.Apply().OK()
			s.PutRows("a/2", "b/1")
			w.Plan().OK()

			late := []string{"a/3", "b/2", "c/1", "idle/2"}
			s.PutRows(late...)
			if c.oldLook {
				date(t, s, lastYear, late...)
			}
			w = elsewhere(t, w)
			w.ApplyPlan().OK()
			s.Holds("a", "a/1", "a/2")
			s.Holds("b", "b/1")
			s.Lacks("c")
			s.Holds("idle", "idle/1")

			w.Apply().OK()
			s.HoldsAll("a", "b", "c", "idle")
			w.Converged()
		})
	}
}

func TestSavedPlanWithNewArgumentsTakesNoLateFile(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.PutRows("a/1", "held/1")
	w := s.Workdir(`exclude = ["held/**"]`)
	w.Apply().OK()
	s.PutRows("a/2")
	w.Configure(s.Config())
	w.Plan().OK()

	s.PutRows("a/3")
	date(t, s, lastYear, "a/3")
	elsewhere(t, w).ApplyPlan().OK()
	s.Holds("a", "a/1", "a/2")
	s.Holds("held", "held/1")
}

func TestSavedPlanOfACreateTakesNoLateFile(t *testing.T) {
	t.Parallel()
	s := laketest.RESTAndS3.Open(t)
	s.PutRows("a/1", "b/1")
	w := s.Workdir(laketest.AsOf, laketest.ErrorsFile)
	w.Plan().OK()

	s.PutRows("a/2", "c/1", "stray")
	w = elsewhere(t, w)
	w.ApplyPlan().OK()
	s.Holds("a", "a/1")
	s.Holds("b", "b/1")
	s.Lacks("c")

	w.Apply().OK()
	s.HoldsAll("a", "b", "c")
	check.Equal(t, "the error rows", s.Codes(w.Errors()), map[string]string{"stray": "unmatched_path"})
}

func TestSavedPlanOfACreateWithoutACutOffStopsAndSaysWhatToAdd(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.PutRows("a/1", "b/1")
	w := s.Workdir()
	w.Plan().OK()

	s.PutRows("a/2")
	check.Contains(t, w.ApplyPlan().Failed().Warnings(), "nothing is committed", "Add as_of = plantimestamp()")
	s.Lacks("a")
	s.Lacks("b")
}

// Terraform tells a create nothing of its first plan, so without the kept scan the provider cannot fail one table there.
func TestSavedPlanOfACreateStopsWholeOnAMachineThatLacksItsScan(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.PutRows("a/1", "a/2", "b/1")
	w := s.Workdir(laketest.AsOf)
	w.Plan().OK()

	s.Lake.Remove(t, "a/2")
	check.Contains(t, elsewhere(t, w).ApplyPlan().Failed().String(), "inconsistent final plan", s.Table("a"), "carry the folder "+keptScans)
	s.Lacks("a")
	s.Lacks("b")
}

func TestSavedPlanFailsOnlyTheTablesForWhichItNoLongerHolds(t *testing.T) {
	t.Parallel()
	for name, on := range map[string]laketest.Backend{"on S3": laketest.RESTAndS3, "on disk": laketest.SQLiteAndDisk} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := on.Open(t)
			tables := []string{"vanished", "changed", "clashing", "dropped", "replaced", "appended", "fine"}
			for _, table := range tables {
				s.PutRows(table + "/1")
			}
			w := s.Workdir(laketest.AsOf, laketest.ErrorsFile)
			w.Apply().OK()
			for _, table := range tables {
				s.Put(files{table + "/2": laketest.Parquet("id long, v long", laketest.Row{s.NextID(), 7})})
			}
			s.PutRows("vanished/3")
			w.Plan().OK()

			s.Lake.Remove(t, "vanished/2")
			s.PutRows("changed/2")
			s.Python("clashing", "from pyiceberg.types import StringType\nwith table.update_schema() as u: u.add_column('v', StringType())")
			s.Python("dropped", "catalog.drop_table(table.name())")
			s.Python("replaced", "catalog.drop_table(table.name()); catalog.create_table(table.name(), table.schema())")
			s.Python("appended", "table.append(pa.table({'id': [1000]}))")

			w = elsewhere(t, w)
			check.Contains(t, w.ApplyPlan().Failed().Errors(),
				"5 tables failed to commit", "Of the 7 tables with work, 2 committed",
				s.Table("vanished")+", commit_failed: 1 file of the 2 reviewed vanished",
				s.Table("changed")+", commit_failed: the reviewed file "+s.Lake.Location("changed/2")+" has changed",
				s.Table("clashing")+", commit_failed: its plan no longer holds, since it would now be refused",
				s.Table("dropped")+", commit_failed: its plan no longer holds, since it has been dropped.",
				s.Table("replaced")+", commit_failed: its plan no longer holds, since it has been dropped and created anew")
			s.HoldsAll("fine")
			s.Lacks("dropped")
			for _, table := range []string{"vanished", "changed", "clashing"} {
				s.Holds(table, table+"/1")
				check.Equal(t, "the files of "+table+" in the state", w.State(laketest.Address).Tables[s.Table(table)].Files, 1)
			}
			check.Equal(t, "the rows beside another writer's", len(s.Read("appended").Rows), 3)
			check.Equal(t, "the code of a file that was held up", s.Codes(w.Errors())["vanished/3"], "commit_failed")

			w.Apply().OK()
			s.Holds("vanished", "vanished/1", "vanished/3")
			s.HoldsAll("changed", "dropped", "replaced")
			w.Converged()
		})
	}
}

// An early as_of makes a resource and commits nothing, so that the first real plan is an update.
func TestSavedPlanAfterAnEmptyFirstApplyIsAnUpdate(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.PutRows("a/1", "a/2", "b/1")
	w := s.Workdir(`as_of = "2000-01-01T00:00:00Z"`)
	w.Apply().OK()
	s.Lacks("b")

	w.Configure(s.Config())
	w.Plan().OK()
	s.Lake.Remove(t, "a/2")
	check.Contains(t, w.ApplyPlan().Failed().Errors(), s.Table("a")+", commit_failed", "vanished")
	s.Lacks("a")
	s.Holds("b", "b/1")
}

func TestALateFileDoesNotHideAnotherFormatsLog(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.PutRows("a/1")
	w := s.Workdir(laketest.AsOf)
	w.Apply().OK()

	s.PutRows("a/2", "a/late", "delta/year=2024/1", "delta/year=2024/late")
	s.Put(files{"delta/_delta_log/0.json": laketest.Raw("{}")})
	date(t, s, time.Now().Add(time.Hour), "a/late", "delta/year=2024/late")
	check.Contains(t, w.Apply().OK().Warnings(), s.Table("delta")+" refused", "Delta Lake", "Left for a later plan: 2 files")
	s.Holds("a", "a/1", "a/2")
	s.Lacks("delta")

	s.Lake.Remove(t, "delta/year=2024/late")
	check.Contains(t, w.Converged().Warnings(), "Left for a later plan: 1 file")
}

func TestAPlanWithoutARefreshStillWarns(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.PutRows("a/1", "stray")
	w := s.Workdir(laketest.AsOf)
	w.Apply().OK()
	check.Contains(t, w.Plan("-refresh=false").OK().Warnings(), "1 file with errors")
}

func TestSavedPlanWithAnUnknownArgumentWarnsAndIsStillGated(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.Put(files{"clash/text": laketest.Parquet("id string", laketest.Row{"1"})})
	w := s.Workdir("as_of = timestamp()\ntable_properties = { run = uuid() }")
	// First a create, then an update.
	for _, name := range []string{"1", "2"} {
		s.PutRows("a/"+name, "clash/"+name)
		check.Contains(t, w.Plan().OK().Warnings(), "there is no preview", "plantimestamp()")
		check.Contains(t, w.ApplyPlan().OK().Warnings(), s.Table("clash")+" refused")
		s.HoldsAll("a")
		s.Lacks("clash")
	}
}
