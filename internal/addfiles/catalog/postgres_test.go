package catalog

import (
	"context"
	"database/sql"
	"errors"
	"testing"
)

// isOpen asks with a cancelled context, so that no connection is made. A closed pool says so first.
func isOpen(db *sql.DB) bool {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return errors.Is(db.PingContext(ctx), context.Canceled)
}

func TestThePostgresPoolLastsUntilItsLastUserLetsGo(t *testing.T) {
	var pool postgresPool
	borrow := func() (*sql.DB, func()) {
		db, release, err := pool.borrow("postgresql://db.invalid/ice")
		if err != nil {
			t.Fatal(err)
		}
		return db, release
	}
	first, releaseFirst := borrow()
	second, releaseSecond := borrow()
	releaseFirst()
	releaseFirst()
	if first != second || !isOpen(second) {
		t.Fatal("the second user has a pool of its own, or a closed one")
	}
	releaseSecond()
	third, releaseThird := borrow()
	defer releaseThird()
	if isOpen(second) || !isOpen(third) {
		t.Error("the unused pool is open, or the next one closed")
	}
}
