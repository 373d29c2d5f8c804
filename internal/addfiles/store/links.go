package store

import (
	"container/heap"
	"sync"
)

// nestedLinks holds the links to folders that a walk finds behind other links.
//
// Folders that link to one another have exponentially many paths, so such a link is followed once for each
// fate. The links wait here until the walk is idle, and leave in the order of their paths. What is found
// behind a link sorts after it, so each is followed under its first path, whatever the timing. That is also
// the path under which a file is registered if its own is not among its table's.
type nestedLinks struct {
	fate func(folder string) string

	mu       sync.Mutex
	waiting  linkHeap
	followed map[linkFate]bool
}

// link is one way to reach a link.
type link struct {
	// own is where the link itself lies.
	own string
	to  *visit
}

type linkFate struct{ own, fate string }

func (n *nestedLinks) push(own string, to *visit) {
	n.mu.Lock()
	defer n.mu.Unlock()
	heap.Push(&n.waiting, link{own, to})
}

// pop returns the first waiting path, or nil, and whether its link is new under that path's fate.
func (n *nestedLinks) pop() (to *visit, isFirst bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.waiting) == 0 {
		return nil, false
	}
	next := heap.Pop(&n.waiting).(link)
	key := linkFate{own: next.own}
	if n.fate != nil {
		key.fate = n.fate(next.to.path)
	}
	if n.followed == nil {
		n.followed = map[linkFate]bool{}
	}
	isFirst = !n.followed[key]
	n.followed[key] = true
	return next.to, isFirst
}

type linkHeap []link

func (h linkHeap) Len() int           { return len(h) }
func (h linkHeap) Less(i, j int) bool { return h[i].to.path < h[j].to.path }
func (h linkHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *linkHeap) Push(l any)        { *h = append(*h, l.(link)) }

func (h *linkHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
