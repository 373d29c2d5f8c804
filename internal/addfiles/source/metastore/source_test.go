package metastore

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestATableThatIsMoreThanItsFilesIsRefusedByNameAndStopsNoOther(t *testing.T) {
	set := func(pairs ...string) func(*site, *Table) {
		return func(_ *site, t *Table) {
			for pair := range slices.Chunk(pairs, 2) {
				t.Parameters[pair[0]] = pair[1]
			}
		}
	}
	with := func(storage Storage, values ...string) func(*site, *Table) {
		return func(s *site, _ *Table) { s.partition("bad", storage, values...) }
	}
	for says, spoil := range map[string]func(*site, *Table){
		"is an ACID table":                    set("transactional", "TRUE"),
		"storage handler x.HBaseHandler":      set("storage_handler", "x.HBaseHandler"),
		"has the format csv":                  set("spark.sql.sources.provider", "CSV"),
		"sets orc.force.positional":           set("orc.force.positional.evolution", "true"),
		"file in avro.schema.url":             set("avro.schema.url", "s3://lake/a.avsc"),
		"other columns than the metastore":    set("avro.schema.literal", `{"fields":[{"name":"id"},{"name":"more"}]}`),
		`gives "x" an alias or a default`:     set("avro.schema.literal", `{"fields":[{"name":"ID","type":["null",{"fields":[{"name":"x","default":0}]}]}]}`),
		`path_pattern = "s3://lake/bad/**"`:   set("projection.enabled", "true"),
		`path_pattern = "s3://l/day=*/x/**",`: set("projection.enabled", "true", "storage.location.template", "s3://l/day=${day}/x/"),
		`"s3://l/{day_1}/{day_2}/**" and partition_fields = ["day_1", "day_2"]`: set("projection.enabled", "true",
			"storage.location.template", "s3://l/${day}", "projection.day.format", "yyyy/MM"),
		"is a symlink table":                          func(_ *site, t *Table) { t.InputFormat = "org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat" },
		"sets parquet.column.index.access":            func(_ *site, t *Table) { t.Settings = Parameters{"parquet.column.index.access": "true"} },
		"skewed folders":                              func(_ *site, t *Table) { t.IsScattered = true },
		"holds text files":                            func(_ *site, t *Table) { t.Storage, t.PartitionKeys = text.at("bad"), nil },
		"does not say that its files are":             func(_ *site, t *Table) { t.Storage, t.PartitionKeys = Storage{}.at("bad"), nil },
		`"hdfs://" is not supported`:                  func(_ *site, t *Table) { t.Location, t.PartitionKeys = "hdfs://nn/bad", nil },
		"wildcards or doubled slashes":                func(_ *site, t *Table) { t.Location, t.PartitionKeys = lakeURL+"bad/*", nil },
		`no Iceberg type stands for "uniontype"`:      func(_ *site, t *Table) { t.Columns[0].Type = "uniontype<int,string>" },
		`two columns are called "day"`:                func(_ *site, t *Table) { t.Columns[0].Name = "Day" },
		"declares no column":                          func(_ *site, t *Table) { t.Columns = nil },
		"failed for its entry: denied":                func(_ *site, t *Table) { *t = Table{Name: "bad", Err: errors.New("denied")} },
		"failed for its partitions: down":             func(s *site, _ *Table) { s.failures["db.bad"] = errors.New("down") },
		"Set source_time_zone":                        func(_ *site, t *Table) { t.PartitionKeys[0].Type = "timestamp" },
		"partition day=2, which holds text":           with(text.at("bad/day=2"), "2"),
		"is read by org.apache.hudi":                  with(Storage{InputFormat: "org.apache.hudi.hadoop.HoodieParquetInputFormat", SerDe: parquet.SerDe}.at("x"), "2"),
		"and day=3 both at s3://lake/bad/day=1/":      with(parquet.at("s3a://lake/bad/day=1/"), "3"),
		"day=4 at s3://lake/bad/day=1/x/, inside":     with(parquet.at("bad/day=1/x"), "4"),
		`at "s3n://...@lake/x": it holds credentials`: with(parquet.at("s3n://key:sec/ret@lake/x"), "8"),
		`the partition day=5 at ""`:                   with(parquet, "5"),
		`the values ["6" "7"] for the keys ["day"]`:   with(parquet.at("x"), "6", "7"),
	} {
		t.Run(says, func(t *testing.T) {
			s := newSite(t)
			s.add("good")
			s.partition("bad", parquet.at("bad/day=1"), "2020-01-01 00:00:00")
			s.put("good/f", "bad/day=1/f")
			spoil(s, s.add("bad", "day"))
			r := s.read()
			r.refuses("bad", "the Hive table db.bad ", says)
			r.has("good", "good/f")
		})
	}
}

func TestOnlyThePartitionsFormatsCount(t *testing.T) {
	s := newSite(t)
	s.add("a", "day").Storage = text.at("hdfs://old/a")
	s.add("none", "day").Storage = text.at("none")
	s.partition("a", parquet.at("p"), "1")
	s.partition("a", orc.at("o"), "2")
	s.put("p/f", "o/f")
	r := s.read()
	r.has("a", "o/f [day:2]", "p/f [day:1]")
	r.refuses("none", "holds text files")
}

func TestViewsIcebergTablesAndLinksAreCounted(t *testing.T) {
	s := newSite(t)
	s.add("a")
	s.add("v1").Type, s.add("v2").Type = "VIRTUAL_VIEW", "MATERIALIZED_VIEW"
	s.add("i").Parameters["TABLE_TYPE"] = "iceberg"
	s.add("l").IsLink = true
	s.add("bad name")
	r := s.read()
	check.Equal(t, "the tables", r.names(), "a")
	check.Contains(t, fmt.Sprint(r.Warnings), "2 views (db.v1, db.v2); 1 Iceberg table (db.i); 1 link (db.l)")
	r.rejects("db.bad name bad_table_name")
	s.args.NormalizeTableNames = new(true)
	check.Equal(t, "the normalized tables", s.read().names(), "a bad_name")
}

func TestADestinationHasOneSourceThatIsNotItself(t *testing.T) {
	s := newSite(t)
	s.tables["other.a"] = s.add("a")
	s.tables["other.b"] = &Table{Name: "b", Type: "VIRTUAL_VIEW"}
	s.add("b")
	s.args.Metastore.TablePattern = "*.{t}"
	r := s.read()
	r.refuses("a", "db.a and other.a both go to this table")
	r.has("b")

	s.args.Metastore.TablePattern, s.args.Table = "db.{t}", "DB.{t}"
	s.read().has("DB.b")
	s.isCatalog = true
	s.read().refuses("DB.b", "its own destination")
}

func TestOnlyTheSelectedTablesAreAskedFor(t *testing.T) {
	s := newSite(t)
	s.add("a", "day")
	s.add("b", "day")
	r := s.readOnly(source.Selection{Only: map[string]string{"ice.a": "", "ice.dropped": ""}, Remembered: []string{"ice.b"}})
	check.Equal(t, "the tables", r.names(), "a dropped")
	check.Equal(t, "those asked for", fmt.Sprint(slices.Collect(maps.Keys(s.asked))), "[db.a]")
	check.Contains(t, r.tables["dropped"].Refusal.Cause, "no longer gives it a table")
}

func TestADroppedTableIsNeverTakenForAnEmptyOne(t *testing.T) {
	s := newSite(t)
	s.add("a")
	r := s.readOnly(source.Selection{Remembered: []string{"ice.a", "ice.dropped"}})
	if dropped, found := r.tables["dropped"]; !found || dropped.Complete {
		t.Errorf("the table is missing, or complete: %+v", dropped)
	}
	check.Contains(t, fmt.Sprint(r.Warnings), "goes to ice.dropped any more")
}

func TestADatabaseThatCannotBeReadIsNeverPassedOverInSilence(t *testing.T) {
	s := newSite(t)
	s.tables["closed.x"] = &Table{Name: "x"}
	s.add("a")
	s.failures["closed"], s.failures["typo"] = errors.New("denied"), ErrNotFound
	s.args.Metastore.TablePattern = "{db}.{t}"
	r := s.read()
	r.has("a")
	r.rejects("closed.* read_failed")
	s.args.Exclude = []string{"closed.*"}
	s.read().rejects()

	s.args.Exclude = nil
	for pattern, says := range map[string]string{"closed.{t}": "the metastore cannot be read: denied. Try again.", "typo.{t}": `has no database "typo"`} {
		s.args.Metastore.TablePattern = pattern
		check.Contains(t, fmt.Sprint(s.read().err), says)
	}
	s.args.Metastore.TablePattern, s.args.Table = "db.typo", "ice.a"
	check.Contains(t, fmt.Sprint(s.read().Warnings), "table_pattern matches no table")
	s.args.Metastore.TablePattern = "DB.A"
	s.read().has("a")
}
