// Package pacing sets how often the garbage collector runs, as a side effect of its import. It imports little, so that it
// takes effect before the libraries start: those would otherwise spend a quarter of the provider's start on collections.
package pacing

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

func init() { paceCollector() }

// paceCollector lets the heap grow between collections by 128 MiB or by half, whichever is more.
// Go's default of doubling collects all the time while a run of many small tables has a small heap,
// and wastes hundreds of megabytes on a million files. A GOGC that the user has set wins.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))
	// Nothing refers to this object, so the next collection calls again.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

func growthPercent(live uint64) int {
	// The runtime scales its smallest heap, of 4 MiB, by the same percentage.
	const room, smallest, half = 128 << 20, 8 << 20, 50
	return max(int(100*room/max(live, smallest)), half)
}
