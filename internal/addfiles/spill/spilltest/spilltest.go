package spilltest

import (
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Space returns one whose runs stay in memory.
func Space() *spill.Space { return spill.NewPool(spill.DefaultMemory).NewSpace() }

// Of returns a run of records, which may be in any order.
func Of[T any, P interface {
	*T
	spill.Record
}](t testing.TB, records ...T) spill.Run[T] {
	t.Helper()
	sorter := spill.NewSorter[T, P](Space())
	for _, record := range records {
		if err := sorter.Add(record); err != nil {
			t.Fatal(err)
		}
	}
	run, err := sorter.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// All returns the records of a run.
func All[T any](t testing.TB, run spill.Run[T]) []T {
	t.Helper()
	return Map(t, run, func(record T) T { return record })
}

// Map returns what a function makes of each record of a run.
func Map[T, Out any](t testing.TB, run spill.Run[T], convert func(T) Out) (all []Out) {
	t.Helper()
	err := run.Each(func(record *T) error {
		all = append(all, convert(*record))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}
