package retry

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

const second = time.Second

// slept runs on the bubble's clock, which moves only while every goroutine waits.
func slept(t *testing.T, sleep func(context.Context) error) time.Duration {
	t.Helper()
	start := time.Now()
	if err := sleep(t.Context()); err != nil {
		t.Fatal(err)
	}
	return time.Since(start)
}

func TestEachSleepIsBetweenHalfAndAllOfItsWait(t *testing.T) {
	for name, c := range map[string]struct {
		policy   Policy
		slowDown bool
		waits    []int
	}{
		"waits double":                        {policy: Policy{First: second}, waits: []int{1, 2, 4, 8}},
		"waits stop growing at the longest":   {policy: Policy{First: second, Longest: 3 * second}, waits: []int{1, 2, 3, 3}},
		"the longest bounds the first too":    {policy: Policy{First: 9 * second, Longest: 2 * second}, waits: []int{2, 2}},
		"slowing down doubles them once more": {policy: Policy{First: second}, slowDown: true, waits: []int{2, 8, 32}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := New(c.policy)
				for i, seconds := range c.waits {
					if c.slowDown {
						b.SlowDown()
					}
					wait := time.Duration(seconds) * second
					if got := slept(t, b.Sleep); got < wait/2 || got >= wait {
						t.Errorf("sleep %d took %s, want from %s up to %s", i, got, wait/2, wait)
					}
				}
			})
		})
	}
}

func TestSleepsDifferBetweenOperations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pauses := map[time.Duration]bool{}
		for range 20 {
			pauses[slept(t, New(Policy{First: second}).Sleep)] = true
		}
		if len(pauses) < 10 {
			t.Errorf("20 operations slept for only %d different times", len(pauses))
		}
	})
}

func TestRetriesRunOut(t *testing.T) {
	const unlimited = 1000
	for name, c := range map[string]struct {
		policy  Policy
		retries int
	}{
		"one attempt leaves no retry": {Policy{Attempts: 1}, 0},
		"five attempts leave four":    {Policy{Attempts: 5}, 4},
		"no limit is no limit":        {Policy{}, unlimited},
	} {
		t.Run(name, func(t *testing.T) {
			b, retries := New(c.policy), 0
			for retries < unlimited && b.Retry() {
				retries++
			}
			if retries != c.retries {
				t.Errorf("got %d retries, want %d", retries, c.retries)
			}
		})
	}
}

func TestTheTotalRunsFromTheFirstFailureAndCutsTheLastSleepShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(Policy{First: second, Total: time.Minute})
		time.Sleep(time.Hour)
		var total time.Duration
		for b.Retry() {
			total += slept(t, b.Sleep)
		}
		if total != time.Minute {
			t.Errorf("slept for %s in all, want a minute", total)
		}
	})
}

func TestAServersOwnPauseWinsOverAShorterWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(Policy{First: second, Longest: second})
		got := slept(t, func(ctx context.Context) error { return b.SleepAtLeast(ctx, time.Minute) })
		if got != time.Minute {
			t.Errorf("slept for %s, want a minute", got)
		}
	})
}

func TestASleepEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), second)
		defer cancel()
		start := time.Now()
		err := New(Policy{First: time.Hour}).Sleep(ctx)
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != second {
			t.Errorf("the sleep ended after %s with %v", time.Since(start), err)
		}
	})
}
