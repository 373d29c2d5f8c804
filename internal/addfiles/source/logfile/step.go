package logfile

import (
	"cmp"
	"slices"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// Step is the file that makes one version of a table.
type Step struct {
	Version int64
	store.Object
	// Time is in Unix nanoseconds.
	Time int64
}

// Order sorts steps by version, and gives each its file's time. As in Delta Lake, one that is not
// later than the step before is put a millisecond after it, so that a time names one version.
func Order(steps []Step) {
	slices.SortFunc(steps, func(a, b Step) int {
		return cmp.Or(cmp.Compare(a.Version, b.Version), cmp.Compare(a.Path, b.Path))
	})
	const tick = int64(time.Millisecond)
	for i := range steps {
		steps[i].Time = steps[i].ModTime / tick * tick
		if i > 0 {
			steps[i].Time = max(steps[i].Time, steps[i-1].Time+tick)
		}
	}
}

// Find returns the position of a version among ordered steps, or of the first later one.
func Find(steps []Step, version int64) (at int, found bool) {
	return slices.BinarySearchFunc(steps, version, func(s Step, version int64) int { return cmp.Compare(s.Version, version) })
}

// Span returns the files of the versions from first to last. If one has none, missing is the earliest such, and else -1.
func Span(steps []Step, first, last int64) (files []store.Object, missing int64) {
	at, _ := Find(steps, first)
	for version := first; version <= last; version++ {
		if at == len(steps) || steps[at].Version != version {
			return nil, version
		}
		files = append(files, steps[at].Object)
		at++
	}
	return files, -1
}
