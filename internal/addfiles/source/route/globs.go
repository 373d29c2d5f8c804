package route

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// globSet narrows many globs down to the few that may match a path: each is filed under a text that all its matches contain.
// The zero globSet is empty.
type globSet struct {
	all    []*Glob
	byText *literals
	// unfiled have only wildcards.
	unfiled []int32
}

func newGlobSet(globs []*Glob) globSet {
	set, users := globSet{all: globs, byText: &literals{}}, map[string]int{}
	readings := make([][][]string, len(globs))
	for i, g := range globs {
		readings[i] = g.readings()
		for _, text := range slices.Concat(readings[i]...) {
			users[text]++
		}
	}
	rarer := func(a, b string) int { return cmp.Or(cmp.Compare(users[a], users[b]), cmp.Compare(len(b), len(a))) }
	for i := range globs {
		if slices.ContainsFunc(readings[i], func(texts []string) bool { return len(texts) == 0 }) {
			set.unfiled = append(set.unfiled, int32(i))
			continue
		}
		for _, texts := range readings[i] {
			set.byText.add(slices.MinFunc(texts, rarer), int32(i))
		}
	}
	return set
}

// readings has, for each way in which the glob can match, the texts that such a path contains.
func (g *Glob) readings() (all [][]string) {
	if g.rest != nil {
		_, rest := splitFixed(g.text, "*?")
		folder := g.prefix
		// One store has several schemes and host names.
		if _, remote, isRemote := strings.Cut(folder, "://"); isRemote {
			_, folder, _ = strings.Cut(remote, "/")
		}
		all = append(all, fixedTexts(folder+rest))
	}
	if g.relative != nil {
		all = append(all, fixedTexts(g.text))
	}
	return all
}

// fixedTexts are those between the wildcards. A slash beside ** may match nothing, and U+FFFD matches any invalid byte.
func fixedTexts(glob string) (texts []string) {
	for text := range strings.FieldsFuncSeq(glob, func(r rune) bool { return r == '*' || r == '?' || r == utf8.RuneError }) {
		if text = strings.Trim(text, "/"); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// anyCandidate reports whether one of the globs that may match passes a test, which gets its position.
func (s globSet) anyCandidate(path, below string, passes func(glob int32) bool) bool {
	if len(s.all) == 0 {
		return false
	}
	return slices.ContainsFunc(s.unfiled, passes) || s.byText.anyIn(path, passes) || !strings.HasSuffix(path, below) && s.byText.anyIn(below, passes)
}

func (s globSet) matches(path, below string) bool {
	return s.anyCandidate(path, below, func(i int32) bool { return s.all[i].matches(path, below) })
}
