package addfiles

import (
	"strings"
	"testing"
)

// The beginnings that many stories share. Live files are listed with the engines' first.
const (
	twoPartitions = "put p=1/a p=1/b p=2/c p=2/d; apply; "
	compacted     = twoPartitions + "compact p=1/C p=1/a p=1/b; "
	// forgotten is a compaction of which no manifest has anything left.
	forgotten = compacted + "compact p=1/D p=1/C; put p=3/e; apply; expire; "
)

func TestAppendNeverDoublesRows(t *testing.T) {
	tell(t, map[string]string{
		"an overwritten partition is held back, and the others go on": twoPartitions + "rm p=1/a; put p=1/x p=2/y; apply; has p=1/a p=1/b p=2/c p=2/d p=2/y;" +
			"errors p=1/a file_missing, p=1/x possible_replacement; drifts errors; accept; apply; has p=1/a p=1/b p=1/x p=2/c p=2/d p=2/y",
		"so is an unpartitioned table, until it mirrors": "put a; apply; rm a; put b; apply; has a; mirror; apply; has b; in-sync 1 1",
		"and a folder whose compacted files have all vanished": compacted + "rm p=1/a p=1/b; put p=1/x p=2/y; apply; has p=1/C p=2/c p=2/d p=2/y;" +
			"errors p=1/x possible_replacement",
		"or were written again":                    compacted + "put p=1/a p=1/x; rm p=1/b; apply; has p=1/C p=2/c p=2/d",
		"also for a resource that is new to it":    compacted + "lose-state; pattern /one/p; rm p=1/a p=1/b; put p=1/x p=2/y; apply; has p=1/C p=2/c p=2/d p=2/y",
		"or were rewritten by an update":           "put p=1/a; apply; update p=1/U p=1/a; rm p=1/a; put p=1/x; apply; has p=1/U",
		"also if remove_files has them":            compacted + "rm p=1/a p=1/b; remove p=1/a p=1/b; put p=1/x; apply; has p=1/C p=2/c p=2/d",
		"or has one that was written again":        compacted + "remove p=1/a; put p=1/a p=1/x; rm p=1/b; apply; has p=1/C p=2/c p=2/d",
		"but not one that has some left":           compacted + "rm p=1/a; put p=1/x; apply; has p=1/C p=1/x p=2/c p=2/d; drifts compacted rows of 1 file",
		"nor one whose originals expiry deleted":   compacted + "expire; rm p=1/a p=1/b; put p=1/x; apply; has p=1/C p=1/x p=2/c p=2/d; in-sync",
		"nor a pipeline that deletes its own":      "put a; apply; compact C a; rm a; put b; apply; has C b",
		"a moved lake is held back":                "put a; apply; move /two/; apply; has a; errors a file_missing, two/a possible_replacement",
		"also after a compaction":                  "put p=1/a; apply; compact p=1/C p=1/a; move /two/; apply; has p=1/C",
		"also without partitions, or state":        "put a; apply; compact C a; lose-state; move /two/; apply; has C; errors two/a possible_replacement",
		"an old place that is closed only warns":   "put a; apply; copy /two/; fail denied /one/; apply; says cannot look",
		"one that fails refuses":                   "put a; apply; move /two/; fail down /one/; apply; says storage did not say; has a",
		"an excluded file stays, and that is said": "put a b; apply; exclude a; apply; says whose rows stay in the table; has a b; drifts no longer names",
		"also a compacted one, after expiry":       compacted + "expire; exclude p=1/a; plan; says whose rows stay in the table",
		"so does one dropped from files":           "put a b c; files a b; apply; files c; apply; has a b c; drifts 2 files (first: a)",
		"a proof outweighs accepting old files":    forgotten + "accept-retired; apply; has p=1/D p=2/c p=2/d p=3/e; in-sync 5 5",
	})
}

func TestAChangeIsNoticedAtAnySize(t *testing.T) {
	tell(t, map[string]string{
		"an idle plan reads nothing":        "put a b; apply; reads 0",
		"an identical upload is no change":  "put a b; apply; touch a; reads 0; in-sync",
		"nor is it in a table of version 1": "put a b; apply; as-released; touch a; reads 1; in-sync; put c; apply; reads 0",
		"a rewrite is an error":             "put a b; apply; put a; errors a file_changed; put c; apply; errors a file_changed; put d; apply; errors a file_changed",
		"also with an older time":           "put a b; apply; put-old a; errors a file_changed; put c; apply; errors a file_changed",
		"also in a table of version 1":      "put a b; apply; as-released; reads 0; put a; errors a file_changed; put c; apply; errors a file_changed",
		"also after expiry":                 "put a; apply; put b; apply; expire; put a; errors a file_changed",
		"also while it was excluded":        "put a b; apply; exclude a; put a; put c; apply; exclude; errors a file_changed",
		"mirror replaces it":                "mirror; put a b; apply; put a; apply; says replace 1 file, 1 row -> 1 row; in-sync 2 2; reads 0",
		"a compacted one is not forgotten":  compacted + "put p=1/a; errors p=1/a possibly_retired; gc false; mirror; apply; has p=1/a p=1/b p=2/c p=2/d",
		"one that cannot be read is named":  "put a b; apply; put a; fail denied a; drifts could not be examined",
	})
}

func TestMirrorFollowsItsSource(t *testing.T) {
	tell(t, map[string]string{
		"deleted and added in one commit": "mirror;" + twoPartitions + "rm p=1/a; put p=1/x:3; apply; says add 1 file, 3 rows; says remove 1 file, 1 row;" +
			"quiet; snapshots 2; has p=1/b p=1/x p=2/c p=2/d; in-sync 6 6",
		"excluded, and back":                   "mirror; put a b; apply; exclude a; apply; has b; in-sync 1 1; exclude; apply; has a b",
		"back after expiry":                    "mirror; put a b; apply; exclude a; apply; put c; apply; expire; exclude; apply; has a b c; in-sync 3 3",
		"dropped from files":                   "mirror; put a b c; files a b; apply; files c; apply; has c; in-sync 1 1",
		"deleted, though files has it":         "mirror; put a b; files a b; apply; rm a; apply; has b; errors a file_not_found",
		"moved":                                "mirror; put a b; apply; move /two/; apply; has /two/a /two/b; in-sync 2 2",
		"copied":                               "mirror; put a b; apply; copy /two/; apply; has /two/a /two/b",
		"moved with the state lost":            "mirror; put a; apply; lose-state; move /two/; apply; has /two/a",
		"excluded with the state lost":         "mirror; put a b; apply; lose-state; exclude a; apply; has b",
		"copied after a lost state":            "mirror; put a; apply; lose-state; apply; copy /two/; apply; has /two/a",
		"dropped after a lost state":           "mirror; put a b c; files a b; apply; lose-state; apply; files b c; apply; has b c",
		"dropped with the state lost":          "mirror; put a b; files a b; apply; lose-state; files b; apply; has b",
		"a list that grew with the state lost": "mirror; put a b; files a; apply; lose-state; files a b; apply; files b; apply; has b; in-sync 1 1",
		"held if that cannot be told":          "mirror; put a b c; files a b; apply; lose-state; files b c; apply; has a b; errors c possible_replacement",
		"emptied, but never dropped":           "mirror; put a; apply; rm a; apply; has; in-sync 0 0",
		"written to without rows":              "mirror; put a b; apply; put a:0; apply; has b",
		"registered twice by a tool":           "mirror; put a; apply; add-files a; drifts waits; apply; has a; in-sync 1 1",
		"in a table of version 1":              "put a b c; apply; as-released; mirror; exclude a; rm b; apply; has c; in-sync 1 1",
		"and once that has expired":            "put a b; apply; put c; apply; expire; as-released; mirror; exclude a; apply; has b c",
		"also from the table's data folder": "create-in /one/; put data/a data/b; add-files data/a data/b; put data/c; apply; expire; rm data/a; put data/x; apply;" +
			"errors data/a file_missing, data/x possible_replacement; mirror; apply; errors; has data/b data/c data/x",
		"a rollback makes files new":    "mirror; put a; apply; put b; apply; rm a; put c; apply; rollback; apply; has b c; in-sync 2 2",
		"also where history has a gap":  "mirror; put a; apply; put b; apply; expire; put c; apply; rollback; apply; has a b c; in-sync 3 3",
		"files added by a tool are own": "mirror; put a; apply; put b; add-files b; rm b; apply; has a",
	})
}

func TestMirrorTouchesOnlyWhatItGave(t *testing.T) {
	both := "mirror; put a /two/b; apply; use two; mirror; apply; "
	tell(t, map[string]string{
		"two patterns":                  both + "use one; apply; expire; apply; has a /two/b; drifts did not give",
		"another's file goes when gone": both + "rm a; apply; has /two/b; use one; apply; put a; apply; has a /two/b",
		"not when it cannot be seen":    both + "rm a; fail denied /one/; apply; has a /two/b",
		"a list that the table knows under two tags": "mirror; put p=1/a p=2/b p=2/d; files p=1/a p=2/b p=2/d; apply; lose-state; files p=1/a p=2/b p=3/e; put p=3/e; apply;" +
			"compact p=1/C p=1/a; rm p=1/a; put p=1/f; files p=1/f p=2/b p=3/e; apply; errors p=1/f possible_replacement",
		"and that only appends": "put p=1/a p=2/b p=2/d; files p=1/a p=2/b p=2/d; apply; lose-state; files p=1/a p=2/b p=3/e; put p=3/e; apply;" +
			"compact p=1/C p=1/a; rm p=1/a; put p=1/f; files p=1/f p=2/b p=3/e; apply; errors p=1/f possible_replacement",
		"two lists":                               "mirror; put a b c; files a; apply; use two; mirror; files b; apply; files c; apply; use one; apply; has a c",
		"one pattern with two halves":             "mirror; put a b; exclude a; apply; use two; pattern /one/; mirror; exclude b; apply; use one; apply; has a b",
		"an engine's rows stay":                   "mirror; put a b; apply; insert I; rm a; put c; apply; has I b c; drifts an engine wrote",
		"its deletes are not undone":              "mirror; put a b; apply; delete a; put c; apply; has b c; drifts deleted; insert I; expire; delete I; apply; has b c",
		"nor hidden by a failure to look":         "mirror; put a b; files a b; apply; delete a; fail down a; drifts deleted",
		"not by a move either":                    "mirror; put a b; apply; delete a; move /two/; apply; says would bring them back; has b",
		"one that both have deleted is forgotten": "mirror; expire-after 1s; put a b; apply; delete a; rm a; put c; apply; in-sync; put d; apply; compact C b c; put e; apply; rm b; apply; has c d e",
		"a deleted file may be replaced":          "mirror; put a; apply; delete a; rm a; put b:2; apply; has b; in-sync 2 2",
		"an updated one may not":                  "mirror; put a b; apply; update U a; put c; apply; has U b c; rm a; apply; says moved its other rows; has U b c",
	})
}

func TestMirrorAfterCompaction(t *testing.T) {
	tell(t, map[string]string{
		"a compaction is no change": "mirror;" + compacted + "apply; has p=1/C p=2/c p=2/d; in-sync 4 4",
		"only the partition is rebuilt": "mirror;" + compacted + "compact p=2/D p=2/c p=2/d; rm p=1/a; put p=1/x; apply; says compacted: 1 file; has p=2/D p=1/b p=1/x; in-sync 4 4;" +
			"compact p=1/E p=1/b p=1/x; rm p=1/b; apply; has p=2/D p=1/x; in-sync 3 3",
		"through two compactions":       "mirror;" + compacted + "put p=1/x; apply; compact p=1/D p=1/C p=1/x; exclude p=1/a; apply; has p=1/b p=1/x p=2/c p=2/d; exclude; apply; in-sync 5 5",
		"an insert beside it stays":     "mirror;" + compacted + "insert p=1/I; rm p=1/a; apply; has p=1/I p=1/b p=2/c p=2/d",
		"one within it refuses":         "mirror;" + twoPartitions + "insert p=1/I; compact p=1/C p=1/a p=1/I; rm p=1/a; apply; says rows of another writer; has p=1/C p=1/b p=2/c p=2/d",
		"so do another source's rows":   "mirror; put a /two/b; apply; use two; apply; compact C a /two/b; use one; rm a; apply; says rows of another writer",
		"and an update of its rows":     "mirror;" + compacted + "update p=1/U p=1/C; rm p=1/a; apply; says deleted or changed rows",
		"and a table with gc":           compacted + "mirror; rm p=1/a; apply; says gc.enabled to false; gc false; apply; has p=1/b p=2/c p=2/d",
		"expiry's deletions are none":   "mirror;" + compacted + "gc true; expire; rm p=1/a p=1/b; put p=1/x; apply; has p=1/C p=1/x p=2/c p=2/d; in-sync 3 5; expire; in-sync",
		"and those rows are never lost": "mirror;" + compacted + "gc true; expire; rm p=1/a p=1/b; put p=1/x; apply; gc false; compact p=1/D p=1/C p=1/x; rm p=1/x; apply; says snapshot expiry has deleted",
		"where that is unsure, files wait": "mirror;" + compacted + "expire; rm p=1/a p=1/b; put p=1/x p=2/y; apply; has p=1/C p=2/c p=2/d p=2/y;" +
			"errors p=1/x possible_replacement; accept; apply; in-sync",
		"the doubt about a move outlasts a lost state":        "mirror;" + compacted + "gc true; expire; move /two/; apply; lose-state; put /two/p=1/x; apply; has p=1/C /two/p=2/c /two/p=2/d",
		"an expiry that deletes late loses no row":            "mirror;" + compacted + "gc true; expire; put p=3/e; apply; rm p=1/a p=1/b; apply; has p=1/C p=2/c p=2/d p=3/e",
		"an excluded original is not taken for expired":       "mirror;" + forgotten + "gc true; exclude p=1/a p=1/b; drifts files have changed since",
		"nor is a touched one":                                "mirror;" + forgotten + "gc true; touch p=1/a; touch p=1/b; put p=1/0 p=1/aa; apply; has p=1/0 p=1/a p=1/aa p=1/b p=2/c p=2/d p=3/e",
		"remove_files does not hide that its lake was copied": "mirror; put p=1/a; apply; compact p=1/C p=1/a; remove p=1/a; copy /two/; apply; has /two/p=1/a",
		"or that a list has dropped it":                       "mirror; put p=1/a p=1/b; files p=1/a p=1/b; apply; compact p=1/C p=1/a p=1/b; remove p=1/a; put p=1/x; files p=1/b p=1/x; apply; has p=1/b p=1/x",
		"or that it has grown":                                "mirror;" + compacted + "remove p=1/a; put p=1/a:2 p=1/x; apply; has p=1/b p=1/x p=2/c p=2/d",
		"or was written again":                                "mirror;" + compacted + "remove p=1/a; put p=1/a p=1/x; apply; has p=1/b p=1/x p=2/c p=2/d",
		"one that it names stays while the source has it":     "mirror;" + compacted + "remove p=1/a; touch p=1/a; apply; errors p=1/a file_compacted; has p=1/C p=2/c p=2/d",
		"a file whose removal waited is not taken for expired": "put p=1/a p=2/b; apply; mirror; copy /two/; junk /two/p=1/j; apply; has p=1/a /two/p=2/b;" +
			"compact p=1/C p=1/a; expire; rm /two/p=1/j; apply; has p=1/C /two/p=2/b; errors two/p=1/a possible_replacement",
		"nor one that a list had dropped": "put p=1/a p=1/x p=2/b p=2/y; junk p=1/j; files p=1/a p=2/b; apply; mirror; files p=1/x p=1/j p=2/b p=2/y; apply;" +
			"compact p=1/C p=1/a; expire; files p=1/x p=2/b p=2/y; apply; has p=1/C p=2/b p=2/y; errors p=1/x possible_replacement",
		"one that was written again is not taken for expired": "put p=1/a p=2/b; apply; mirror; compact p=1/C p=1/a; expire; put p=1/a:2 p=2/c; apply;" +
			"copy /two/; apply; has p=1/C /two/p=2/b /two/p=2/c",
		"one that cannot be read again is not vouched for": "put a b; apply; mirror; compact C a; expire; put a; fail denied a; drifts cannot be examined",
		"remove_files does not hide that one is gone":      "mirror;" + compacted + "rm p=1/a; remove p=1/a; put p=1/x; apply; has p=1/b p=1/x p=2/c p=2/d",
		"equal counts are not equal rows":                  "mirror;" + compacted + "update p=1/U p=1/C; compact p=1/D p=1/U; drifts engine",
		"a move with the state lost doubles nothing":       "mirror;" + compacted + "lose-state; move /two/; apply; has p=1/C /two/p=2/c /two/p=2/d; overwrite; apply; in-sync 4 4",
		"one of two originals is the source's doing":       "mirror;" + compacted + "expire; rm p=1/a; apply; has p=1/b p=2/c p=2/d",
		"the record knows the originals":                   "mirror;" + forgotten + "in-sync 5 5; lose-state; put p=1/x; apply; has p=1/D p=1/x p=2/c p=2/d p=3/e; in-sync 6 6",
		"beside a file without rows":                       "mirror; put p=1/z:0;" + forgotten + "in-sync 5 5; put p=1/x; apply; in-sync 6 6",
		"and rebuilds once it has seen them spared":        "mirror;" + forgotten + "put p=3/f; apply; rm p=1/a; put p=1/x; apply; has p=1/b p=1/x p=2/c p=2/d p=3/e p=3/f; in-sync 6 6",
		"a hold names its cause and remedy": "mirror; expire-after 1s;" + compacted + "insert p=2/I; put p=3/e; apply; put p=3/f; apply; rm p=1/a; put p=1/x; apply; drifts errors; rm p=1/x; exclude p=1/b;" +
			"drifts have different row counts; exclude; put p=1/x; overwrite; apply; in-sync 6 6",
		"the other remedy works too": "mirror;" + compacted + "expire; rm p=1/a p=1/b; put p=1/x; apply; delete p=1/C; apply; has p=1/x p=2/c p=2/d",
		"but not before":             "mirror;" + forgotten + "rm p=1/a; put p=1/x; apply; has p=1/D p=2/c p=2/d p=3/e; drifts errors",
		"our own expiry spares them": "mirror; expire-after 1s;" + compacted + "compact p=1/D p=1/C; put p=3/e; apply; snapshots 1; in-sync 5 5;" +
			"rm p=1/a p=1/b; put p=1/x; apply; has p=1/x p=2/c p=2/d p=3/e; in-sync 4 4",
		"but not from orphan clean-up":     "create-in /; mirror; expire-after 1s; put a; apply; compact C a; put b; apply; snapshots 1; rm a; apply; has /data/C b",
		"a table of version 1 is followed": compacted + "expire; as-released; gc false; mirror; put p=1/x; apply; in-sync 5 5; rm p=1/a; apply; has p=1/b p=1/x p=2/c p=2/d",
	})
}

func TestOverwriteMakesTheTableTheSource(t *testing.T) {
	tell(t, map[string]string{
		"others' rows go, as a figure of their own": "overwrite; put a b /two/c:4; apply; use two; apply; use one; insert I; compact C a b; apply;" +
			"says from other writers: 5 rows; has a b; in-sync 2 2",
		"a lake's file that a tool added in an overwrite stays": "overwrite; put a; apply; put b; overwrite-files b a; rm a; apply; has b; in-sync 1 1",
		"an engine's file in the source refuses":                "create-in /one/; gc false; overwrite; put a; apply; compact C a; write-out C; apply; says Exclude its folder; exclude data/**; apply; has a",
		"deleted rows come back":                                "overwrite; put a b; apply; delete a b; apply; has a b; in-sync 2 2",
		"also after expiry":                                     "overwrite; put a b; apply; delete a; insert I; expire; delete I; apply; has a b",
		"a forgotten compaction is undone":                      "mirror;" + forgotten + "overwrite; apply; has p=1/a p=1/b p=2/c p=2/d p=3/e; in-sync 5 5",
		"the only copy is not dropped":                          "overwrite;" + compacted + "expire; rm p=1/a p=1/b; apply; says only copy; delete p=1/C; apply; in-sync 2 2",
		"nor one that was written back":                         "put a b c; apply; delete a; insert I; expire; rm a; overwrite; apply; says only copy; has I b c",
		"nor another source's":                                  "put a /two/b; apply; use two; apply; compact C /two/b; expire; rm /two/b; use one; overwrite; apply; says only copy",
		"nor after a lost state":                                "mirror;" + forgotten + "lose-state; pattern /one/p; overwrite; plan; says from other writers; rm p=1/a p=1/b; apply; says only copy",
		"not even much later":                                   compacted + "expire; rm p=1/a p=1/b; put p=2/x; apply; expire; gc false; overwrite; apply; says only copy",
		"nor in a table of version 1":                           forgotten + "as-released; rm p=1/a p=1/b; gc false; overwrite; apply; says only copy",
		"another partitioning": "overwrite; partition; put p=1/a p=2/b; apply; partition p; apply; says change the partition fields to [p];" +
			"says replace 2 files; in-sync 2 2; snapshots 2",
		"which waits whole for a bad file": "overwrite; partition; put p=1/a p=2/b; apply; junk p=1/j; partition p; apply; snapshots 1; says cannot be removed or replaced yet",
	})
}

func TestRemovalIsHardToDoByAccident(t *testing.T) {
	mirror := "mirror;" + twoPartitions
	tell(t, map[string]string{
		"past the limit it refuses": mirror + "shrink 50; rm p=1/a p=1/b p=2/c; apply; says set max_shrink_percent = 75; snapshots 1; put p=3/e; apply; has p=2/d p=3/e",
		"a late replacement stops it": mirror + "rm p=1/a p=2/c; put p=1/x; as-of-now; put p=1/y; apply; says newer than as_of; has p=1/a p=1/b p=2/d;" +
			"as-of-none; apply; has p=1/b p=1/x p=1/y p=2/d",
		"so does a broken one": mirror + "rm p=1/a p=2/c; put p=1/x; junk p=1/y; apply; has p=1/a p=1/b p=2/d;" +
			"errors p=1/a file_missing, p=1/x possible_replacement, p=1/y unknown_format",
		"and a file that is half written":  mirror + "junk p=1/a; rm p=1/b; apply; snapshots 1",
		"and an original that is":          "mirror;" + compacted + "rm p=1/a; junk p=1/b; apply; has p=1/C p=2/c p=2/d",
		"only the reviewed files go":       mirror + "rm p=1/a; put p=1/x; plan; rm p=2/c; commit; has p=1/b p=1/x p=2/c p=2/d",
		"and none is added beside another": mirror + "put p=1/x; plan; rm p=1/b; commit-fails gone from storage; snapshots 1",
		"nor beside one that came since":   mirror + "put p=1/x p=1/y; exclude p=1/y; plan; exclude p=1/a p=1/y; commit-fails removal was not shown",
		"one that is back stays":           mirror + "exclude p=1/a; plan; exclude; commit-fails now has to stay",
		"one that was compacted since":     mirror + "exclude p=1/a; put p=1/x; plan; compact p=1/C p=1/a p=1/b; commit-fails no longer holds; has p=1/C p=2/c p=2/d",
		"even if that has expired":         "put a b; apply; remove a; put c; plan; compact C a b; expire; commit-fails may have compacted 1 file; has C",
		"an insert since is not dropped":   "overwrite; put a; apply; insert I; plan; insert J; commit; has J a",
		"an update since is not doubled":   "overwrite; put a b; apply; compact C a b; plan; update U C; commit-fails no longer holds; has U",
		"two applies of one plan":          "mirror;" + compacted + "rm p=1/a; put p=2/c:2; plan; commit; commit; has p=1/b p=2/c p=2/d; snapshots 3",
		"expiry's danger is pointed out":   "put a b; apply; mirror; exclude a; apply; says snapshot expiry would delete 1 file (first: a)",
		"a marked path is not added again": "put a b; apply; remove a; apply; remove; apply; errors a path_marked_deleted; gc false; apply; has a b",
		"a replaced path is not marked":    "put a b; apply; mirror; put a:2; apply; put a:3; apply; quiet; in-sync 4 4",
	})
}

func TestRemoveFiles(t *testing.T) {
	tell(t, map[string]string{
		"takes a file out, and keeps it out":     "put a b; apply; gc false; insert I; remove a; apply; has I b; in-sync 1 2; expire; put c; apply; has I b c",
		"a missing one, whose successor goes in": "put a b; apply; rm a; put c; apply; has a b; remove a; apply; has b c; in-sync 2 2",
		"wherever it lay":                        "put a; apply; move /two/; remove /one/**; apply; has /two/a",
		"never an engine's file":                 "put a; apply; insert I; insert J; expire; append; remove /**; apply; has I J",
		"nor one that the pattern covers":        "create-in /one/; append; put a data/i; add-files data/i; apply; remove /one/**; apply; says remove_files does not take out; has data/i",
		"not a compacted one":                    compacted + "remove p=1/a; apply; errors p=1/a file_compacted; rm p=1/a; errors p=1/a file_compacted; snapshots 2",
		"nor after expiry":                       forgotten + "remove p=1/a p=1/b; errors p=1/a file_compacted, p=1/b file_compacted",
		"nor in a table of version 1":            forgotten + "as-released; remove p=1/a p=1/b; errors p=1/a file_compacted, p=1/b file_compacted",
		"the limit holds":                        "put a:9 b; apply; remove a; apply; says max_shrink_percent is 50; has a b",
		"and so does the waiting":                "put a b; apply; junk j; remove a; apply; has a b",
	})
}

func TestExpiry(t *testing.T) {
	tell(t, map[string]string{
		"it is work of its own":                "put a; apply; put b; apply; expire-after 1s; apply; says expire snapshots older than 1s; snapshots 1",
		"young snapshots stay":                 "expire-after 1h; put a; apply; put b; apply; says older than 1h; snapshots 2",
		"compacted files do not become errors": "expire-after 1s;" + compacted + "put p=3/e; apply; compact p=1/D p=1/C; put p=3/f; apply; snapshots 1; in-sync 6 6",
		"old files are still taken in":         "expire-after 1s; put a; apply; put b; apply; put-old c; apply; has a b c",
		"so do those that wait for as_of":      compacted + "put p=3/e; apply; rm p=1/a p=1/b; as-of-now; put p=1/x; expire-after 1s; apply; as-of-none; apply; errors p=1/x possible_replacement",
		"so does a compacted one that changed": "expire-after 1s;" + compacted + "put p=1/a p=3/e; apply; says no snapshot expires; errors p=1/a possibly_retired",
		"held-back files keep the history":     compacted + "put p=3/e; apply; rm p=1/a p=1/b; put p=1/x; expire-after 1s; apply; says no snapshot expires; snapshots 3",
	})
}

func TestManyOriginalsThatWereUploadedAgainAreNotTakenForExpired(t *testing.T) {
	originals := strings.Fields("b c d e f g h i j k l m n o p q r s")
	all := strings.Join(originals, " ")
	uploaded := "mirror; put " + all + "; apply; compact C " + all + "; compact D C; put x; apply; gc true; expire; touch " + strings.Join(originals, "; touch ")
	tell(t, map[string]string{
		"before any number of new files": uploaded + "; put y z; apply; in-sync 21 21",
		"or beside one":                  uploaded + "; put a; apply; in-sync 20 20",
	})
}

func TestOriginalsThatChangeAfterTheirHistoryHasExpired(t *testing.T) {
	mirror, unseen := "mirror;"+compacted, "insert p=2/I; compact p=1/D p=1/C; insert p=2/J; expire; "
	tell(t, map[string]string{
		"one of the same size is noticed by a leftover entry": mirror + "put p=3/e; apply; expire; put p=1/a; apply; has p=1/a p=1/b p=2/c p=2/d p=3/e",
		"or by its time": mirror + "put p=1/a;" + unseen + "drifts p=1/a",
		"a file that came before an expired commit is none of them": mirror + "put p=3/e;" + unseen + "errors p=3/e possibly_retired",
		"one in remove_files shows that expiry spared them":         "mirror;" + forgotten + "gc true; remove p=1/a; rm p=1/b; put p=1/x; apply; has p=1/D p=2/c p=2/d p=3/e",
	})
}

func TestEntriesOfRetiredFilesMisleadNoLaterPlan(t *testing.T) {
	tell(t, map[string]string{
		"one that does not say who gave it proves no kinship":           "mirror; put a b; apply; compact C a; compact D b C; expire; lose-state; exclude x; rm a; put c; apply; has D",
		"a live file is not added again for an earlier one of its path": "put a b; apply; gc false; delete a; put a:2; accept-retired; apply; insert I; overwrite; apply; has a b",
		"an apply looks where the only files have gone":                 "overwrite;" + compacted + "rm p=1/a p=1/b; apply; has p=2/c p=2/d",
		"a changed one is remembered when its entry has expired": "put a b; apply; put a; put c; apply; compact C a b; put d; apply; compact D C; expire; expire-after 9000h;" +
			"put e; apply; has D c d e; errors a possibly_retired",
		"a changed one stays an error": compacted + "put p=3/e; apply; expire; put p=1/a; put p=3/f; apply; drifts p=1/a",
	})
}

func TestATableThatTheFirstReleaseLeftStuckOnAWrongDateHasARemedy(t *testing.T) {
	tell(t, map[string]string{
		"exclude the file and remove the properties": "put a; put-future z; apply; as-released; compact C a z; compact D C; expire; put b; apply; has D;" +
			"exclude z; forget-us; apply; has D b; errors a possibly_retired; put c; apply; has D b c",
	})
}

func TestARecordThatCannotBeReadRefusesTheTable(t *testing.T) {
	tell(t, map[string]string{
		"a newer version": "mirror;" + compacted + "set addfiles.version 99; rm p=1/a p=2/c; put p=2/d; apply; says upgrade the provider; snapshots 2",
		"an altered one":  "overwrite; put a b; apply; insert I; expire; set addfiles.record {; touch a; apply; says have been altered; has I a b",
	})
}
