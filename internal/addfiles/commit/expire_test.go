package commit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog/memcatalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
)

// fed is a site with one commit for each file.
func fed(t *testing.T, traits catalog.Traits, properties map[string]string, files int) (s *site, ids []int64) {
	s = newSite(t)
	s.SetTraits(traits)
	s.written.TableProperties = map[string]string{"gc.enabled": "false", mergeCountKey: "3"}
	maps.Copy(s.written.TableProperties, properties)
	for i := range files {
		ids = append(ids, s.mustAdd(fmt.Sprint("f", i)))
	}
	return s, ids
}

func (s *site) expire() error {
	return Expire(s.t.Context(), Options{Catalog: s.open()}, "db.t", time.Now().Add(time.Hour))
}

// alter commits as another engine.
func (s *site) alter(updates ...table.Update) {
	_, _, err := s.Engine().CommitTable(s.t.Context(), []string{"db", "t"}, nil, updates)
	must(0, err)
}

func refTo(name string, id int64, kind table.RefType, keeps int) table.Update {
	return table.NewSetSnapshotRefUpdate(name, id, kind, 0, 0, keeps)
}

func (s *site) filesEnding(suffix string) []string {
	return slices.DeleteFunc(s.Files(), func(file string) bool { return !strings.HasSuffix(file, suffix) })
}

// strays counts the Avro files that no snapshot reaches. It fails the test if one that is reached is missing.
func (s *site) strays() int {
	s.t.Helper()
	reached := map[string]bool{}
	for _, snapshot := range s.load().Metadata().Snapshots() {
		reached[snapshot.ManifestList] = true
		for _, m := range must(snapshot.Manifests(s.IO())) {
			reached[m.FilePath()] = true
		}
	}
	stored := s.filesEnding(".avro")
	for file := range reached {
		if !slices.Contains(stored, file) {
			s.t.Fatalf("%s is in use, and was deleted", file)
		}
	}
	return len(stored) - len(reached)
}

func TestWhatAFailedExpiryComesTo(t *testing.T) {
	type faults = []memcatalog.Fault
	always := func(f memcatalog.Fault) faults { return slices.Repeat(faults{f}, 100) }
	for name, c := range map[string]struct {
		faults faults
		want   string
	}{
		"without a fault the last commit alone stays":   {nil, "1 snapshots, failed false"},
		"a conflict is tried again":                     {faults{memcatalog.Conflict}, "1 snapshots, failed false"},
		"a lost answer is found in the table":           {faults{memcatalog.AnswerLost}, "1 snapshots, failed false"},
		"a lost request is sent again":                  {faults{memcatalog.RequestLost}, "1 snapshots, failed false"},
		"a rejection is tried again, one id an update":  {faults{memcatalog.Rejection}, "1 snapshots, failed false"},
		"a second rejection is final":                   {faults{memcatalog.Rejection, memcatalog.Rejection}, "6 snapshots, failed true"},
		"while the outcome is unknown all files stay":   {always(memcatalog.RequestLost), "6 snapshots, failed true"},
		"conflicts end when the time is up, files stay": {always(memcatalog.Conflict), "6 snapshots, failed true"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, _ := fed(t, catalog.Traits{}, map[string]string{table.MetadataPreviousVersionsMaxKey: "2"}, 6)
				s.FailNextCommits("db.t", c.faults...)
				err := s.expire()
				got := fmt.Sprint(len(s.load().Metadata().Snapshots()), " snapshots, failed ", err != nil)
				if got != c.want || s.strays() != 0 || s.live() != "f0 f1 f2 f3 f4 f5" || len(s.filesEnding(".json")) != 3 {
					t.Errorf("got %s, want %s: %v; the files are %v", got, c.want, err, s.Files())
				}
			})
		})
	}
}

func TestAnExpiryTellsTheRecordThatItSparedTheDataFiles(t *testing.T) {
	s, ids := fed(t, catalog.Traits{}, nil, 3)
	watermark := func() *history.Watermark { return must(history.LineageOf(s.load().Metadata())).Watermark }
	w := watermark()
	w.Record.Sources = []history.Source{{Owner: "a", Spared: ids[0]}}
	s.alter(table.NewSetPropertiesUpdate(w.Properties()))
	must(0, s.expire())
	if got := watermark().Record.Sources[0].Spared; got != ids[2] || s.Commits("db.t") != 4 {
		t.Errorf("after %d commits the record names %d of the snapshots %v", s.Commits("db.t"), got, ids)
	}
}

func TestATagMadeDuringAnExpiryKeepsItsFiles(t *testing.T) {
	for _, onServer := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			s, ids := fed(t, catalog.Traits{WritesMetadata: onServer}, nil, 6)
			before := s.filesEnding(".avro")
			s.BeforeCommit(func(string) {
				s.BeforeCommit(nil)
				s.alter(refTo("audit", ids[1], table.TagRef, 0))
			})
			err := s.expire()
			if !onServer && (err != nil || s.load().Metadata().SnapshotByName("audit") == nil || len(s.load().Metadata().Snapshots()) != 2 || s.strays() != 0) {
				t.Errorf("the tag is gone, or nothing expired: %v", err)
			}
			if onServer && (err == nil || !strings.Contains(err.Error(), `tag "audit"`) || !slices.Equal(s.filesEnding(".avro"), before)) {
				t.Errorf("a server dropped the tag, and files were deleted or the error is %v", err)
			}
		})
	}
}

// Merges drop manifests, and rollbacks leave snapshots that are younger than some which stay.
func TestExpiryDeletesExactlyWhatNothingReaches(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		s, _ := fed(t, catalog.Traits{}, map[string]string{table.MinSnapshotsToKeepKey: fmt.Sprint(1 + random.IntN(6))}, 2)
		for step := range 25 {
			snapshots := s.load().Metadata().Snapshots()
			some, name := snapshots[random.IntN(len(snapshots))].SnapshotID, fmt.Sprint(random.IntN(2))
			switch random.IntN(12) {
			case 0:
				s.alter(refTo("tag"+name, some, table.TagRef, 0))
			case 1:
				s.alter(refTo("branch"+name, some, table.BranchRef, 1+random.IntN(4)))
			case 2:
				s.alter(refTo(table.MainBranch, some, table.BranchRef, 0))
			case 3, 4:
				live, refs := s.live(), len(maps.Collect(s.load().Metadata().Refs()))
				must(0, s.expire())
				if s.strays() != 0 || s.live() != live || len(maps.Collect(s.load().Metadata().Refs())) != refs {
					t.Fatalf("seed %d, step %d: %d files are left over, or a file or a ref is lost", seed, step, s.strays())
				}
			default:
				s.mustAdd(fmt.Sprint("g", step))
			}
		}
	}
}

func TestExpiryLeavesWhatIsNotTheTablesOwnManifests(t *testing.T) {
	s, ids := fed(t, catalog.Traits{}, map[string]string{table.MetadataPreviousVersionsMaxKey: "1"}, 4)
	folder := s.load().MetadataFolder()
	statistics, avroData := folder+"shared.stats", folder+"rows.avro"
	must(0, errors.Join(s.IO().WriteFile(statistics, nil), s.IO().WriteFile(avroData, nil)))
	s.alter(table.NewSetStatisticsUpdate(table.StatisticsFile{SnapshotID: ids[0], StatisticsPath: statistics}))
	must(0, s.Engine().Append(t.Context(), "db.t", memcatalog.File{Path: avroData, Size: 1, Rows: 1}))
	must(0, s.Engine().Delete(t.Context(), "db.t", avroData))
	s.mustAdd("g")
	must(0, s.expire())
	if files := s.Files(); !slices.Contains(files, statistics) || !slices.Contains(files, avroData) || s.strays() != 1 {
		t.Errorf("the files are %v", files)
	}

	// From here on the table is as a clone is: its old files lie in another table's folder.
	s.alter(table.NewSetLocationUpdate("mem://warehouse/clone"))
	before := s.Files()
	for i := range 4 {
		s.mustAdd(fmt.Sprint("h", i))
	}
	must(0, s.expire())
	after := s.Files()
	if lost := slices.DeleteFunc(before, func(f string) bool { return slices.Contains(after, f) }); len(lost) > 0 || len(s.load().Metadata().Snapshots()) != 1 {
		t.Errorf("deleted %v", lost)
	}
}

func TestNoManifestIsDeletedWhileARemainingListCannotBeRead(t *testing.T) {
	s, _ := fed(t, catalog.Traits{}, nil, 5)
	list := s.load().Metadata().CurrentSnapshot().ManifestList
	must(0, s.IO().Remove(list))
	before := s.filesEnding(".avro")
	if err := s.expire(); err == nil || !strings.Contains(err.Error(), list) || !slices.Equal(s.filesEnding(".avro"), before) {
		t.Errorf("files were deleted, or the error is %v", err)
	}
}

// countingReads is a catalog whose tables count the manifest lists that are opened.
type countingReads struct {
	catalog.Backend
	icebergio.WriteFileIO
	lists *atomic.Int64
}

func (c countingReads) Open(name string) (icebergio.File, error) {
	if strings.HasPrefix(path.Base(name), "snap-") {
		c.lists.Add(1)
	}
	return c.WriteFileIO.Open(name)
}

func (c countingReads) LoadTable(ctx context.Context, id table.Identifier) (*table.Table, error) {
	loaded, err := c.Backend.LoadTable(ctx, id)
	if err != nil {
		return nil, err
	}
	return table.New(id, loaded.Metadata(), loaded.MetadataLocation(), func(context.Context) (icebergio.IO, error) { return c, nil }, c), nil
}

func TestExpiryDoesNotReadTheListOfEverySnapshotThatStays(t *testing.T) {
	s, _ := fed(t, catalog.Traits{}, map[string]string{table.MinSnapshotsToKeepKey: "27"}, 30)
	counting := countingReads{s.Engine(), s.IO(), new(atomic.Int64)}
	must(0, Expire(t.Context(), Options{Catalog: catalog.Over(counting, counting, s.Address(), catalog.Traits{})}, "db.t", time.Now().Add(time.Hour)))
	if got := counting.lists.Load(); got != 3+2 || s.strays() != 0 {
		t.Errorf("read %d lists to expire 3 snapshots, and left %d files", got, s.strays())
	}
}

func TestWhichTablesDeleteOldMetadataFiles(t *testing.T) {
	const enabled, most = table.MetadataDeleteAfterCommitEnabledKey, table.MetadataPreviousVersionsMaxKey
	type properties = map[string]string
	for name, c := range map[string]struct {
		traits catalog.Traits
		given  properties
		// want has the two properties, and the number of metadata files and of snapshots after 25 commits and an expiry.
		want string
	}{
		"a new one":                               {want: `"true" "20" 21 1`},
		"as many as it is told":                   {given: properties{most: "3"}, want: `"true" "3" 4 1`},
		"not one that is told not to":             {given: properties{enabled: "false"}, want: `"false" "" 26 1`},
		"numbered files stay longer":              {traits: catalog.Traits{NamesAreFolders: true}, want: `"true" "" 26 1`},
		"a server's files are left to it":         {traits: catalog.Traits{ChoosesLocations: true, WritesMetadata: true}, want: `"true" "20" 26 1`},
		"none on a catalog that hides branches":   {traits: catalog.Traits{HidesBranches: true}, want: `"" "" 25 25`},
		"nor one that bears that catalog's marks": {given: properties{"nessie.commit.id": "2e1c", most: "3"}, want: `"true" "3" 25 25`},
	} {
		s, _ := fed(t, c.traits, c.given, 25)
		must(0, s.expire())
		m := s.load().Metadata()
		if got := fmt.Sprintf("%q %q %d %d", m.Properties()[enabled], m.Properties()[most], len(s.filesEnding(".json")), len(m.Snapshots())); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestACommitWhoseAnswerIsLostStillDeletesOldMetadataFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := fed(t, catalog.Traits{}, map[string]string{table.MetadataPreviousVersionsMaxKey: "1"}, 3)
		s.FailNextCommits("db.t", memcatalog.AnswerLost)
		s.mustAdd("g")
		if files := s.filesEnding(".json"); len(files) != 2 {
			t.Errorf("got %v", files)
		}
	})
}
