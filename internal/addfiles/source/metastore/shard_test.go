package metastore

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// Of two shards, the first has ice.a, ice.d and ice.e, and the second ice.b, ice.c and ice.f.
func (s *site) readShard(index int, remembered ...string) result {
	clear(s.asked)
	return s.readOnly(source.Selection{Shard: source.Shard{Index: index, Count: 2}, Remembered: remembered})
}

func TestEachEntryIsReadAndReportedByOneShard(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"a", "b"} {
		s.add(name, "k")
		s.partition(name, parquet.at(name+"/k=1"), "1")
		s.put(name+"/k=1/f", name+"/k=2/f")
	}
	s.add("c").Type = "VIRTUAL_VIEW"
	s.add("d")
	s.add("bad name")
	s.args.Exclude = []string{"db.d", "k=3/**"}

	first := s.readShard(0, "ice.b")
	check.Equal(t, "the first's tables", first.names(), "a")
	check.Equal(t, "what it asked for", slices.Sorted(maps.Keys(s.asked)), []string{"db.a", "db.bad name"})
	first.rejects("db.bad name bad_table_name", "a/k=2/f not_a_partition")
	check.Equal(t, "its warnings", first.Warnings, finding.Warnings{finding.Warn(finding.TablesSkipped, "Skipped in the metastore: %s (db.d).", finding.Plural(1, excluded))})

	second := s.readShard(1, "ice.a")
	check.Equal(t, "the second's tables", second.names(), "b")
	check.Equal(t, "what it asked for", slices.Sorted(maps.Keys(s.asked)), []string{"db.b", "db.c"})
	second.rejects("b/k=2/f not_a_partition")
	check.Equal(t, "its warnings", second.Warnings, finding.Warnings{finding.Warn(finding.TablesSkipped, "Skipped in the metastore: %s (db.c).", finding.Plural(1, view))})
}

func TestOnlyItsOwnShardMissesATableThatThePatternSpellsOut(t *testing.T) {
	s := newSite(t)
	s.args.Table, s.args.Metastore.TablePattern = "ice.b", "db.b"
	check.Equal(t, "the first's warnings", len(s.readShard(0).Warnings), 0)
	check.Contains(t, fmt.Sprint(s.readShard(1).Warnings), "table_pattern matches no table")
}

// Another shard may well have read it, and would then say nothing.
func TestEveryShardReportsADatabaseThatItCannotRead(t *testing.T) {
	s := newSite(t)
	s.add("b")
	s.args.Metastore.TablePattern, s.failures["db"] = "*.{t}", errors.New("timed out")
	s.readShard(0).rejects("db.* read_failed")
	s.readShard(1).rejects("db.* read_failed")
}
