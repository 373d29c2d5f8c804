package addfiles

import (
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestADigestFailsOnlyTheTableWhoseLakeHasMoved(t *testing.T) {
	long := time.Unix(1, 0)
	for name, c := range map[string]struct {
		move          func(w *world)
		failure, live string
	}{
		"nothing":             {func(*world) {}, "", "a/1 a/2"},
		"a later file":        {func(w *world) { w.put("a/3") }, "", "a/1 a/2"},
		"a finished upload":   {func(w *world) { w.put("a/broken") }, "", "a/1 a/2"},
		"a file that is gone": {func(w *world) { w.lake.Remove(lakeURL + "a/1") }, "no longer the 2 that the plan showed, but 1", ""},
		"a rewritten file":    {func(w *world) { w.put("a/1") }, "no longer the 2", ""},
		"an old-looking file": {func(w *world) { w.lake.Put(lakeURL+"a/3", oneRow.Data, long) }, "but 3", ""},
		"one for another": {func(w *world) {
			w.lake.Remove(lakeURL + "a/1")
			w.lake.Put(lakeURL+"a/3", oneRow.Data, long)
		}, "but 2 of which some may differ", ""},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.exactFiles = 1
				w.lake.Put(lakeURL+"a/broken", []byte("PAR1"), time.Now())
				w.put("a/1", "a/2", "b/1", "b/2")
				shown := w.plan().Review
				c.move(w)
				if failures := w.apply(shown); c.failure == "" {
					w.want("the failures and files", failures+w.live("a"), c.live)
				} else {
					check.Contains(t, failures, "db.a commit_failed", c.failure)
				}
				w.want("the other table", w.live("b"), "b/1 b/2")
			})
		})
	}
}

func TestADigestOfRemovalsLeavesOutAPartitionThatWaits(t *testing.T) {
	inWorld(t, func(w *world) {
		w.exactFiles, w.args.Mode = 1, new("mirror")
		w.put("a/p=1/1", "a/p=1/2", "a/p=2/1", "a/p=3/1", "a/p=3/2", "a/p=3/3", "a/p=3/4")
		w.register()
		for _, name := range []string{"a/p=1/1", "a/p=1/2", "a/p=2/1"} {
			w.lake.Remove(lakeURL + name)
		}
		w.lake.Put(lakeURL+"a/p=2/broken", []byte("PAR1"), time.Now())
		w.want("the failures and files", w.apply(w.plan().Review)+w.live("a"), "a/p=2/1 a/p=3/1 a/p=3/2 a/p=3/3 a/p=3/4")
	})
}

func TestADigestLetsOnlyTheReviewedFilesLeave(t *testing.T) {
	inWorld(t, func(w *world) {
		w.exactFiles, w.args.Mode = 1, new("mirror")
		w.put("a/1", "a/2", "a/3", "a/4", "a/5", "a/6")
		w.register()
		w.lake.Remove(lakeURL + "a/1")
		w.lake.Remove(lakeURL + "a/2")
		shown := w.plan().Review
		w.lake.Remove(lakeURL + "a/3")
		check.Contains(t, w.apply(shown), "the files to remove", "no longer the 2 that the plan showed, but 3")
		w.want("the files", w.live("a"), "a/1 a/2 a/3 a/4 a/5 a/6")
		w.register()
		w.want("the files", w.live("a"), "a/4 a/5 a/6")
	})
}
