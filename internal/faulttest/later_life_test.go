package faulttest

import (
	"fmt"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

const expireAll = `
table.maintenance.expire_snapshots().by_ids([s.snapshot_id for s in table.snapshots() if s != table.current_snapshot()]).commit()`

// Spark's compaction and expiry are tested in interop/. The engine keeps nothing between runs, so each here is one without state.
func TestRetiredRowsDoNotComeBack(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name, deed string
		// left are the ids that the deed leaves, of 1 and 2.
		left    []int
		retired []string
	}{
		{"a compaction", "table.overwrite(table.scan().to_arrow())", []int{1, 2}, []string{"a/1", "a/2"}},
		{"an overwrite", "table.overwrite(pa.table({'id': [100]}))", []int{100}, []string{"a/1", "a/2"}},
		// The manifest that records these two deletes stays in use, so their files are still known.
		{"a delete", "table.delete('id = 1')", []int{2}, nil},
		{"a delete of everything", "table.delete()", nil, nil},
		{"a delete, then an append", "table.delete('id = 1'); table.append(pa.table({'id': [100]}))", []int{2, 100}, []string{"a/1"}},
		{"appends alone", "table.append(pa.table({'id': [100]}))", []int{1, 2, 100}, nil},
	} {
		for _, version := range []int{1, 2} {
			t.Run(fmt.Sprintf("%s in version %d", test.name, version), func(t *testing.T) {
				t.Parallel()
				c := open(t, laketest.RESTAndDisk)
				c.formatVersion = version
				c.PutRows("a/1", "a/2")
				c.register()
				c.Python("a", test.deed)
				check.Equal(t, "the work while the history is whole", c.plan().additions, nil)

				c.Python("a", expireAll)
				var rows []laketest.Record
				for _, id := range test.left {
					rows = append(rows, laketest.Record{"id": id})
				}
				var wantErrors []string
				for _, path := range test.retired {
					wantErrors = append(wantErrors, path+" possibly_retired")
				}
				// The second round shows that our own commit does not make the table forget.
				for _, arrival := range []string{"a/3", "a/4"} {
					time.Sleep(20 * time.Millisecond) // File times come from a coarse clock.
					c.PutRows(arrival)
					d := c.plan()
					check.Equal(t, "the error rows", c.codes(d), wantErrors)
					check.Equal(t, "the failures", c.apply(d), nil)
					rows = append(rows, c.Files[arrival].Records...)
					check.Equal(t, "the rows", laketest.Canonical(c.Read("a").Rows), laketest.Canonical(rows))
					c.Python("a", expireAll)
				}
			})
		}
	}
}

// Version 1 has no sequence numbers to show that its history is whole.
func TestAnOldFileIsNewWhileAVersion1HistoryIsWhole(t *testing.T) {
	t.Parallel()
	c := open(t, laketest.SQLiteAndDisk)
	c.formatVersion = 1
	c.PutRows("a/1")
	c.register()
	c.Python("a", "table.delete()")
	for _, path := range []string{"a/2", "a/3"} {
		c.PutRows(path)
		date(t, c.Site, lastYear, path)
		c.register()
	}
	c.Holds("a", "a/2", "a/3")
}

func TestANewFileUnderARetiredNameIsNotTakenForTheOldOne(t *testing.T) {
	t.Parallel()
	c := open(t, laketest.SQLiteAndDisk)
	c.PutRows("a/1")
	c.register()
	c.Python("a", "table.delete()")
	c.Put(files{"a/1": laketest.IDs(7, 8)})
	check.Equal(t, "the error rows", c.codes(c.plan()), []string{"a/1 possibly_retired"})

	c.acceptPossiblyRetired = true
	check.Equal(t, "the error rows while an expiry would delete it", c.codes(c.plan()), []string{"a/1 path_marked_deleted"})
	c.Python("a", "table.transaction().set_properties({'gc.enabled': 'false'}).commit_transaction()")
	c.register()
	c.acceptPossiblyRetired = false
	c.recovers("a")
}

func TestAFileThatPyIcebergAddedByARelativePathIsKnown(t *testing.T) {
	t.Parallel()
	c := open(t, laketest.SQLiteAndDisk)
	c.PutRows("clear/x/1", "clear/y/1", "vague/x/1", "vague/y/1")
	for table, from := range map[string]string{"clear": "clear", "vague": "vague/x"} {
		c.Catalog.CreateTable(t, c.Table(table), "id long", nil)
		c.Python(table, "import contextlib, os\nwith contextlib.chdir(args[0]): table.add_files([os.path.relpath(args[1])])",
			c.Lake.Location(from), c.Lake.Location(table+"/x/1"))
	}
	d := c.plan()
	check.Equal(t, "the additions", d.additions, map[string][]string{c.Table("clear"): {c.Lake.Location("clear/y/1")}})
	check.Contains(t, d.tables[c.Table("vague")].refusal, "relative path")
}

func TestDriftIsReportedOnEveryPlan(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.PutRows("a/gone", "a/grown", "a/intact", "b/gone")
	w := s.Workdir(laketest.ErrorsFile)
	w.Apply().OK()
	s.Lake.Remove(t, "a/gone", "b/gone")
	s.Put(files{"a/grown": laketest.IDs(1, 2)})

	want := map[string]string{"a/gone": "file_missing", "a/grown": "file_changed", "b/gone": "file_missing"}
	w.Apply().OK()
	for range 2 {
		check.Contains(t, w.Converged().Warnings(), s.Lake.Location("a/gone"), s.Lake.Location("a/grown"), s.Lake.Location("b/gone"))
		check.Equal(t, "the error rows", s.Codes(w.Errors()), want)
	}
	// Only the state remembers a table to which no path leads any more.
	w.LoseState()
	check.Contains(t, w.Plan().OK().Warnings(), s.Lake.Location("a/gone"), s.Lake.Location("a/grown"))
}
