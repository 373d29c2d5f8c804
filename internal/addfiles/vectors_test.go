package addfiles

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func (l *logged) start() {
	l.declare(nil, "id long")
	l.commit(l.writeIDs(nil, 1, 2, 3), l.writeIDs(nil, 4, 5))
}

func TestAVectorBecomesTheTablesAndFollowsTheLog(t *testing.T) {
	inLoggedWorld(t, func(l *logged) {
		l.start()
		l.commit(l.hide("f1", 2)...)
		check.Contains(t, l.plan().Review.Tables["db.a"].Report, "Delta version 2", "add 2 files, 4 rows", "write 1 deletion vector, for 1 row")
		l.follow()
		l.want("the rows", l.scan(), "[1 3 4 5]")
		summary := l.table().CurrentSnapshot().Summary.Properties
		l.want("the totals", []string{summary["total-records"], summary["total-position-deletes"], summary["added-dvs"], summary[history.SourceVersionKey]}, "[5 1 1 t@2]")
		for _, deleted := range [][]int{{3}, {1, 3}, nil, {1, 2, 3}, {1}} {
			l.commit(l.hide("f1", deleted...)...)
			check.Contains(t, l.audit(), "file_")
			l.follow()
			l.want("the rows", l.scan(), l.ids())
		}
		l.commit(l.remove("f1"))
		l.follow()
		l.want("the delete files", l.table().CurrentSnapshot().Summary.Properties["total-delete-files"], "0")
	})
}

func TestAnOlderFormatVersionTakesOnlyCopiesOfTheRowsThatAreLeft(t *testing.T) {
	inLoggedWorld(t, func(l *logged) {
		l.args.FormatVersion = nil
		l.start()
		l.commit(l.hide("f1", 2)...)
		check.Contains(t, l.refusal(), "deletion vectors", "format_version = 3", "convert_files = true")
		l.args.ConvertFiles = new(true)
		for _, deleted := range [][]int{{1}, {3}, nil} {
			l.follow()
			l.want("the rows", l.scan(), l.ids())
			l.commit(l.hide("f1", deleted...)...)
		}
	})
}

func TestAppendRefusesALogThatHasRemovedRows(t *testing.T) {
	for name, change := range map[string]func(l *logged){
		"the registered file":         func(l *logged) { l.commit(l.remove("f1"), l.writeIDs(nil, 1, 2)) },
		"rows of the registered file": func(l *logged) { l.commit(l.hide("f1", 1)...) },
	} {
		inLoggedWorld(t, func(l *logged) {
			l.args.Mode = nil
			l.start()
			l.follow()
			l.want("gc.enabled", l.table().Properties()["gc.enabled"], "false")
			change(l)
			check.Contains(t, l.refusal(), "no longer has "+name, `mode = "mirror"`)
		})
	}
}

func TestAFolderThatHasLostItsLogIsNotTakenAsItLies(t *testing.T) {
	inLoggedWorld(t, func(l *logged) {
		l.start()
		l.commit(l.remove("f1"))
		l.follow()
		for version := range l.version {
			l.lake.Remove(fmt.Sprintf("%sa/_delta_log/%020d.json", lakeURL, version))
		}
		check.Contains(t, l.refusal(), "last read by a log")
	})
}

func TestAVersionGoesInWholeOrNotAtAll(t *testing.T) {
	for cause, damage := range map[string]func(l *logged){
		"file_not_found": func(l *logged) { l.lake.Remove(lakeURL + "a/f2") },
		"corrupt_file":   func(l *logged) { l.lake.Put(lakeURL+"a/v3", make([]byte, 100), time.Now()) },
	} {
		inLoggedWorld(t, func(l *logged) {
			l.start()
			l.commit(l.hide("f2", 4)...)
			damage(l)
			check.Contains(t, l.refusal(), "Delta version 2 goes in whole or not at all", cause)
			l.args.OnIncompatibleSchema = new("skip_files")
			l.register()
			l.want("the rows", l.scan(), "[1 2 3]")
			l.want("the version of the snapshot", l.table().CurrentSnapshot().Summary.Properties[history.SourceVersionKey], "")
		})
	}
}

func TestAnApplyCommitsTheVersionThatItsPlanRead(t *testing.T) {
	inLoggedWorld(t, func(l *logged) {
		l.start()
		asOf := time.Now().Format(time.RFC3339)
		shown := l.plan().Review
		l.commit(append(l.hide("f1", 1), l.remove("f2"), l.writeIDs(nil, 6))...)
		l.want("the failures", l.apply(shown), "")
		l.want("the rows", l.scan(), "[1 2 3 4 5]")
		l.args.AsOf = &asOf
		l.want("the work as of then", l.plan().Review.Work(), "map[]")
	})
}

// Each seed changes a log at random, while an engine compacts the table and snapshots expire.
func TestATableEqualsItsLogAfterAnyChanges(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inLoggedWorld(t, func(l *logged) {
				r := rand.New(rand.NewPCG(seed, 0))
				l.args.Mode = new([]string{"mirror", "mirror", "overwrite"}[seed%3])
				if seed%4 == 1 {
					l.args.FormatVersion, l.args.ConvertFiles = nil, new(true)
				}
				if seed%2 == 1 || seed%5 == 0 {
					l.args.ExpireSnapshotsAfter = new("1s")
				}
				l.start()
				removed := map[string]*loggedFile{}
				for step := 0; step < 12 && !t.Failed(); step++ {
					l.follow()
					l.want("the rows", l.scan(), l.ids())
					if r.IntN(3) == 0 && len(l.ids()) > 0 {
						l.compact()
					}
					for range 1 + r.IntN(2) {
						l.changeAtRandom(r, removed)
					}
				}
			})
		})
	}
}

func (l *logged) changeAtRandom(r *rand.Rand, removed map[string]*loggedFile) {
	pick := func(from map[string]*loggedFile) string { return slices.Sorted(maps.Keys(from))[r.IntN(len(from))] }
	switch choice := r.IntN(6); {
	case choice == 0 || len(l.files) == 0:
		l.commit(l.writeIDs(nil, 10*l.serial, 10*l.serial+1, 10*l.serial+2))
	case choice == 1:
		name := pick(l.files)
		removed[name] = l.files[name]
		l.commit(l.remove(name))
	case choice == 2 && len(removed) > 0:
		name := pick(removed)
		l.files[name] = removed[name]
		delete(removed, name)
		l.commit(object{"add": l.files[name].add})
	case choice == 3:
		name := pick(l.files)
		ids := l.files[name].ids
		l.commit(l.remove(name), l.writeIDs(nil, ids...))
	default:
		name := pick(l.files)
		deleted := slices.DeleteFunc(slices.Clone(l.files[name].ids), func(int) bool { return r.IntN(2) == 0 })
		if len(deleted)+len(l.files[name].deleted) > 0 {
			l.commit(l.hide(name, deleted...)...)
		}
	}
}
