package spill

const (
	// aheadAtOnce is the number of records that are decoded while the ones before them are used.
	aheadAtOnce = 1 << 10
	// longRun is the least length for which that is worth its memory.
	longRun = 32 * aheadAtOnce
)

// sequence gives records as a Cursor does.
type sequence[T any] interface {
	Next() *T
	Err() error
}

// whole is for reading all of the run. Decoding takes about as long as a stage's own work, so in a long run another core does it.
func (r Run[T]) whole() sequence[T] {
	if r.length < longRun {
		return r.Cursor()
	}
	a := &ahead[T]{cursor: r.Cursor(), decoded: make(chan decoded[T], 1), current: decoded[T]{records: make([]T, 0, aheadAtOnce)}}
	go a.decode(make([]T, 0, aheadAtOnce))
	return a
}

// ahead needs no closing: each of its goroutines decodes one batch and ends, whether or not that is taken.
type ahead[T any] struct {
	// cursor belongs to the goroutine.
	cursor  *Cursor[T]
	decoded chan decoded[T]
	current decoded[T]
	used    int
}

type decoded[T any] struct {
	records []T
	last    bool
	err     error
	// panicked is passed on to the reader, whose caller knows which table to refuse.
	panicked any
}

func (a *ahead[T]) decode(room []T) {
	batch := decoded[T]{records: room}
	defer func() {
		batch.panicked = recover()
		a.decoded <- batch
	}()
	for len(batch.records) < aheadAtOnce {
		record := a.cursor.Next()
		if record == nil {
			batch.last, batch.err = true, a.cursor.Err()
			return
		}
		batch.records = append(batch.records, *record)
	}
}

func (a *ahead[T]) Next() *T {
	for a.used == len(a.current.records) {
		if a.current.last {
			return nil
		}
		room := a.current.records[:0]
		a.current, a.used = <-a.decoded, 0
		if a.current.panicked != nil {
			panic(a.current.panicked)
		}
		if !a.current.last {
			go a.decode(room)
		}
	}
	a.used++
	return &a.current.records[a.used-1]
}

func (a *ahead[T]) Err() error { return a.current.err }
