package store

import (
	"container/heap"
	"errors"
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
	followed map[linkFate]int
	// cut is set once a path has been left out. barred has the first path of each link that another path might have followed.
	cut    bool
	barred map[linkFate]string
	// held are the folders of such links. They are not done before the walk is, since a link may yet become an entry.
	held []*visit
}

// tangledPaths is the number of paths under which a link is followed for each fate in a tangled tree, which is one with a barred link.
// Only trying every path would be exact there, so a link that is left in doubt becomes an error.
const tangledPaths = 8

func newNestedLinks(fate func(folder string) string) *nestedLinks {
	if fate == nil {
		fate = func(string) string { return "" }
	}
	return &nestedLinks{fate: fate, followed: map[linkFate]int{}, barred: map[linkFate]string{}}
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
func (n *nestedLinks) noteRefusal(own string, refused, passed *visit) {
	onEveryPath := passed.above == nil || passed.links == refused.above.links
	if onEveryPath {
		return
	}
	key := linkFate{own, n.fate(refused.path)}
	if refused.target == passed.target && key.fate == n.fate(passed.path) {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if first, known := n.barred[key]; !known || refused.path < first {
		n.barred[key] = refused.path
	}
	refused.above.unfinished.Add(1)
	n.held = append(n.held, refused.above)
}

var errTangled = errors.New("it is a link among too many that lead to one another, so it is not known whether it leads to files of the lake; " +
	"remove the links that lead back up, or exclude this one")

// inDoubt returns the links that were barred on every path that was tried, if some path was not tried.
// Without such a link, every file that any path reaches has been listed.
func (n *nestedLinks) inDoubt() (links []Object) {
	for key, path := range n.barred {
		if n.cut && n.followed[key] == 0 {
			links = append(links, Object{Path: path, Err: errTangled})
		}
	}
	return links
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
	if paths >= tangledPaths || paths > 0 && len(n.barred) == 0 {
		n.cut = true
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
