package faulttest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog/memcatalog"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

// namedFault is one fault as a server shows it, and as a client is left with it in memory.
type namedFault struct {
	name     string
	fault    proxy.Fault
	inMemory memcatalog.Fault
	// final is set if no client repeats the request.
	final bool
}

func status(code int, header ...string) namedFault {
	return namedFault{name: fmt.Sprint(code, header), fault: proxy.Status(code, header...), inMemory: memcatalog.RequestLost}
}

func broken(name string, fault proxy.Fault) namedFault {
	return namedFault{name: name, fault: fault, inMemory: memcatalog.RequestLost}
}

func landed(f namedFault) namedFault {
	return namedFault{name: "landed, then " + f.name, fault: proxy.Landed(f.fault), inMemory: memcatalog.AnswerLost}
}

var (
	cut, hang, stall = broken("cut", proxy.Cut), broken("hang", proxy.Hang), broken("stall", proxy.Stall)

	short    = namedFault{name: "short", fault: proxy.Short(proxy.Half), inMemory: memcatalog.AnswerLost}
	denied   = namedFault{name: "403", fault: proxy.Status(403), inMemory: memcatalog.Rejection, final: true}
	conflict = namedFault{name: "409", fault: proxy.Status(409), inMemory: memcatalog.Conflict}
	twice    = namedFault{name: "sent again by a gateway", fault: proxy.Landed(proxy.Pass), inMemory: memcatalog.DeliveredTwice}

	readFaults  = []namedFault{status(429), status(503), status(500), status(502), denied, cut, cut, short, short, hang, stall}
	writeFaults = []namedFault{
		status(429), status(503), status(503, "Retry-After", "0"), status(500), status(502), status(504), conflict, denied, cut, hang,
		landed(status(500)), landed(status(502)), landed(status(504)), landed(status(503)), landed(status(503, "Retry-After", "0")),
		landed(cut), landed(hang), short, twice,
	}
)

// call is a kind of request.
type call string

const (
	commitCall    call = "commit"
	loadCall      call = "load"
	stagingCall   call = "staging"
	namespaceCall call = "new namespace"
	listingCall   call = "listing"
	laterPageCall call = "later page"
	footerCall    call = "footer read"
	metadataRead  call = "metadata read"
	metadataWrite call = "metadata write"
)

// target is a kind of call, and what may happen to it.
type target struct {
	call    call
	storage bool
	match   proxy.Match
	faults  []namedFault
}

var targets = []target{
	{commitCall, false, proxy.Commits, writeFaults},
	{commitCall, false, proxy.Commits, writeFaults},
	{commitCall, false, proxy.Commits, writeFaults},
	{loadCall, false, proxy.Loads, readFaults},
	{stagingCall, false, proxy.Creations, writeFaults},
	{namespaceCall, false, proxy.NewSpaces, writeFaults},
	{listingCall, true, proxy.Listings, readFaults},
	{laterPageCall, true, proxy.LaterPages, readFaults},
	{footerCall, true, proxy.FooterReads, readFaults},
	{metadataRead, true, proxy.MetadataReads, readFaults},
	{metadataWrite, true, proxy.MetadataWrites, []namedFault{status(503), status(507), denied, cut, landed(cut), hang}},
}

// injection spoils some calls of one kind, after it has let some pass.
type injection struct {
	target
	fault       namedFault
	skip, times int
}

// sabotage is all that goes wrong for one client in one round. It is the same on every ground.
type sabotage struct {
	injections []injection
	// diesAt is the call at which the process dies, or 0. That request still lands if lastLands is set.
	diesAt    int
	lastLands bool
	// lateTable has a commit that times out, and lands just before the next call of the kind lateBefore.
	lateTable  string
	lateBefore call
	// pageSize is that of listings, or 0 for the usual.
	pageSize int
	cached   bool
	// seed gives the time that each call takes in memory.
	seed uint64
}

func drawSabotage(random *rand.Rand, tables []string) sabotage {
	s := sabotage{seed: random.Uint64(), cached: oneIn(random, 2)}
	if oneIn(random, 6) {
		s.diesAt, s.lastLands = 1+random.IntN(30), oneIn(random, 2)
	}
	for range random.IntN(5) {
		t := pick(random, targets)
		s.injections = append(s.injections, injection{t, pick(random, t.faults), pick(random, []int{0, 0, 0, 1, 2, 3}), pick(random, []int{1, 1, 1, 2, 2, 6})})
	}
	if oneIn(random, 6) {
		s.lateTable, s.lateBefore = pick(random, tables), pick(random, []call{loadCall, commitCall})
	}
	if oneIn(random, 3) {
		s.pageSize = 2 + random.IntN(3)
	}
	return s
}

func (s sabotage) String() string {
	var parts []string
	if s.diesAt > 0 {
		parts = append(parts, fmt.Sprintf("dies at call %d, which lands: %t", s.diesAt, s.lastLands))
	}
	for _, i := range s.injections {
		parts = append(parts, fmt.Sprintf("%s, after %d, %d times: %s", i.call, i.skip, i.times, i.fault.name))
	}
	if s.lateTable != "" {
		parts = append(parts, fmt.Sprintf("a commit to %s times out, and lands before the next %s", s.lateTable, s.lateBefore))
	}
	return strings.Join(parts, "; ")
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func oneIn(random *rand.Rand, n int) bool { return random.IntN(n) == 0 }

// fork returns a generator for another goroutine, or for a step whose number of draws depends on a race.
func fork(random *rand.Rand) *rand.Rand { return rand.New(rand.NewPCG(random.Uint64(), 0)) }
