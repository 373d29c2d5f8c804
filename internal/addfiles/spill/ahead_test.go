package spill

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"testing/synctest"
)

func longRecords() []record {
	records := make([]record, longRun+aheadAtOnce+1)
	for i := range records {
		// Numbers of every length, and those on either side of wide.
		records[i] = record{Name: fmt.Sprintf("%08d", i), Number: math.MinInt64>>(i%64) ^ -int64(i/64%2), Kind: uint8(i)}
	}
	return records
}

func TestALongRunIsWholeWhereverItsLastBatchEnds(t *testing.T) {
	records := longRecords()
	run := must(runOf(NewPool(0).NewSpace(), records))
	for from := range 3 {
		wantRecords(t, run.Slice(from, len(records)), records[from:])
	}
}

func TestLeavingALongRunLeavesNoGoroutineWaiting(t *testing.T) {
	run, enough := must(runOf(NewPool(DefaultMemory).NewSpace(), longRecords())), errors.New("enough")
	synctest.Test(t, func(t *testing.T) {
		run.Lookup()
		if err := run.Each(func(*record) error { return enough }); !errors.Is(err, enough) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAFailureAheadReachesTheReader(t *testing.T) {
	run := must(runOf(NewPool(DefaultMemory).NewSpace(), longRecords()))
	last, ignore := &run.blocks[len(run.blocks)-1], func(*record) error { return nil }
	last.data = last.data[:len(last.data)-1]
	if err := run.Each(ignore); !errors.As(err, new(*Error)) {
		t.Errorf("a block that is cut short gives %v", err)
	}
	defer func() {
		if recover() == nil {
			t.Error("a run without its last block was read")
		}
	}()
	run.blocks = run.blocks[:len(run.blocks)-1]
	_ = run.Each(ignore)
}
