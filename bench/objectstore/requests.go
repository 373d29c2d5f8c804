package objectstore

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

// Requests counts requests by what they ask for.
type Requests struct {
	Gets, Heads int // of data files
	Lists       int
	Others      int // for table metadata
}

func (r Requests) String() string {
	return fmt.Sprintf("%d GET, %d HEAD, %d LIST, %d other", r.Gets, r.Heads, r.Lists, r.Others)
}

// counter has a proxy delay every request, and counts them.
type counter struct {
	gets, heads, lists, others *proxy.Rule
	taken                      Requests
}

func newCounter(p *proxy.Proxy, delay time.Duration) *counter {
	slow := func(match proxy.Match) *proxy.Rule {
		return p.Inject(match, proxy.Always, proxy.Meanwhile(func() { time.Sleep(delay) }, proxy.Pass))
	}
	return &counter{
		gets:   slow(proxy.Calls(http.MethodGet, "").On(".parquet")),
		heads:  slow(proxy.Calls(http.MethodHead, "").On(".parquet")),
		lists:  slow(func(c proxy.Call) bool { return c.Method == http.MethodGet && strings.Trim(c.URL.Path, "/") == bucket }),
		others: slow(proxy.AnyCall),
	}
}

func (c *counter) take() Requests {
	before, now := c.taken, Requests{c.gets.Hits(), c.heads.Hits(), c.lists.Hits(), c.others.Hits()}
	c.taken = now
	return Requests{now.Gets - before.Gets, now.Heads - before.Heads, now.Lists - before.Lists, now.Others - before.Others}
}
