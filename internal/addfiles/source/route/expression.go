package route

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"
)

// expression is a regular expression that can also be run on the beginning of a text, which package regexp cannot.
type expression struct {
	*regexp.Regexp
	// program is made when it is first needed, which is only where folders link to one another.
	program func() *syntax.Prog
}

func compileExpression(text string) (*expression, error) {
	compiled, err := regexp.Compile(text)
	if err != nil {
		return nil, err
	}
	return &expression{Regexp: compiled, program: sync.OnceValue(func() *syntax.Prog {
		// Package regexp has just taken the same two steps.
		parsed, _ := syntax.Parse(text, syntax.Perl)
		program, _ := syntax.Compile(parsed.Simplify())
		return program
	})}, nil
}

// candidate is one way in which a match may still succeed.
type candidate struct {
	// at is the instruction that waits for more text.
	at uint32
	// bounds are the offsets at which groups have opened and closed. A pattern's groups neither nest nor repeat.
	bounds []int
}

// after returns the candidates that are left after text, the preferred one first.
// The expression must be anchored at both ends, and text must not be all of what is matched.
func (e *expression) after(text string) []candidate {
	seen := make([]bool, len(e.program().Inst))
	alive := e.advance(nil, seen, candidate{at: uint32(e.program().Start)}, 0)
	for offset := 0; offset < len(text); {
		r, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
		clear(seen)
		var next []candidate
		for _, c := range alive {
			if step := &e.program().Inst[c.at]; step.MatchRune(r) {
				next = e.advance(next, seen, candidate{at: step.Out, bounds: c.bounds}, offset)
			}
		}
		alive = next
	}
	return alive
}

// advance follows the instructions that take no text, and adds those that do to alive.
func (e *expression) advance(alive []candidate, seen []bool, c candidate, offset int) []candidate {
	if seen[c.at] {
		return alive
	}
	seen[c.at] = true
	step := &e.program().Inst[c.at]
	next := candidate{at: step.Out, bounds: c.bounds}
	switch step.Op {
	case syntax.InstMatch, syntax.InstFail:
		// More text follows, so a match that ends here is none.
		return alive
	case syntax.InstAlt, syntax.InstAltMatch:
		alive = e.advance(alive, seen, next, offset)
		next.at = step.Arg
	case syntax.InstCapture:
		next.bounds = append(slices.Clip(c.bounds), offset)
	case syntax.InstNop, syntax.InstEmptyWidth:
	default:
		return append(alive, c)
	}
	return e.advance(alive, seen, next, offset)
}
