package faulttest

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

// pendingAppend is a table "a" with one file in and one waiting, beside a table "b" that is still to be created.
func pendingAppend(t *testing.T, on laketest.Backend) *client {
	t.Parallel()
	c := open(t, on)
	c.tableProperties = map[string]string{"commit.retry.min-wait-ms": "20"}
	c.PutRows("a/1")
	c.register()
	c.PutRows("a/2", "b/1")
	return c
}

func TestAPauseThatTheCatalogAsksForIsHonoured(t *testing.T) {
	t.Parallel()
	for _, code := range []int{http.StatusTooManyRequests, http.StatusServiceUnavailable} {
		for kind, match := range map[string]proxy.Match{"load": proxy.Loads, "commit": proxy.Commits} {
			t.Run(fmt.Sprint(code, " on a ", kind), func(t *testing.T) {
				c := pendingAppend(t, laketest.RESTAndDisk)
				earlier := len(c.catalog.Calls(match.On("/a")))
				c.catalog.Inject(match.On("/a"), 1, proxy.Status(code, "Retry-After", "2"))
				c.register()
				calls := c.catalog.Calls(match.On("/a"))[earlier:]
				if pause := calls[1].At.Sub(calls[0].At); pause < 2*time.Second {
					t.Errorf("the request was repeated after %s", pause)
				}
				c.HoldsAll("a", "b")
			})
		}
	}
}

func TestACatalogThatThrottlesForGoodGetsFiveAttempts(t *testing.T) {
	c := pendingAppend(t, laketest.RESTAndDisk)
	rule := c.catalog.Inject(proxy.Commits.On("/a"), proxy.Always, proxy.Status(http.StatusTooManyRequests))
	check.Contains(t, c.apply(c.plan())["a"], "commit_failed")
	check.Equal(t, "the attempts", rule.Hits(), 5)
	c.Holds("a", "a/1")
	c.HoldsAll("b")
	c.recovers("a", "b")
}

func TestACommitOfUnknownOutcomeIsNeverResentBlindly(t *testing.T) {
	t.Parallel()
	for _, f := range []namedFault{status(500), status(502), status(503), status(504), cut} {
		for _, table := range []string{"a", "b"} {
			for commits, fault := range map[int]namedFault{1: landed(f), 2: f} {
				t.Run(fmt.Sprintf("table %s, %s", table, fault.name), func(t *testing.T) {
					c := pendingAppend(t, laketest.RESTAndDisk)
					d, onTable := c.plan(), proxy.AnyCall.On("/tables/"+table)
					earlier := len(c.catalog.Calls(onTable))
					c.catalog.Inject(proxy.Commits.On("/"+table), 1, fault.fault)
					check.Equal(t, "the failures", c.apply(d), nil)

					var methods []string
					for _, call := range c.catalog.Calls(onTable)[earlier:] {
						methods = append(methods, call.Method)
					}
					calls := strings.Join(methods, " ")
					check.Contains(t, calls, "POST GET")
					check.Equal(t, "the commits among "+calls, strings.Count(calls, "POST"), commits)
					check.Equal(t, "the snapshots", c.Holds(table, c.PathsOf(table)...).Snapshots, len(c.PathsOf(table)))
				})
			}
		}
	}
}

func TestACommitThatLandsAfterTheReloadIsNotDoubled(t *testing.T) {
	c := pendingAppend(t, laketest.RESTAndDisk)
	rule := landLate(c.catalog, proxy.Commits, "/a")
	c.register()
	check.Equal(t, "late deliveries", rule.Hits(), 1)
	c.HoldsAll("a", "b")
}

func TestACommitWhoseOutcomeCannotBeLearnedSaysSoAndKeepsItsFiles(t *testing.T) {
	c := pendingAppend(t, laketest.RESTAndDisk)
	d := c.plan()
	c.catalog.Inject(proxy.Commits.On("/a"), 1, proxy.Meanwhile(func() {
		c.catalog.Inject(proxy.Loads.On("/a"), proxy.Always, proxy.Status(http.StatusBadGateway))
	}, proxy.Landed(proxy.Cut)))
	check.Contains(t, c.apply(d)["a"], "commit_unknown")
	c.HoldsAll("a", "b")
	c.recovers("a", "b")
}

func TestAConflictIsPlannedAgain(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		rival   func(*client)
		rows    int64
		failure string
	}{
		"after an append":             {func(c *client) { c.Python("a", "table.append(pa.table({'id': [100]}))") }, 3, ""},
		"after the same file came in": {func(c *client) { c.Python("a", "table.add_files([args[0]])", "file://"+c.Lake.Location("a/2")) }, 2, ""},
		"after a new column": {func(c *client) {
			c.Python("a", "table.update_schema().union_by_name(pa.schema({'v': pa.string()})).commit()")
		}, 2, ""},
		"and fails if that takes a change which was not shown": {func(c *client) {
			c.Python("a", "table.update_schema().union_by_name(pa.schema({'v': pa.string()})).delete_column('id').commit()")
		}, 1, "a change that the plan did not show: add optional id long"},
	} {
		t.Run(name, func(t *testing.T) {
			c := pendingAppend(t, laketest.RESTAndDisk)
			d := c.plan()
			rule := c.catalog.Inject(proxy.Commits.On("/a"), 1, proxy.Meanwhile(func() { test.rival(c) }, proxy.Pass))
			failures := c.apply(d)
			if test.failure == "" {
				check.Equal(t, "the failures", failures, nil)
			} else {
				check.Contains(t, failures["a"], test.failure)
			}
			check.Equal(t, "the races", rule.Hits(), 1)
			check.Equal(t, "the rows", c.Describe("a").RecordCount, test.rows)
			c.HoldsAll("b")
		})
	}
}

func TestADeniedTableHarmsNoOther(t *testing.T) {
	t.Parallel()
	t.Run("when it is loaded", func(t *testing.T) {
		c := pendingAppend(t, laketest.RESTAndDisk)
		c.catalog.Inject(proxy.Loads.On("/a"), proxy.Always, proxy.Refusal(http.StatusForbidden, "not yours"))
		d := c.plan()
		check.Contains(t, d.tables[c.Table("a")].refusal, "not yours", "permission")
		check.Equal(t, "the failures", c.apply(d), nil)
		c.Holds("a", "a/1")
		c.HoldsAll("b")
	})
	t.Run("when it is committed", func(t *testing.T) {
		c := pendingAppend(t, laketest.RESTAndDisk)
		metadata := laketest.Lake{URL: c.Warehouse.Location("a")}
		before := metadata.Inventory(t)
		rule := c.catalog.Inject(proxy.Commits.On("/a"), proxy.Always, proxy.Refusal(http.StatusForbidden, "read only"))
		check.Contains(t, c.apply(c.plan())["a"], "commit_failed", "read only")
		check.Equal(t, "the attempts", rule.Hits(), 1)
		check.Equal(t, "that the table has metadata files", len(before) > 0, true)
		check.Equal(t, "the table's metadata files", metadata.Inventory(t), before)
		c.Holds("a", "a/1")
		c.HoldsAll("b")
	})
}

// Terraform would abort the whole apply if its two plans gave different reasons.
func TestADenialThatReadsDifferentlyEachTimeHarmsNoOtherTable(t *testing.T) {
	t.Parallel()
	c := open(t, laketest.RESTAndDisk)
	c.PutRows("a/1", "b/1")
	c.catalog.Inject(proxy.Loads.On("/a"), proxy.Always, func(x *proxy.Exchange) {
		proxy.Refusal(http.StatusForbidden, fmt.Sprintf("assumed-role/ci/aws-go-sdk-%d was denied at %s (trace %s)",
			x.At.UnixNano(), x.At.UTC().Format(time.RFC3339Nano), uuid.NewString()))(x)
	})
	w := c.Workdir(laketest.AsOf)
	check.Contains(t, w.Apply().OK().Warnings(), c.Table("a")+" refused", "was denied")
	c.HoldsAll("b")
	w.Converged()
}

func TestATokenThatExpiresInMidRunIsRenewed(t *testing.T) {
	t.Parallel()
	for _, code := range []int{http.StatusUnauthorized, 419} {
		t.Run(fmt.Sprint(code), func(t *testing.T) {
			c := pendingAppend(t, laketest.RESTAndDisk)
			c.Via.Properties["credential"] = "client:secret"
			var issued, valid atomic.Int64
			c.catalog.Inject(proxy.AnyCall.On("/oauth/tokens"), proxy.Always, func(x *proxy.Exchange) {
				valid.Store(issued.Add(1))
				proxy.Token(fmt.Sprint("token-", valid.Load()), 3600)(x)
			})
			// By the clock the token is good for an hour; the server ends it at the commit.
			c.catalog.Inject(proxy.Commits.On("/a"), 1, proxy.Meanwhile(func() { valid.Store(0) }, proxy.Status(code)))
			c.catalog.Inject(func(call proxy.Call) bool {
				return call.Header.Get("Authorization") != fmt.Sprint("Bearer token-", valid.Load())
			}, proxy.Always, proxy.Status(code))
			c.register()
			check.Equal(t, "the tokens of the plan, the apply and the renewal", issued.Load(), 3)
			c.HoldsAll("a", "b")
		})
	}
}

func TestACatalogThatHangsEndsInATimeout(t *testing.T) {
	c := pendingAppend(t, laketest.RESTAndDisk)
	c.impatient(0.3)
	c.catalog.Inject(proxy.AnyCall, proxy.Always, proxy.Hang)
	_, err := c.tryPlan(t.Context())
	check.Contains(t, fmt.Sprint(err), c.catalog.URL, "timed out")
}

func TestTheErrorPageOfAGatewayIsToldByItsStatus(t *testing.T) {
	t.Parallel()
	c := open(t, laketest.RESTAndDisk)
	c.catalog.Inject(proxy.AnyCall, proxy.Always, func(x *proxy.Exchange) {
		x.Reply(proxy.Answer{Status: http.StatusNotFound, Body: []byte("<html>No such page</html>")})
	})
	_, err := c.tryPlan(t.Context())
	check.Contains(t, fmt.Sprint(err), "404 Not Found", "not in the Iceberg REST protocol", "catalog_uri")
}

// The REST protocol joins a namespace's levels with the unit separator, unless the catalog's configuration names another.
func TestRequestsFollowTheRESTProtocol(t *testing.T) {
	t.Parallel()
	c := open(t, laketest.RESTAndDisk)
	c.pattern, c.template = "{area}/{table}/**", "{area}.{table}"
	c.PutRows("sales/orders/1")
	c.register()
	c.Holds("sales.orders", "sales/orders/1")

	c.catalog.Inject(proxy.AnyCall.On("/v1/config"), proxy.Always, func(x *proxy.Exchange) {
		x.Reply(proxy.Answer{Status: http.StatusOK, Body: []byte(`{"defaults": {}, "overrides": {}}`)})
	})
	c.plan()
	loads := c.catalog.Calls(proxy.Loads)
	check.Contains(t, loads[0].URL.EscapedPath(), "/namespaces/"+c.Namespace+"%2Esales/tables/orders")
	check.Contains(t, loads[len(loads)-1].URL.EscapedPath(), "/namespaces/"+c.Namespace+"%1Fsales/tables/orders")
	for _, call := range c.catalog.Calls(proxy.AnyCall) {
		if call.Method == http.MethodGet && (strings.HasSuffix(call.URL.Path, "/tables") || strings.HasSuffix(call.URL.Path, "/namespaces")) {
			t.Errorf("%s is a listing, which a catalog may cut into pages", call.URL)
		}
	}
}
