package check

import (
	"errors"
	"testing"
)

// witness notes a failure in place of failing.
type witness struct {
	testing.TB
	failed bool
}

func (w *witness) Errorf(string, ...any) { w.failed = true }
func (w *witness) Fatal(...any)          { w.failed = true }

func TestEachCheckCanFail(t *testing.T) {
	type places = map[string]string
	for _, c := range []struct {
		name  string
		check func(testing.TB)
		fails bool
	}{
		{"no error passes", func(t testing.TB) { NoError(t, nil) }, false},
		{"an error fails", func(t testing.TB) { NoError(t, errors.New("broken")) }, true},
		{"an empty list equals nil", func(t testing.TB) { Equal(t, "", []int{}, nil) }, false},
		{"lists that only print alike differ", func(t testing.TB) { Equal(t, "", []string{"a b"}, []string{"a", "b"}) }, true},
		{"a text contains its parts", func(t testing.TB) { Contains(t, "a  b", "a  b", "b") }, false},
		{"other spacing is not contained", func(t testing.TB) { Contains(t, "a  b", "a b") }, true},
		{"an empty part is a mistake", func(t testing.TB) { Contains(t, "a", "") }, true},
		{"a wrapped phrase is mentioned", func(t testing.TB) { Mentions(t, "", "a\n  b", "a b") }, false},
		{"words run together are not", func(t testing.TB) { Mentions(t, "", "ab", "a b") }, true},
		{"a blank phrase is a mistake", func(t testing.TB) { Mentions(t, "", "a b", " ") }, true},
		{"a log without the secret passes", func(t testing.TB) { NoSecret(t, places{"log": "(redacted)"}, "key") }, false},
		{"a log with the secret fails", func(t testing.TB) { NoSecret(t, places{"log": "the key"}, "other", "key") }, true},
		{"an empty log proves nothing", func(t testing.TB) { NoSecret(t, places{"log": ""}, "key") }, true},
		{"nor does a search of no place", func(t testing.TB) { NoSecret(t, nil, "key") }, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := &witness{TB: t}
			c.check(w)
			if w.failed != c.fails {
				t.Errorf("failed = %t, want %t", w.failed, c.fails)
			}
		})
	}
}
