package faulttest

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync/atomic"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

type namedFault struct {
	name  string
	fault proxy.Fault
}

func status(code int, header ...string) namedFault {
	return namedFault{fmt.Sprint(code, header), proxy.Status(code, header...)}
}

func landed(f namedFault) namedFault {
	return namedFault{"landed, then " + f.name, proxy.Landed(f.fault)}
}

var (
	cut, hang    = namedFault{"cut", proxy.Cut}, namedFault{"hang", proxy.Hang}
	short, stall = namedFault{"short", proxy.Short(proxy.Half)}, namedFault{"stall", proxy.Stall}

	readFaults  = []namedFault{status(429), status(503), status(500), status(502), status(403), cut, cut, short, short, hang, stall}
	writeFaults = []namedFault{
		status(429), status(503), status(503, "Retry-After", "0"), status(500), status(502), status(504), status(409), status(403), cut, hang,
		landed(status(500)), landed(status(502)), landed(status(504)), landed(status(503)), landed(status(503, "Retry-After", "0")),
		landed(cut), landed(hang), short, landed(namedFault{"sent again by a gateway", proxy.Pass}),
	}
)

// target is a kind of call, and what may happen to it.
type target struct {
	name    string
	storage bool
	match   proxy.Match
	faults  []namedFault
}

var targets = []target{
	{"commit", false, proxy.Commits, writeFaults},
	{"commit", false, proxy.Commits, writeFaults},
	{"commit", false, proxy.Commits, writeFaults},
	{"load", false, proxy.Loads, readFaults},
	{"staging", false, proxy.Creations, writeFaults},
	{"new namespace", false, proxy.NewSpaces, writeFaults},
	{"listing", true, proxy.Listings, readFaults},
	{"later page", true, proxy.LaterPages, readFaults},
	{"footer read", true, proxy.FooterReads, readFaults},
	{"metadata read", true, proxy.MetadataReads, readFaults},
	{"metadata write", true, proxy.MetadataWrites, []namedFault{status(503), status(507), status(403), cut, landed(cut), hang}},
}

// sabotage gives a client its random faults for one round. crash is called if it is to die.
func (r *soakRun) sabotage(c *client, random *rand.Rand, crash func()) {
	count := func(f proxy.Fault) proxy.Fault {
		return proxy.Meanwhile(func() { r.totals.add("faults", 1) }, f)
	}
	if proxies := c.proxies(); len(proxies) > 0 && random.IntN(5) == 0 {
		// A dead process sends nothing more, but its last request may still land.
		var calls atomic.Int64
		at, lands := int64(1+random.IntN(20)), random.IntN(2) == 0
		r.logf("  dies at call %d, which lands: %t", at, lands)
		for _, p := range proxies {
			p.Inject(func(proxy.Call) bool { return calls.Add(1) >= at }, proxy.Always, func(x *proxy.Exchange) {
				crash()
				if lands && calls.Load() == at {
					x.Forward()
				}
				proxy.Status(http.StatusForbidden)(x)
			})
		}
	}
	for range 1 + random.IntN(4) {
		t := pick(random, targets)
		f, skip, times, p := pick(random, t.faults), pick(random, []int{0, 0, 0, 1, 2}), pick(random, []int{1, 1, 1, 2, 2, 6}), c.catalog
		if t.storage {
			p = c.storage
		}
		if p != nil {
			r.logf("  %s, after %d, %d times: %s", t.name, skip, times, f.name)
			p.InjectAfter(skip, t.match, times, count(f.fault))
		}
	}
	if c.catalog != nil && random.IntN(6) == 0 {
		r.logf("  a commit times out, and lands just before the next call for its table")
		landLate(c.catalog, pick(random, []proxy.Match{proxy.Loads, proxy.Commits}), "/"+pick(random, r.tables))
	}
	if c.storage != nil && random.IntN(3) == 0 {
		c.storage.Inject(proxy.Listings, proxy.Always, proxy.Pages(2+random.IntN(3)))
	}
}

// landLate answers a table's next commit with 504, and delivers it only when the trigger follows.
func landLate(p *laketest.Proxy, trigger proxy.Match, table string) *proxy.Rule {
	var held atomic.Pointer[proxy.Exchange]
	p.Inject(proxy.Commits.On(table), 1, func(x *proxy.Exchange) {
		held.Store(x)
		proxy.Status(http.StatusGatewayTimeout)(x)
	})
	return p.Inject(func(c proxy.Call) bool { return held.Load() != nil && trigger.On(table)(c) }, 1,
		proxy.Meanwhile(func() { held.Load().Forward() }, proxy.Pass))
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }
