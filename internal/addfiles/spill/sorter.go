package spill

import (
	"slices"
	"strings"
)

// sortedAtOnce is the most records that a sorter holds in memory.
const sortedAtOnce = 64 << 10

// Sorter makes a run of records that come in any order. It is for one goroutine.
type Sorter[T any] struct {
	space    *Space
	distinct bool
	buffer   []T
	sorted   []Run[T]
}

// NewSorter starts a run in which records with equal keys keep the order in which they came.
func NewSorter[T any, _ pointerTo[T]](space *Space) *Sorter[T] { return &Sorter[T]{space: space} }

// NewDistinctSorter starts a run that has only the first record of each key.
func NewDistinctSorter[T any, _ pointerTo[T]](space *Space) *Sorter[T] {
	return &Sorter[T]{space: space, distinct: true}
}

// Add takes a record.
func (s *Sorter[T]) Add(v T) error {
	if len(s.buffer) == cap(s.buffer) {
		s.buffer = slices.Grow(s.buffer, len(s.buffer)) // append would grow it by only a quarter.
	}
	s.buffer = append(s.buffer, v)
	if len(s.buffer) < sortedAtOnce {
		return nil
	}
	return s.Flush()
}

// Flush moves the records that wait in memory to the space. The user of many sorters calls it to bound their sum.
func (s *Sorter[T]) Flush() error {
	records := s.buffer
	s.buffer = nil
	if len(records) == 0 {
		return nil
	}
	if len(records) == sortedAtOnce {
		s.buffer = records[:0] // As many may follow.
	}
	keys := make([]string, len(records))
	for i := range records {
		keys[i] = recordOf(&records[i]).Key()
	}
	w := &Writer[T]{space: s.space}
	for _, i := range order(keys, s.distinct) {
		if err := w.Add(records[i]); err != nil {
			return err
		}
	}
	run, err := w.Finish()
	s.sorted = append(s.sorted, run)
	return err
}

// order returns the positions of the keys from the least to the greatest. Equal keys keep their order, or leave only their first.
func order(keys []string, distinct bool) []int32 {
	positions := make([]int32, len(keys))
	for i := range positions {
		positions[i] = int32(i)
	}
	slices.SortFunc(positions, func(a, b int32) int {
		if by := strings.Compare(keys[a], keys[b]); by != 0 {
			return by
		}
		return int(a) - int(b)
	})
	if distinct {
		return slices.CompactFunc(positions, func(a, b int32) bool { return keys[a] == keys[b] })
	}
	return positions
}

// Finish returns the run of all records so far. More may be added after it.
func (s *Sorter[T]) Finish() (Run[T], error) {
	if err := s.Flush(); err != nil {
		return Run[T]{}, err
	}
	run, err := merge(s.space, s.sorted, s.distinct)
	if err == nil {
		s.sorted = []Run[T]{run}
	}
	return run, err
}

// Sort makes a run of the records that fill adds, in any order. For as long as they come in order, it only writes them.
func Sort[T any, P pointerTo[T]](space *Space, fill func(add func(T) error) error) (Run[T], error) {
	s, inOrder := NewSorter[T, P](space), NewWriter[T, P](space)
	err := fill(func(v T) error {
		if inOrder == nil {
			return s.Add(v)
		}
		inOrder.current = v
		if P(&inOrder.current).Key() >= inOrder.lastKey {
			return inOrder.Add(v)
		}
		err := s.begin(inOrder)
		inOrder = nil
		if err != nil {
			return err
		}
		return s.Add(v)
	})
	switch {
	case err != nil:
		return Run[T]{}, err
	case inOrder != nil:
		return inOrder.Finish()
	}
	return s.Finish()
}

// begin takes over what a writer has. A few records are sorted with the rest, which saves a merge.
func (s *Sorter[T]) begin(w *Writer[T]) error {
	run, err := w.Finish()
	if err != nil || len(run.blocks) > 1 {
		s.sorted = append(s.sorted, run)
		return err
	}
	return run.Each(func(record *T) error { return s.Add(*record) })
}
