package store

import (
	"container/heap"
	"sync"
	"sync/atomic"
)

// nestedLinks holds the links to folders that a walk finds behind other links.
//
// Folders that link to one another have exponentially many paths, so such a link is followed once for each
// fate. The links wait here until the walk is idle, and leave in the order of their paths. What is found
// behind a link sorts after it, so each is followed under its first path, whatever the timing. That is also
// the path under which a file is registered if its own is not among its table's.
type nestedLinks struct {
	fate func(folder string) string
	// tangled is set once the first path to a link may not reach all that another would.
	tangled atomic.Bool

	mu       sync.Mutex
	waiting  linkHeap
	followed map[linkFate]int
}

// tangledPaths is the number of paths under which a link is followed for each fate in a tangled tree.
// Only trying every path would be exact there.
const tangledPaths = 8

func newNestedLinks(fate func(folder string) string) *nestedLinks {
	if fate == nil {
		fate = func(string) string { return "" }
	}
	return &nestedLinks{fate: fate, followed: map[linkFate]int{}}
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

// noteRefusal is told that a folder was not entered since it is, or holds, one that its path has passed.
// Another path need not pass that one. This matters unless the folder is being listed with the same fate.
func (n *nestedLinks) noteRefusal(refused, passed *visit) {
	onEveryPath := passed.above == nil || passed.links == refused.above.links
	if onEveryPath || n.tangled.Load() {
		return
	}
	if refused.target != passed.target || n.fate(refused.path) != n.fate(passed.path) {
		n.tangled.Store(true)
	}
}

// pop returns the first waiting path, or nil, and whether its link is to be followed under it.
func (n *nestedLinks) pop() (to *visit, follow bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.waiting) == 0 {
		return nil, false
	}
	next := heap.Pop(&n.waiting).(link)
	key := linkFate{next.own, n.fate(next.to.path)}
	paths := n.followed[key]
	if paths >= tangledPaths || paths > 0 && !n.tangled.Load() {
		return next.to, false
	}
	n.followed[key]++
	return next.to, true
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
