package inspect

import "sync"

const (
	// The first guesses at a tail that holds the whole footer. A second request costs far more than bytes do.
	localTail, remoteTail = 8 << 10, 64 << 10
	// Up to cheapTail, a single footer is enough to raise the guess.
	cheapTail   = 256 << 10
	largestTail = 16 << 20
)

// tailGuess learns from a table's latest footers how much of its next file to ask for. It is safe for concurrent use.
type tailGuess struct {
	mu     sync.Mutex
	recent [32]int64
	seen   int
}

// learn takes the size that would have held a footer.
func (g *tailGuess) learn(needed int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if needed > 0 {
		g.recent[g.seen%len(g.recent)] = min(needed, largestTail)
		g.seen++
	}
}

// size has some room beyond the largest recent footer, unless that is a large one like no other. It is 0 before the first.
func (g *tailGuess) size() int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	var largest, second int64
	for _, needed := range g.recent {
		largest, second = max(largest, needed), max(second, min(largest, needed))
	}
	if largest > max(cheapTail, 2*second) {
		largest = second
	}
	if largest == 0 {
		return 0
	}
	return withRoom(largest)
}

func withRoom(needed int64) int64 {
	return needed + needed/4 + 512
}
