package spill

import (
	"container/heap"
	"slices"
	"strings"
)

// Merge makes one run of several. Records with equal keys keep the order of their runs.
func Merge[T any](space *Space, runs ...Run[T]) (Run[T], error) { return merge(space, runs, false) }

func merge[T any](space *Space, runs []Run[T], distinct bool) (Run[T], error) {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r Run[T]) bool { return r.Len() == 0 })
	if len(runs) == 1 {
		return runs[0], nil
	}
	if joined, ok := concatenate(runs); ok {
		return joined, nil
	}
	w := &Writer[T]{space: space}
	if err := eachMerged(runs, distinct, func(record *T) error { return w.Add(*record) }); err != nil {
		return Run[T]{}, err
	}
	return w.Finish()
}

// concatenate joins runs without reading them, if they are whole blocks and their keys do not overlap.
func concatenate[T any](runs []Run[T]) (joined Run[T], ok bool) {
	byFirstKey := func(a, b Run[T]) int { return strings.Compare(a.blocks[0].first, b.blocks[0].first) }
	for _, r := range slices.SortedFunc(slices.Values(runs), byFirstKey) {
		stored := 0
		for _, b := range r.blocks {
			stored += b.records
		}
		overlaps := joined.length > 0 && joined.blocks[len(joined.blocks)-1].last >= r.blocks[0].first
		if overlaps || stored != r.length || r.stored != nil {
			return Run[T]{}, false
		}
		joined.blocks = append(joined.blocks, r.blocks...)
		joined.length += r.length
	}
	return joined, true
}

// EachDistinct visits the first record of each key in several runs, in order.
func EachDistinct[T any](runs []Run[T], visit func(*T) error) error {
	return eachMerged(runs, true, visit)
}

func eachMerged[T any](runs []Run[T], distinct bool, visit func(*T) error) error {
	var waiting heads[T]
	for i, r := range runs {
		h := &head[T]{cursor: r.whole(), rank: i}
		if h.advance() {
			heap.Push(&waiting, h)
		} else if err := h.cursor.Err(); err != nil {
			return err
		}
	}
	for lastKey, first := "", true; len(waiting) > 0; first = false {
		h := waiting[0]
		if first || !distinct || h.key != lastKey {
			if err := visit(h.record); err != nil {
				return err
			}
		}
		lastKey = h.key
		if h.advance() {
			heap.Fix(&waiting, 0)
		} else if err := h.cursor.Err(); err != nil {
			return err
		} else {
			heap.Pop(&waiting)
		}
	}
	return nil
}

// head is the next record of one run.
type head[T any] struct {
	cursor sequence[T]
	record *T
	key    string
	rank   int
}

func (h *head[T]) advance() bool {
	h.record = h.cursor.Next()
	if h.record != nil {
		h.key = recordOf(h.record).Key()
	}
	return h.record != nil
}

// heads is a heap.Interface.
type heads[T any] []*head[T]

func (h heads[T]) Len() int      { return len(h) }
func (h heads[T]) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *heads[T]) Push(v any)   { *h = append(*h, v.(*head[T])) }

func (h heads[T]) Less(i, j int) bool {
	order := strings.Compare(h[i].key, h[j].key)
	return order < 0 || order == 0 && h[i].rank < h[j].rank
}

func (h *heads[T]) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
