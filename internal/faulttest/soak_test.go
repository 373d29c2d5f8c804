package faulttest

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

var (
	soakRuns       = flag.Int("soak.runs", 100, "the number of schedules in memory")
	soakServerRuns = flag.Int("soak.server-runs", 8, "the number of schedules on the servers")
	soakSeed       = flag.Uint64("soak.seed", 1, "the seed of the first schedule")
	soakAtOnce     = flag.Int("soak.at-once", 12, "the number of schedules side by side; on the servers they mostly wait")
)

// TestSoak runs random schedules of faults, races, changes to the lake and table maintenance against a model.
// A seed fixes the schedule on either ground, but not how goroutines interleave.
func TestSoak(t *testing.T) {
	t.Run("in memory", func(t *testing.T) {
		soak(t, "in memory", *soakRuns, func(t *testing.T, seed uint64, totals *counters) {
			synctest.Test(t, func(t *testing.T) { runSchedule(t, inMemory, seed, totals) })
		})
	})
	t.Run("on the servers", func(t *testing.T) {
		laketest.Acceptance(t)
		soak(t, "on the servers", *soakServerRuns, func(t *testing.T, seed uint64, totals *counters) { runSchedule(t, onServers, seed, totals) })
	})
}

// These lie beyond the seeds that `make test` runs. Each draws a rare turn: a copy whose original is gone, a split file
// of which one part is compacted, a lost state, an incomplete listing after an expiry, two first applies at once, or a changed file that expires.
func TestRareSchedules(t *testing.T) {
	for _, seed := range []uint64{
		1230, 2487, 2653, 3294, 6043, 6488, 7294, 8704, 9660, 10704, 11098, 12354, 15544, 15641, 15983, 16227, 17349, 20603, 20834,
		101222, 105196, 106542, 108505, 110220, 112112, 113821, 203625, 205154, 205241, 211854, 213937, 215917, 219707,
	} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { runSchedule(t, inMemory, seed, &counters{n: map[string]map[string]int{}}) })
		})
	}
}

func soak(t *testing.T, where string, runs int, run func(t *testing.T, seed uint64, totals *counters)) {
	if runs == 0 {
		return
	}
	totals := &counters{n: map[string]map[string]int{"damage": {lost: 0, doubled: 0, unreviewed: 0, undone: 0, untrue: 0, stalled: 0}}}
	var pool errgroup.Group
	pool.SetLimit(*soakAtOnce)
	for seed := *soakSeed; seed < *soakSeed+uint64(runs); seed++ {
		pool.Go(func() error {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { run(t, seed, totals) })
			return nil
		})
	}
	check.NoError(t, pool.Wait())
	totals.print("soak " + where)
}

// ground is where a schedule runs: a lake and a catalog.
type ground interface {
	fmt.Stringer
	lakeURL() string
	namespace() string
	// put keeps the time where the store lets a writer set it.
	put(location string, data []byte, modified time.Time)
	remove(location string)
	// pause lets a schedule's time pass, which is shorter on the servers.
	pause(time.Duration)
	engine() *otherEngine
	// connect returns a new client. Its faults may be nil.
	connect(*sabotage, hooks) connection
	// reportsCommits is set if clients call hooks.commit.
	reportsCommits() bool
}

// hooks are what a ground calls for one client.
type hooks struct {
	crash, fault func()
	commit       func(table string, do func())
}

type connection struct {
	settings config.Settings
	// open is for each plan and each apply, which are processes of their own.
	open func() addfiles.Ground
	heal func()
}

type groundMaker func(*testing.T, *rand.Rand) ground

// counters are figures in groups, of which each is printed on a line.
type counters struct {
	mu sync.Mutex
	n  map[string]map[string]int
}

func (c *counters) add(group, what string, n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.n[group] == nil {
		c.n[group] = map[string]int{}
	}
	c.n[group][what] += n
}

func (c *counters) print(prefix string) {
	for _, group := range slices.Sorted(maps.Keys(c.n)) {
		var parts []string
		for _, what := range slices.Sorted(maps.Keys(c.n[group])) {
			parts = append(parts, fmt.Sprint(c.n[group][what], " ", what))
		}
		fmt.Printf("%s, %s: %s\n", prefix, group, strings.Join(parts, ", "))
	}
}
