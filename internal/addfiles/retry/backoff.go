package retry

import (
	"context"
	"math"
	"math/rand/v2"
	"time"
)

// Policy paces the attempts at one operation. A limit of zero is no limit.
type Policy struct {
	// First is the wait after the first failure. Each later one is twice the last, up to Longest.
	First, Longest time.Duration
	// Attempts includes the first.
	Attempts int
	// Total runs from the first failure, since the first attempt alone may take longer than all of it.
	Total time.Duration
}

// Backoff is the state of one operation's attempts. It is for one goroutine.
type Backoff struct {
	policy   Policy
	wait     time.Duration
	failures int
	deadline time.Time
}

// New starts the attempts at one operation.
func New(policy Policy) *Backoff { return &Backoff{policy: policy, wait: policy.First} }

// Retry uses up one retry, and reports whether there was one left.
func (b *Backoff) Retry() bool {
	b.failures++
	if b.policy.Attempts > 0 && b.failures >= b.policy.Attempts {
		return false
	}
	return b.timeLeft() > 0
}

// Sleep waits for between half and all of the current wait, so that clients
// that failed together do not return together. It ends early with ctx's error.
func (b *Backoff) Sleep(ctx context.Context) error { return b.SleepAtLeast(ctx, 0) }

// SleepAtLeast is Sleep for a server that has said how long to stay away. Only Total cuts that short.
func (b *Backoff) SleepAtLeast(ctx context.Context, minimum time.Duration) error {
	Note(ctx)
	wait := b.wait
	if b.policy.Longest > 0 {
		wait = min(wait, b.policy.Longest)
	}
	b.wait = twice(wait)
	pause := max(jitter(wait), minimum)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(min(pause, b.timeLeft())):
		return nil
	}
}

// SlowDown doubles this wait and all later ones, for a server that is overloaded.
func (b *Backoff) SlowDown() { b.wait = twice(b.wait) }

// timeLeft starts the clock when it is first called, which is after the first failure.
func (b *Backoff) timeLeft() time.Duration {
	if b.policy.Total == 0 {
		return math.MaxInt64
	}
	if b.deadline.IsZero() {
		b.deadline = time.Now().Add(b.policy.Total)
	}
	return time.Until(b.deadline)
}

func twice(wait time.Duration) time.Duration { return 2 * min(wait, math.MaxInt64/2) }

func jitter(wait time.Duration) time.Duration { return wait/2 + rand.N(max(wait/2, 1)) }
