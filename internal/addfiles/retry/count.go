package retry

import (
	"context"
	"sync/atomic"
)

type countKey struct{}

// Counting returns a context in which all retries are counted.
func Counting(ctx context.Context) context.Context {
	return context.WithValue(ctx, countKey{}, new(atomic.Int64))
}

// Note counts one retry. Each sleep of a Backoff does so.
func Note(ctx context.Context) {
	if count, isCounting := ctx.Value(countKey{}).(*atomic.Int64); isCounting {
		count.Add(1)
	}
}

// Count is the number of retries so far.
func Count(ctx context.Context) int64 {
	if count, isCounting := ctx.Value(countKey{}).(*atomic.Int64); isCounting {
		return count.Load()
	}
	return 0
}
