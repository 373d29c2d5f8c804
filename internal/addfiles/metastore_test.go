package addfiles

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/metastore"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// legacy is a world whose source is a metastore with one table, hive.a, which is partitioned by day.
type legacy struct {
	*world
	root string
	// days has the folder of each partition, and is nil once the table is dropped.
	days map[string]string
	// warehouse, if set, is what the catalog's properties reach, and the lake then has properties of its own.
	warehouse  store.Opener
	parameters metastore.Parameters
	// more are its columns after id.
	more []metastore.Column
}

func withMetastore(t *testing.T, mode string, test func(l *legacy)) {
	inWorld(t, func(w *world) {
		w.args = config.Arguments{Table: "db.{t}", Metastore: &config.Metastore{Type: "glue", TablePattern: "hive.{t}"}}
		w.args.Mode, w.args.MaxShrinkPercent = &mode, new(100)
		w.put("a/day=1/f", "a/day=2/f", "elsewhere/f")
		l := &legacy{world: w, root: lakeURL + "a", days: map[string]string{"1": lakeURL + "a/day=1", "2": lakeURL + "a/day=2", "3": lakeURL + "elsewhere"}}
		test(l)
	})
}

func (*legacy) Databases(context.Context) ([]string, error) { return []string{"hive"}, nil }

func (*legacy) Close() error { return nil }

func (l *legacy) Table(context.Context, string, string) (metastore.Table, error) {
	return metastore.Table{
		Name: "a", Columns: append([]metastore.Column{{Name: "id", Type: "bigint"}}, l.more...), PartitionKeys: []metastore.Column{{Name: "day", Type: "int"}},
		Storage: metastore.Storage{Location: l.root, SerDe: "ParquetHiveSerDe"}, Parameters: l.parameters,
	}, nil
}

func (l *legacy) Tables(ctx context.Context, database string, wanted func(string) bool) ([]metastore.Table, error) {
	if l.days == nil || !wanted("a") {
		return nil, nil
	}
	return []metastore.Table{must(l.Table(ctx, database, "a"))}, nil
}

func (l *legacy) Partitions(context.Context, string, string) (all []metastore.Partition, _ error) {
	for day, folder := range l.days {
		all = append(all, metastore.Partition{Values: []string{day}, Storage: metastore.Storage{Location: folder}})
	}
	return all, nil
}

func (l *legacy) engine() *Engine {
	settings := config.Settings{Catalog: l.catalog.Address()}
	ground := Ground{Catalog: l.catalog, Stores: l.lake, Pool: spill.NewPool(l.memory)}
	ground.Metastores = func(context.Context, catalog.Address) (metastore.Client, error) { return l, nil }
	if l.warehouse != nil {
		ground.Lake, ground.Stores = l.lake, l.warehouse
	}
	return NewOn(settings, ground)
}

func (l *legacy) review() *review.Review {
	scan := must(l.engine().Plan(l.t.Context(), l.job(), "db.a"))
	defer scan.Close()
	return scan.Review
}

// follow plans and applies, and returns what the plan said.
func (l *legacy) follow() string {
	l.t.Helper()
	time.Sleep(time.Second)
	reviewed := l.review()
	l.want("the failures", failuresOf(l.engine().Apply(l.t.Context(), l.job(), reviewed)), "")
	l.want("the work that is left", len(l.review().Work()), 0)
	a := cmp.Or(reviewed.Tables["db.a"], &review.Table{})
	return fmt.Sprint(a.Report, a.Reason, a.Warnings, a.Errors, reviewed.Warnings)
}

// holds takes each file with its partition, as in "a/day=1/f:1".
func (l *legacy) holds(want string) {
	l.t.Helper()
	var got []string
	for _, task := range must(must(l.catalog.Engine().Table(l.t.Context(), "db.a")).Scan().PlanFiles(l.t.Context())) {
		got = append(got, fmt.Sprint(strings.TrimPrefix(task.File.FilePath(), lakeURL), ":", slices.Collect(maps.Values(task.File.Partition()))[0]))
	}
	slices.Sort(got)
	l.want("the files", strings.Join(got, " "), want)
}

const allDays = "a/day=1/f:1 a/day=2/f:2 elsewhere/f:3"

func TestATableFollowsItsPartitionsInTheMetastore(t *testing.T) {
	for name, c := range map[string]struct {
		change           func(*legacy)
		mirror, appended string
	}{
		"one is dropped":        {func(l *legacy) { delete(l.days, "2") }, "a/day=1/f:1 elsewhere/f:3", allDays},
		"one outside is":        {func(l *legacy) { delete(l.days, "3") }, "a/day=1/f:1 a/day=2/f:2", allDays},
		"one is relocated":      {func(l *legacy) { l.put("new/f"); l.days["2"] = lakeURL + "new" }, "a/day=1/f:1 elsewhere/f:3 new/f:2", allDays},
		"one outside is moved":  {func(l *legacy) { l.put("new/f"); l.days["3"] = lakeURL + "new" }, "a/day=1/f:1 a/day=2/f:2 new/f:3", allDays},
		"one is renamed":        {func(l *legacy) { l.days["4"] = l.days["2"]; delete(l.days, "2") }, "a/day=1/f:1 a/day=2/f:4 elsewhere/f:3", allDays},
		"one is overwritten":    {func(l *legacy) { l.lake.Remove(lakeURL + "elsewhere/f"); l.put("elsewhere/g") }, "a/day=1/f:1 a/day=2/f:2 elsewhere/g:3", allDays},
		"the table is dropped":  {func(l *legacy) { l.days = nil }, allDays, allDays},
		"a stray folder is new": {func(l *legacy) { l.put("a/day=9/f", "a/day=1/g") }, "a/day=1/f:1 a/day=1/g:1 a/day=2/f:2 elsewhere/f:3", ""},
	} {
		for _, mode := range []string{"mirror", "overwrite", "append"} {
			t.Run(name+" under "+mode, func(t *testing.T) {
				withMetastore(t, mode, func(l *legacy) {
					l.follow()
					l.holds(allDays)
					c.change(l)
					t.Log(l.follow())
					if mode == "append" && c.appended != "" {
						l.holds(c.appended)
						if a := l.review().Tables["db.a"]; l.days != nil && a.Now.OutOfSync == "" {
							t.Error("the table counts as in sync")
						}
					} else {
						l.holds(c.mirror)
					}
				})
			})
		}
	}
}

func TestAPartitionThatIsDroppedAndAddedAgainComesBack(t *testing.T) {
	withMetastore(t, "mirror", func(l *legacy) {
		l.follow()
		delete(l.days, "3")
		l.follow()
		l.days["3"] = lakeURL + "elsewhere"
		l.follow()
		l.holds(allDays)
	})
}

func TestAnExcludedFileHoldsNoOtherBack(t *testing.T) {
	withMetastore(t, "append", func(l *legacy) {
		l.follow()
		l.args.Exclude = []string{"day=1/f"}
		l.lake.Put(lakeURL+"a/day=1/g", laketest.IDs(1, 2).Data, time.Now())
		l.follow()
		l.holds("a/day=1/f:1 a/day=1/g:1 a/day=2/f:2 elsewhere/f:3")
	})
}

func TestADeltaTableOfAMetastoreLosesWhatItsLogRemoves(t *testing.T) {
	for mode, want := range map[string]string{"mirror": "a/f2:2", "append": "a/f1:1 a/f2:2"} {
		withMetastore(t, mode, func(l *legacy) {
			l.parameters = metastore.Parameters{"spark.sql.sources.provider": "delta"}
			log := &logged{world: l.world, files: map[string]*loggedFile{}}
			log.declare([]string{"day"}, "id long", "day integer")
			log.commit(log.writeIDs(object{"day": "1"}, 1), log.writeIDs(object{"day": "2"}, 2))
			l.follow()
			log.commit(log.remove("f1"))
			if said := l.follow(); mode == "append" {
				check.Contains(t, said, "no longer has the registered file", "mirror")
			}
			l.holds(want)
		})
	}
}

func TestWhereFilesDisagreeATimestampHasNoZone(t *testing.T) {
	for _, types := range [][2]string{{"timestamp", "timestamptz"}, {"timestamptz", "timestamp"}} {
		withMetastore(t, "append", func(l *legacy) {
			l.more, l.args.OnIncompatibleSchema = []metastore.Column{{Name: "at", Type: "timestamp"}}, new("skip_files")
			for i, name := range types {
				l.lake.Put(fmt.Sprintf("%sa/day=%d/f", lakeURL, i+1), laketest.Parquet("id long, at "+name, laketest.Row{i, "2024-01-15T09:00:00"}).Data, time.Now())
			}
			check.Contains(t, l.follow(), "create optional at timestamp (in")
		})
	}
}

func TestTheFilesOfADroppedManagedTableAreMissed(t *testing.T) {
	withMetastore(t, "append", func(l *legacy) {
		l.follow()
		l.days = nil
		l.lake.Remove(lakeURL + "a/day=1/f")
		check.Contains(t, l.follow(), "file_missing", "No table of the Glue catalog goes to db.a any more")
	})
}

func TestASourceInTheWarehousesFolderIsReadWithTheLakesProperties(t *testing.T) {
	withMetastore(t, "append", func(l *legacy) {
		l.catalog.SetWarehouse("s3://warehouse")
		l.root = "s3://warehouse/hive.db/a"
		l.days, l.warehouse = map[string]string{"1": l.root + "/day=1"}, memstore.New()
		l.lake.Put(l.root+"/day=1/f", oneRow.Data, time.Now())
		l.follow()
		l.holds(l.root + "/day=1/f:1")
	})
}
