package proxy

import (
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"
)

// Proxy is a handler that passes each call on to a real server, unless a rule has a fault for it.
type Proxy struct {
	target *url.URL
	record bool

	mu    sync.Mutex
	rules []*Rule
	calls []Call
	// busy counts the requests being served, and idle is signalled when it falls.
	busy int
	idle *sync.Cond
}

// Rule applies one fault to the calls that match.
type Rule struct {
	proxy             *Proxy
	match             Match
	fault             Fault
	skip, times, hits int
}

// Always is a number of times that does not run out.
const Always = -1

// New returns a proxy for the server at target. Only one that records has Calls, at the cost of keeping them all.
func New(target string, record bool) (*Proxy, error) {
	parsed, err := url.Parse(target)
	p := &Proxy{target: parsed, record: record}
	p.idle = sync.NewCond(&p.mu)
	return p, err
}

// Inject spoils the next matching calls. Of several rules that match, the earliest that is not used up applies.
func (p *Proxy) Inject(match Match, times int, fault Fault) *Rule {
	return p.InjectAfter(0, match, times, fault)
}

// InjectAfter first lets a number of matching calls pass.
func (p *Proxy) InjectAfter(skip int, match Match, times int, fault Fault) *Rule {
	p.mu.Lock()
	defer p.mu.Unlock()
	rule := &Rule{proxy: p, match: match, fault: fault, skip: skip, times: times}
	p.rules = append(p.rules, rule)
	return rule
}

// Hits is the number of calls that the rule has spoiled.
func (r *Rule) Hits() int {
	r.proxy.mu.Lock()
	defer r.proxy.mu.Unlock()
	return r.hits
}

// Heal removes all rules, and waits for the calls under way, which may land though their client is gone.
func (p *Proxy) Heal() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.rules = nil; p.busy > 0; {
		p.idle.Wait()
	}
}

// Calls returns the matching calls so far, in order of arrival.
func (p *Proxy) Calls(match Match) []Call {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.calls), func(c Call) bool { return !match(c) })
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := Call{Method: r.Method, Host: r.Host, URL: r.URL, Header: r.Header, At: time.Now()}
	if r.ContentLength != 0 {
		var err error
		if c.Body, err = io.ReadAll(r.Body); err != nil {
			panic(http.ErrAbortHandler)
		}
	}
	fault := p.enter(c)
	defer p.leave()
	// A fault may change the call before it passes it on, and the record must not change with it.
	c.URL, c.Header = new(*c.URL), c.Header.Clone()
	fault(&Exchange{Call: c, Gone: r.Context().Done(), target: p.target, w: w})
}

func (p *Proxy) enter(c Call) Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.busy++
	if p.record {
		p.calls = append(p.calls, c)
	}
	for _, rule := range p.rules {
		if rule.hits == rule.times || !rule.match(c) {
			continue
		}
		rule.skip--
		if rule.skip < 0 {
			rule.hits++
			return rule.fault
		}
	}
	return Pass
}

func (p *Proxy) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.busy--
	p.idle.Broadcast()
}
