package cache

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite" // Registers the driver "sqlite".
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// keeper saves a named set of records in place of the last, and reads them back by key.
type keeper interface {
	save(name string, keys []Key, value []byte)
	load(name string, keys []Key, visit func([]byte))
}

type packs struct{ Dir }

func (p packs) save(name string, keys []Key, value []byte) {
	w := p.Create(name)
	defer w.Close()
	for _, key := range keys {
		w.Put(key, value)
	}
}

func (p packs) load(name string, keys []Key, visit func([]byte)) {
	pack := p.Open(name)
	defer pack.Close()
	var value []byte
	for _, key := range keys {
		value, _ = pack.Get(key, value)
		visit(value)
	}
}

// database is SQLite at its quickest: it stays open, never syncs, keeps no checksums, and loads a set in one query.
type database struct{ *sql.DB }

func openDatabase(b *testing.B) database {
	db := must(sql.Open("sqlite", "file:"+filepath.Join(b.TempDir(), "cache.db")+"?_pragma=journal_mode(wal)&_pragma=synchronous(off)"))
	b.Cleanup(func() { _ = db.Close() })
	must(db.ExecContext(b.Context(), "create table records (name text, key blob, value blob); create index by_name on records (name)"))
	return database{db}
}

func (db database) save(name string, keys []Key, value []byte) {
	ctx := context.Background()
	tx := must(db.BeginTx(ctx, nil))
	must(tx.ExecContext(ctx, "delete from records where name = ?", name))
	insert := must(tx.PrepareContext(ctx, "insert into records values (?, ?, ?)"))
	for _, key := range keys {
		must(insert.ExecContext(ctx, name, key[:], value))
	}
	must(0, tx.Commit())
}

func (db database) load(name string, keys []Key, visit func([]byte)) {
	rows, err := db.QueryContext(context.Background(), "select key, value from records where name = ?", name)
	must(0, err)
	defer rows.Close()
	values := make(map[Key][]byte, len(keys))
	for rows.Next() {
		var key, value []byte
		must(0, rows.Scan(&key, &value))
		values[Key(key)] = value
	}
	must(0, rows.Err())
	for _, key := range keys {
		visit(values[key])
	}
}

func BenchmarkCache(b *testing.B) {
	for _, work := range []struct {
		name                string
		sets, records, size int
	}{
		{"footers_of_a_large_table", 1, 10_000, 400},
		{"footers_of_small_tables", 100, 10, 400},
		{"manifest_listings", 20, 1, 100_000},
	} {
		keys, value := make([]Key, work.records), make([]byte, work.size)
		for i := range keys {
			keys[i] = KeyOf(fmt.Sprint(i))
		}
		must(rand.NewChaCha8([32]byte{}).Read(value))
		check := func(got []byte) {
			if !bytes.Equal(got, value) {
				b.Fatal("a record did not come back")
			}
		}
		compare := func(name string, k keeper) {
			run := func(step string, do func(set string)) {
				b.Run(work.name+"/"+step+"/"+name, func(b *testing.B) {
					b.ReportAllocs()
					for set := range work.sets {
						k.save(fmt.Sprint(set), keys, value)
					}
					for b.Loop() {
						for set := range work.sets {
							do(fmt.Sprint(set))
						}
					}
				})
			}
			run("save", func(set string) { k.save(set, keys, value) })
			run("load", func(set string) { k.load(set, keys, check) })
		}
		compare("ours", packs{Dir(b.TempDir())})
		compare("sqlite", openDatabase(b))
	}
}
