package store

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var (
	errBroken    = transient{error: errors.New("broken")}
	errThrottled = transient{error: errors.New("slow down"), throttled: true}
	// errHangs stands for a request that ends only with its context.
	errHangs = errors.New("hangs")
)

// The times are those of the bubble's clock.
func TestARequestIsRepeatedWhileItsFailureMayPass(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		// The last answer is given again and again.
		answers   []error
		attempts  int
		says      string
		from, top time.Duration
	}{
		"a denial is final":              {answers: []error{ErrDenied}, attempts: 1, says: "access denied"},
		"a passing failure is repeated":  {answers: []error{errBroken, nil}, attempts: 2, from: 50 * ms, top: 100 * ms},
		"five failures end it":           {answers: []error{errBroken}, attempts: 5, says: "5 attempts failed: broken", from: 750 * ms, top: 1500 * ms},
		"throttling makes waits longer":  {answers: []error{errThrottled}, attempts: 5, says: "slow down", from: 8500 * ms, top: 17000 * ms},
		"a request that hangs times out": {answers: []error{errHangs}, attempts: 5, says: "timed out after 1s", from: 5750 * ms, top: 6500 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start, made := time.Now(), 0
				err := newRetrier(1, time.Second).do(t.Context(), 0, func(ctx context.Context) error {
					answer := c.answers[min(made, len(c.answers)-1)]
					made++
					if errors.Is(answer, errHangs) {
						<-ctx.Done()
					}
					return answer
				})
				if (err != nil) != (c.says != "") || err != nil && !strings.Contains(err.Error(), c.says) {
					t.Errorf("error = %v, want %q", err, c.says)
				}
				if took := time.Since(start); made != c.attempts || took < c.from || took > c.top {
					t.Errorf("made %d attempts in %s, want %d in %s to %s", made, took, c.attempts, c.from, c.top)
				}
			})
		})
	}
}

func TestThrottlingHalvesTheRequestsInFlightUntilTheySucceedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const connections = 8
		r := newRetrier(connections, time.Minute)
		inFlight := func() int32 {
			var (
				started atomic.Int32
				clients sync.WaitGroup
			)
			answer := make(chan struct{})
			for range 2 * connections {
				clients.Go(func() {
					_ = r.do(t.Context(), 0, func(context.Context) error {
						started.Add(1)
						<-answer
						return nil
					})
				})
			}
			synctest.Wait()
			defer clients.Wait()
			defer close(answer)
			return started.Load()
		}
		// A slot is held back only as its request ends. Failures at one moment halve once.
		for range connections {
			_ = r.once(t.Context(), time.Minute, func(context.Context) error { return errThrottled })
		}
		if throttled, recovered := inFlight(), inFlight(); throttled != connections/2 || recovered != connections {
			t.Errorf("%d requests were in flight, and then %d", throttled, recovered)
		}
	})
}

func TestABadRequestTimeoutIsRefused(t *testing.T) {
	for _, text := range []string{"0", "-1", "soon"} {
		_, err := New(map[string]string{timeoutKey: text}, 1).For(t.Context(), "s3://b/")
		if err == nil || !strings.Contains(err.Error(), "give a positive number of seconds") {
			t.Errorf("%q has the error %v", text, err)
		}
	}
}
