package metastore

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestPartitionsCountWhereverTheyLieAndWhateverTheirFoldersAreCalled(t *testing.T) {
	s := newSite(t)
	s.add("a", "day")
	s.partition("a", parquet.at("a/day=1"), "renamed")
	s.partition("a", orc.at("s3a://lake/a/_2020/x/"), "a/b %20")
	s.partition("a", parquet.at("s3://other/p"), hiveNull)
	s.partition("a", parquet.at("a/day=missing"), "missing")
	s.partition("a", parquet.at("s3://other/one.parquet"), "file")
	s.partition("a", parquet.at("a/two.parquet"), "file inside")
	s.put("a/day=1/f", "a/day=1/_SUCCESS", "a/day=1/.f.crc", "a/day=1/_tmp/f", "a/day=1/g._COPYING_", "a/day=1/HIVE_UNION_SUBDIR_1/f", "a/_2020/x/f",
		"a/day=10/f", "a/top", "a/two.parquet", "a/_temporary/0/f", "s3://other/p/f", "s3://other/p2/f", "s3://other/one.parquet")
	s.lake.Put(lakeURL+"a/day=1/000001_0", nil, written)
	var (
		mu     sync.Mutex
		listed []string
	)
	s.lake.Fail(func(op memstore.Op, path string) error {
		mu.Lock()
		defer mu.Unlock()
		if op == memstore.OpList {
			listed = append(listed, path)
		}
		return nil
	})

	r := s.read()
	r.has("a", "a/_2020/x/f [day:a/b %20]", "a/day=1/HIVE_UNION_SUBDIR_1/f [day:renamed]", "a/day=1/f [day:renamed]", "a/two.parquet [day:file inside]",
		"s3://other/one.parquet [day:file]", "s3://other/p/f [day:<null>]")
	r.rejects("a/day=10/f not_a_partition", "a/top not_a_partition")
	check.Equal(t, "the skipped files", r.tables["a"].Origin.Skipped, 6)
	if slices.Sort(listed); len(slices.Compact(slices.Clone(listed))) != len(listed) || slices.Contains(listed, lakeURL+"a/day=missing/") {
		t.Errorf("a partition below the root was listed on its own: %v", listed)
	}
}

func TestSubfoldersAreReportedAndNeverLeaveAnEmptyTableInSilence(t *testing.T) {
	s := newSite(t)
	s.add("some")
	s.add("all")
	s.put("some/f", "some/old/f", "all/2020/01/f")
	r := s.read()
	r.has("some", "some/f")
	r.rejects("all/2020/01/f not_a_partition", "some/old/f not_a_partition")
	check.Contains(t, fmt.Sprint(r.tables["some"].Origin.Warnings), "1 file in subfolders")
	r.refuses("all", "only in subfolders", "path_pattern")
}

func TestExcludeLeavesOutTablesFoldersAndFiles(t *testing.T) {
	s := newSite(t)
	s.add("a", "day")
	s.add("tmp_1").Storage = text
	s.partition("a", parquet.at("a/day=1"), "1")
	s.partition("a", text.at("a/day=2"), "2")
	s.partition("a", parquet.at("s3://closed/x"), "3")
	s.put("a/day=1/f", "a/day=1/f.tmp", "a/day=2/f", "a/junk/f", "a/old/f")
	s.lake.Fail(func(_ memstore.Op, path string) error {
		if strings.HasPrefix(path, "s3://closed/") {
			return store.ErrDenied
		}
		return nil
	})
	s.args.Exclude = []string{"db.tmp_*", "*.tmp", "day=2/", "day=3/**", lakeURL + "a/junk/**", "db.misspelt"}
	s.args.RemoveFiles = []string{lakeURL + "a/old/**"}
	r := s.readOnly(source.Selection{Remembered: []string{"ice.tmp_1"}})
	check.Equal(t, "the tables", r.names(), "a")
	r.has("a", "a/day=1/f [day:1]")
	r.rejects()
	check.Contains(t, fmt.Sprint(r.Warnings), "1 excluded table (db.tmp_1)", `entries of exclude: "db.misspelt".`)
}

func TestAFolderThatCannotBeListedRefusesOnlyItsTable(t *testing.T) {
	for failing, refuses := range map[string]bool{"a/": true, "a/y=1/": true, "a/y=1/m=1/": true, "s3://other/p/": true, "a/junk/": false, "a/_tmp/": false} {
		s := newSite(t)
		s.add("a", "y", "m")
		s.add("b")
		s.partition("a", parquet.at("a/y=1/m=1"), "1", "1")
		s.partition("a", parquet.at("s3://other/p"), "1", "2")
		s.put("a/y=1/m=1/f", "a/junk/f", "a/_tmp/f", "b/f")
		s.lake.Fail(func(op memstore.Op, path string) error {
			if op == memstore.OpList && path == absolute(failing) {
				return errors.New("down, a-secret")
			}
			return nil
		})
		r := s.read()
		r.has("b", "b/f")
		if !refuses {
			r.has("a", "a/y=1/m=1/f [y:1] [m:1]")
			continue
		}
		r.refuses("a", absolute(failing), "cannot be listed: down")
		if a := r.tables["a"]; a.Complete || strings.Contains(a.Refusal.Cause, "a-secret") {
			t.Errorf("with %s failing, the table is complete or shows a secret: %v", failing, a.Refusal)
		}
	}
}

func TestALogInATableThatIsCalledPlainRefusesIt(t *testing.T) {
	for log, refuses := range map[string]bool{
		"a/_delta_log/0.json": true, "a/.hoodie/hoodie.properties": true, "a/_spark_metadata/0": true, "a/metadata/v1.metadata.json": true,
		"a/day=1/_delta_log/0.json": true, "a/day=1/delta_01_01/bucket_0": true, "s3://other/t/_delta_log/0.json": true,
		"a/junk/_delta_log/0.json": false, "s3://other/u/_delta_log/0.json": false,
	} {
		t.Run(log, func(t *testing.T) {
			s := newSite(t)
			s.add("a", "day")
			s.partition("a", parquet.at("a/day=1"), "1")
			s.partition("a", parquet.at("s3://other/t/day=2"), "2")
			s.put("a/day=1/f", "s3://other/t/day=2/f", log)
			if r := s.read(); refuses {
				r.refuses("a", "db.a is entered as a table of plain files")
			} else {
				r.has("a", "a/day=1/f [day:1]", "s3://other/t/day=2/f [day:2]")
			}
		})
	}
}

func TestOnADiskAMissingFolderIsEmptyUnlessItsSurroundingsAreMissingToo(t *testing.T) {
	s, dir := newSite(t), filepath.ToSlash(t.TempDir())
	s.stores = store.New(nil, 1)
	must(0, os.WriteFile(dir+"/one.parquet", []byte("rows"), 0o600))
	s.add("empty").Location = "file:" + dir + "/empty"
	s.add("file").Location = "file://" + dir + "/one.parquet"
	s.add("far").Location = "file:" + dir + "/user/hive/far"
	r := s.read()
	r.has("empty")
	r.has("file", dir+"/one.parquet")
	r.refuses("far", "cannot be listed")
}

func TestAStrayFileThatIsNewerThanTheCutoffWaits(t *testing.T) {
	s := newSite(t)
	s.add("a", "day")
	s.put("a/day=1/f")
	s.lake.Put(lakeURL+"a/day=2/f", []byte("rows"), written.Add(time.Hour))
	r := s.readOnly(source.Selection{AsOf: source.Cutoff{Time: written}})
	r.rejects("a/day=1/f not_a_partition")
	check.Equal(t, "the late files", r.Late, 1)
}

func TestOnlyAPathInACurrentPartitionIsStillTheSources(t *testing.T) {
	s := newSite(t)
	s.add("a", "day")
	s.partition("a", parquet.at("a/day=1"), "1")
	s.put("a/day=1/f", "a/day=dropped/f")
	table := s.read().tables["a"]
	s.put("a/day=1/arrived", "a/day=new/f")
	s.partition("a", parquet.at("a/day=new"), "new")

	src := s.source()
	stored := must(spill.Sort(src.Space, func(add func(source.Stored) error) error {
		for _, path := range []string{"s3a://lake/a/day=1/f", "a/day=1/arrived", "a/day=1/gone", "a/day=dropped/f", "a/day=new/f", "s3://warehouse/f"} {
			must(0, add(source.Stored{Path: absolute(path), Size: int64(len("rows")), Live: true}))
		}
		return nil
	}))
	for lookAgain, want := range map[bool]string{
		false: "absent a/day=1/arrived [day:1], absent a/day=1/gone [day:1], elsewhere a/day=dropped/f, elsewhere a/day=new/f, elsewhere s3://warehouse/f, listed a/day=1/f",
		true:  "arrived a/day=1/arrived [day:1], absent a/day=1/gone [day:1], elsewhere a/day=dropped/f, arrived a/day=new/f [day:new], elsewhere s3://warehouse/f, listed a/day=1/f",
	} {
		var got []string
		names := map[source.Whereabouts]string{source.Absent: "absent", source.Elsewhere: "elsewhere", source.Listed: "listed", source.Arrived: "arrived"}
		traces := must(src.Trace(t.Context(), src.Space, source.Query{Table: table, Stored: stored, LookAgain: lookAgain}))
		must(0, traces.Files.Each(func(trace *source.Trace) error {
			got = append(got, names[trace.Whereabouts]+" "+describe(&trace.File))
			return nil
		}))
		check.Equal(t, "the traces", strings.Join(got, ", "), want)
	}
}
