package audit

import (
	"cmp"
	"context"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

// turns bound the tasks of one kind over all tables.
type turns chan struct{}

// tasks run side by side. Their methods are for one goroutine.
type tasks struct {
	turns   turns
	all     sync.WaitGroup
	started int

	mu sync.Mutex
	// failure is that of the earliest task that failed, so that two plans give one reason.
	failure  error
	failedAt int
}

// start waits for a turn. Once a task has failed, it starts no other.
func (g *tasks) start(ctx context.Context, task func() error) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case g.turns <- struct{}{}:
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.failure != nil {
		<-g.turns
		return g.failure
	}
	g.started++
	at := g.started
	g.all.Go(func() {
		defer func() { <-g.turns }()
		err := finding.Guarded(task)()
		g.mu.Lock()
		defer g.mu.Unlock()
		if err != nil && (g.failure == nil || at < g.failedAt) {
			g.failure, g.failedAt = err, at
		}
	})
	return nil
}

// wait takes the error, if any, that ended the starting of tasks.
func (g *tasks) wait(stopped error) error {
	g.all.Wait()
	return cmp.Or(g.failure, stopped)
}
