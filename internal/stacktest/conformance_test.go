package stacktest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

// conformance is the life of a few tables in one catalog. Each step builds on the one before.
type conformance struct {
	catalogUnderTest
	w *laketest.Workdir

	held chan chan struct{} // a read of heldFile waits until the channel that it sent is closed
}

const heldFile = "orders/held.parquet"

func TestEveryCatalogConforms(t *testing.T) {
	laketest.Acceptance(t)
	for name, open := range catalogs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := &conformance{catalogUnderTest: open(t, laketest.S3Lake(t)), held: make(chan chan struct{})}
			rival := c.Workdir(`exclude = ["**/held.parquet"]`)
			storage := c.ProxyS3()
			c.Settings = append(c.Settings, `cache_dir = ""`)
			c.w = c.Workdir(laketest.AsOf)

			c.creates(t)
			c.evolvesAndAppends(t)
			c.survivesAnotherWriter(t, rival, storage)
			c.addsNothingTwice(t)
		})
	}
}

func (c *conformance) orders() *laketest.Table { return c.Holds("orders", c.PathsOf("orders")...) }

func (c *conformance) planWithoutWriting(t *testing.T) {
	t.Helper()
	before := c.stored()
	c.w.Plan().OK()
	check.Equal(t, "what is stored, after plan", c.stored(), before)
}

// Enough tables are created at once to upset a client that cannot be shared.
func (c *conformance) creates(t *testing.T) {
	c.Put(files{"orders/a.parquet": laketest.Parquet("id int, item string", row{1, "pen"}, row{2, nil})})
	visit := laketest.Parquet("at struct<city string>, tags list<string>", row{laketest.Record{"city": "Oslo"}, []any{"a"}})
	numbered := laketest.Parquet("7:id long, 9:item string", row{1, "ink"})
	lake := files{"visits/day=2024-01-15/a.parquet": visit, "numbered/a.parquet": numbered}
	for i := range 6 {
		lake[fmt.Sprintf("t%d/a.parquet", i)] = order(i)
	}
	c.Put(lake)

	c.planWithoutWriting(t)
	warnings := c.w.ApplyPlan().OK().Complaints()
	if strings.HasPrefix(c.Via.URI, "postgresql") || strings.HasPrefix(c.Via.URI, "thrift:") {
		// These servers have their warehouse on the disk here.
		check.Contains(t, warnings, "the table's metadata goes to this machine's disk")
		warnings = regexp.MustCompile(`(?m)^(warning: Check this registration.*|.*this machine's disk.*)$`).ReplaceAllString(warnings, "")
	}
	check.Equal(t, "the warnings of a creation", strings.TrimSpace(warnings), "")

	visit.Records[0]["day"] = "2024-01-15"
	c.HoldsAll("orders", "visits", "numbered", "t0", "t1", "t2", "t3", "t4", "t5")
}

func (c *conformance) evolvesAndAppends(t *testing.T) {
	c.Put(files{"orders/b.parquet": laketest.Parquet("id long, item string, coupon string", row{1 << 40, "ink", "SPRING"})})

	c.planWithoutWriting(t)
	c.w.ApplyPlan().OK()

	table := c.orders()
	check.Equal(t, "the columns after evolution", table.Columns, "id long, item string, coupon string")
	check.Equal(t, "the snapshots after evolution", c.snapshots(t), 2)
}

// snapshots goes by the sequence number, since Nessie shows only the last.
func (c *conformance) snapshots(t *testing.T) (count int) {
	c.Catalog.Python(t, "result = catalog.load_table(args[0]).last_sequence_number", &count, c.Table("orders"))
	return count
}

func (c *conformance) hold(x *proxy.Exchange) {
	release := make(chan struct{})
	select {
	case c.held <- release:
		<-release
	case <-x.Gone:
	}
	proxy.Pass(x)
}

// Footers are read after the table is loaded, so a rival that commits during each such read makes our
// commit stale. It also takes one of the files that we are about to add.
func (c *conformance) survivesAnotherWriter(t *testing.T, rival *laketest.Workdir, storage *laketest.Proxy) {
	c.Put(files{heldFile: order(3), "orders/contested.parquet": order(4)})
	c.w.Plan().OK()

	storage.Inject(proxy.AnyCall.On(heldFile), proxy.Always, c.hold)
	applied := make(chan laketest.Result, 1)
	go func() { applied <- c.w.ApplyPlan() }()
	for rivalCommits := 0; ; rivalCommits++ {
		select {
		case release := <-c.held:
			func() {
				defer close(release)
				c.Put(files{fmt.Sprintf("orders/rival-%d.parquet", rivalCommits): order(100 + rivalCommits)})
				rival.Apply().OK()
			}()
		case result := <-applied:
			storage.Heal()
			result.OK()
			c.orders()
			if snapshots := c.snapshots(t); rivalCommits == 0 || snapshots != 3+rivalCommits {
				t.Fatalf("the rival committed %d times, and the table has %d snapshots", rivalCommits, snapshots)
			}
			return
		}
	}
}

func (c *conformance) addsNothingTwice(t *testing.T) {
	before := c.stored()
	c.w.Converged()
	c.w.LoseState()
	c.w.Apply().OK()

	check.Equal(t, "what is stored, after a second run without state", c.stored(), before)
	c.orders()
}
