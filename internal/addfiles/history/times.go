package history

import (
	"cmp"
	"slices"
	"time"
)

// FileTimes encloses the modification times of some files, in Unix nanoseconds. The zero value encloses none.
//
// It is one upper bound, except that times which lay in the future when they were seen are kept apart.
// Otherwise one file with a wrong date would make every later file look old.
type FileTimes struct {
	// UpTo encloses all times until then, if Any is set.
	UpTo int64
	Any  bool
	// Ahead are later than UpTo, and in order.
	Ahead []Span
}

// Span is the times from one to another, both included.
type Span struct{ From, To int64 }

const (
	// clockSkew is how far a store's clock may run ahead of ours without a file counting as dated in the future.
	clockSkew = time.Minute
	// mostSpans bounds the table property. Past it, the spans that lie closest are joined.
	mostSpans = 16
)

func upTo(t int64) FileTimes { return FileTimes{UpTo: t, Any: true} }

// Contains reports whether a time is enclosed.
func (times FileTimes) Contains(t int64) bool {
	_, found := times.Bound(t)
	return found
}

// Bound returns the end of the stretch that encloses a time, if one does.
func (times FileTimes) Bound(t int64) (end int64, found bool) {
	if times.Any && t <= times.UpTo {
		return times.UpTo, true
	}
	for _, s := range times.Ahead {
		if s.From <= t && t <= s.To {
			return s.To, true
		}
	}
	return 0, false
}

// Newest is the latest time that is enclosed.
func (times FileTimes) Newest() int64 {
	if len(times.Ahead) > 0 {
		return times.Ahead[len(times.Ahead)-1].To
	}
	return times.UpTo
}

// With also encloses the time of a file that is seen now.
func (times FileTimes) With(t int64, now time.Time) FileTimes {
	switch {
	case times.Contains(t):
		return times
	case !isAhead(t, now):
		return times.union(upTo(t))
	}
	// A store's listing and its answer about one file may differ in their fractions of a second.
	second := t - t%int64(time.Second)
	return times.union(FileTimes{Ahead: []Span{{From: second, To: max(t, second+int64(time.Second)-1)}}})
}

func isAhead(t int64, now time.Time) bool { return time.Unix(0, t).After(now.Add(clockSkew)) }

func (times FileTimes) union(other FileTimes) FileTimes {
	out := FileTimes{UpTo: times.UpTo, Any: times.Any || other.Any}
	if !times.Any || other.Any && other.UpTo > times.UpTo {
		out.UpTo = other.UpTo
	}
	spans := slices.Concat(times.Ahead, other.Ahead)
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.From, b.From) })
	for _, s := range spans {
		switch last := len(out.Ahead) - 1; {
		case out.Any && s.From <= out.UpTo:
			out.UpTo = max(out.UpTo, s.To)
		case last >= 0 && s.From <= out.Ahead[last].To:
			out.Ahead[last].To = max(out.Ahead[last].To, s.To)
		default:
			out.Ahead = append(out.Ahead, s)
		}
	}
	for len(out.Ahead) > mostSpans {
		out.Ahead = joinClosest(out.Ahead)
	}
	return out
}

func joinClosest(spans []Span) []Span {
	gap := func(i int) int64 { return spans[i+1].From - spans[i].To }
	closest := 0
	for i := range len(spans) - 1 {
		if gap(i) < gap(closest) {
			closest = i
		}
	}
	spans[closest].To = spans[closest+1].To
	return slices.Delete(spans, closest+1, closest+2)
}
