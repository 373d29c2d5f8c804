package route

import (
	"bytes"
	"slices"
)

// literals finds which of many texts a path contains, in a time that does not depend on their number. It is a trie.
type literals struct {
	// first has the node that follows each first byte, or 0.
	first [256]int32
	nodes []literalNode
}

type literalNode struct {
	// next lines up with labels.
	labels []byte
	next   []int32
	// owners are those of the text that ends here.
	owners []int32
}

// add takes a text that is not empty.
func (l *literals) add(text string, owner int32) {
	if l.nodes == nil {
		l.nodes = make([]literalNode, 1)
	}
	if l.first[text[0]] == 0 {
		l.first[text[0]] = l.newNode()
	}
	at := l.first[text[0]]
	for _, label := range []byte(text[1:]) {
		next := l.after(at, label)
		if next == 0 {
			next = l.newNode()
			n := &l.nodes[at]
			n.labels, n.next = append(n.labels, label), append(n.next, next)
		}
		at = next
	}
	l.nodes[at].owners = append(l.nodes[at].owners, owner)
}

func (l *literals) newNode() int32 {
	l.nodes = append(l.nodes, literalNode{})
	return int32(len(l.nodes) - 1)
}

func (l *literals) after(at int32, label byte) int32 {
	n := &l.nodes[at]
	if i := bytes.IndexByte(n.labels, label); i >= 0 {
		return n.next[i]
	}
	return 0
}

// anyIn reports whether the owner of a text in path passes a test. It may try an owner more than once.
func (l *literals) anyIn(path string, passes func(owner int32) bool) bool {
	for start := range len(path) {
		for at, end := l.first[path[start]], start+1; at != 0; end++ {
			if slices.ContainsFunc(l.nodes[at].owners, passes) {
				return true
			}
			if end == len(path) {
				break
			}
			at = l.after(at, path[end])
		}
	}
	return false
}
