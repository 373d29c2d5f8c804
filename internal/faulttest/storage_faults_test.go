package faulttest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

func TestPassingStorageFaultsAreRetried(t *testing.T) {
	t.Parallel()
	for kind, match := range map[string]proxy.Match{
		"listing": proxy.Listings, "footer read": proxy.FooterReads, "metadata read": proxy.MetadataReads,
	} {
		for _, f := range []namedFault{status(503), status(500), cut, short} {
			t.Run(kind+", "+f.name, func(t *testing.T) {
				c := pendingAppend(t, laketest.SQLiteAndS3)
				rule := c.storage.Inject(match, 2, f.fault)
				c.register()
				check.Equal(t, "the faults", rule.Hits(), 2)
				c.HoldsAll("a", "b")
			})
		}
	}
}

func TestAFileThatCannotBeReadIsAnErrorRowUntilItCan(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		namedFault
		code     string
		attempts int
	}{
		{status(403), "access_denied", 1},
		{status(404), "file_not_found", 1},
		{status(503), "read_failed", 5},
		{short, "read_failed", 5},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := pendingAppend(t, laketest.SQLiteAndS3)
			c.cacheDir = t.TempDir()
			c.PutRows("a/3")
			rule := c.storage.Inject(proxy.FooterReads.On("a/2"), proxy.Always, test.fault)
			d := c.plan()
			check.Equal(t, "the error rows", c.codes(d), []string{"a/2 " + test.code})
			check.Equal(t, "the attempts", rule.Hits(), test.attempts)
			check.Equal(t, "the failures", c.apply(d), nil)
			c.Holds("a", "a/1", "a/3")
			c.recovers("a", "b")
		})
	}
}

func TestAFileReplacedBetweenListingAndReadIsNotTaken(t *testing.T) {
	c := pendingAppend(t, laketest.SQLiteAndS3)
	c.cacheDir = t.TempDir()
	// The new content has the size of the old, so only the ETag tells.
	c.storage.Inject(proxy.FooterReads.On("a/2"), 1, proxy.Meanwhile(func() { c.PutRows("a/2") }, proxy.Pass))
	d := c.plan()
	check.Equal(t, "the error rows", c.codes(d), []string{"a/2 read_failed"})
	for _, row := range d.errors {
		check.Contains(t, row.Error, "replaced")
	}
	c.recovers("a", "b")
}

func TestAPartialListingIsNeverTakenForAWholeOne(t *testing.T) {
	t.Parallel()
	cutShort := namedFault{name: "a page that ends early, with a true length", fault: func(x *proxy.Exchange) {
		a := x.Forward()
		a.Body = a.Body[:strings.Index(string(a.Body), "<Contents>")]
		x.Reply(a)
	}}
	for _, f := range []namedFault{status(500), status(403), status(404), cut, short, cutShort} {
		t.Run(f.name, func(t *testing.T) {
			c := pendingAppend(t, laketest.SQLiteAndS3)
			c.PutRows("a/3", "a/4", "b/2")
			d := c.plan()
			rule := c.storage.Inject(proxy.LaterPages, proxy.Always, f.fault)
			c.storage.Inject(proxy.Listings, proxy.Always, proxy.Pages(2))

			_, err := c.tryPlan(t.Context())
			check.Contains(t, fmt.Sprint(err), c.Lake.URL, "cannot be listed")
			check.Equal(t, "that a later page was asked for", rule.Hits() > 0, true)
			// The apply lists each table's folder, and that of b fits on one page.
			check.Contains(t, c.apply(d)["a"], "commit_failed")
			c.Holds("a", "a/1")
			c.HoldsAll("b")
			c.recovers("a", "b")
		})
	}
}

func TestAFullWarehouseFailsTheCommitAndLosesNothing(t *testing.T) {
	c := pendingAppend(t, laketest.SQLiteAndS3)
	full := func(call proxy.Call) bool {
		return proxy.MetadataWrites(call) && strings.Contains(call.URL.Path, "/a/")
	}
	c.storage.Inject(full, proxy.Always, proxy.Status(http.StatusInsufficientStorage))
	check.Contains(t, c.apply(c.plan())["a"], "commit_failed", "writing the manifest", "507")
	c.Holds("a", "a/1")
	c.HoldsAll("b")
	c.recovers("a", "b")
}

// A limit on the size of files makes a local write fail halfway, as a full disk does, and needs no privilege.
func TestALocalWriteThatFailsHalfwayFailsOneTable(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.PutRows("small/1", "wide/1")
	w := s.Workdir()
	w.Apply().OK()

	// A table's schema stands in each of its manifests, and takes far more room there than in a plan.
	s.Python("wide", "table.update_schema().union_by_name(pa.schema({f'{i:0500}': pa.int64() for i in range(1000)})).commit()")
	s.PutRows("small/2", "wide/2")
	limited := w.Exec(w.Program(t.Context(), "sh", "-c", `ulimit -f 256 && exec "$@"`, "sh", w.CLI, "apply", "-auto-approve", "-json"))
	check.Mentions(t, "the errors", limited.Failed().Errors(), s.Table("wide")+", commit_failed", "file too large")
	s.Holds("wide", "wide/1")
	s.HoldsAll("small")

	w.Apply().OK()
	s.HoldsAll("small", "wide")
}
