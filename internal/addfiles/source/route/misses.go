package route

import (
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

// Misses watches a listing for the entries of exclude that do not match what they seem to mean. It is for one goroutine at a time.
type Misses struct {
	// IsPartial is for the caller to set if paths are left to other shards, where an entry may match.
	IsPartial bool

	prefix string
	// globs line up with exclude, and places with forms.
	globs          []*watched
	places         []formPlace
	exclude, forms globSet
}

type formPlace struct {
	of *watched
	at int
}

type watched struct {
	*Glob
	hasMatched bool
	// forms are what may have been meant, the likeliest first. The first shallow of them are wanted beside the glob, not in its place.
	forms   []form
	shallow int
}

type form struct {
	*Glob
	// first is the least of the paths that it matches, and that are not skipped.
	first string
}

// WatchExclusions starts on a listing.
func (r *Router) WatchExclusions() *Misses {
	m := &Misses{prefix: r.Prefix(), exclude: r.exclude}
	var forms []*Glob
	for _, g := range r.exclude.all {
		w := &watched{Glob: g}
		w.try(withoutDepth(g.text))
		w.shallow = len(w.forms)
		w.try(otherForms(g.text))
		m.globs = append(m.globs, w)
		for at, f := range w.forms {
			forms, m.places = append(forms, f.Glob), append(m.places, formPlace{w, at})
		}
	}
	m.forms = newGlobSet(forms)
	return m
}

func (w *watched) try(texts []string) {
	for _, text := range texts {
		if g, err := ParseGlob(text, w.workDir); err == nil && text != w.text {
			w.forms = append(w.forms, form{Glob: g})
		}
	}
}

// withoutDepth has the glob with no folder in place of each /**/, which stands for at least one.
func withoutDepth(text string) (texts []string) {
	const anyDepth = "/**/"
	for at := range len(text) {
		if rest, found := strings.CutPrefix(text[at:], anyDepth); found {
			texts = append(texts, text[:at]+"/"+rest)
		}
	}
	if len(texts) > 1 {
		texts = append(texts, strings.ReplaceAll(text, anyDepth, "/"))
	}
	return texts
}

// otherForms has the glob as the name of a folder, and at any depth.
func otherForms(text string) []string {
	folder := strings.TrimSuffix(text, "/**") + "/**"
	if strings.Contains(text, "://") {
		return []string{folder}
	}
	relative := strings.TrimPrefix(strings.TrimPrefix(text, "./"), "/")
	relativeFolder := strings.TrimSuffix(relative, "/**") + "/**"
	if !strings.Contains(text, "/") {
		return []string{"**/" + folder}
	}
	return slices.Compact([]string{folder, relative, relativeFolder, "**/" + relative, "**/" + relativeFolder})
}

// See takes each path of the listing.
func (m *Misses) See(path string, isSkipped bool) {
	m.SeeBelow(path, strings.TrimPrefix(path, m.prefix), isSkipped)
}

// SeeBelow is See for a source in which relative entries do not all start at one folder.
func (m *Misses) SeeBelow(path, below string, isSkipped bool) {
	if isSkipped {
		m.exclude.anyCandidate(path, below, func(i int32) bool {
			w := m.globs[i]
			w.hasMatched = w.hasMatched || w.matches(path, below)
			return false
		})
		return
	}
	m.forms.anyCandidate(path, below, func(i int32) bool {
		w, at := m.places[i].of, m.places[i].at
		if f := &w.forms[at]; (!w.hasMatched || at < w.shallow) && (f.first == "" || path < f.first) && f.matches(path, below) {
			f.first = path
		}
		return false
	})
}

// AnyMatched reports whether exclude has skipped a path.
func (m *Misses) AnyMatched() bool {
	return slices.ContainsFunc(m.globs, func(w *watched) bool { return w.hasMatched })
}

// Warnings do not depend on the order of the listing.
func (m *Misses) Warnings() (all finding.Warnings) {
	const shown = 10
	var idle []string
	for _, w := range m.globs {
		at := slices.IndexFunc(w.forms, func(f form) bool { return f.first != "" })
		if at < 0 || w.hasMatched && at >= w.shallow {
			if !w.hasMatched && !m.IsPartial {
				idle = append(idle, finding.Quote(w.typed))
			}
			continue
		}
		f, format := w.forms[at], "exclude has %s, which matches no file, so %s is not excluded. Write %s to match it."
		if m.IsPartial {
			format = "exclude has %s, which matches no file of this shard, so %s is not excluded. Write %s to match it."
		}
		if at < w.shallow {
			format = "exclude has %s, which does not match %s, since /**/ stands for at least one folder. Add %s to match it."
		}
		all = append(all, finding.Warn(finding.ExcludeMisses, format, finding.Quote(w.typed), f.first, finding.Quote(f.typed)).
			CuredIf("those files should be skipped", finding.Set("exclude", []string{f.typed})))
	}
	if len(idle) > 0 {
		all = append(all, finding.Warn(finding.ExcludeMisses, "No file matches these entries of exclude: %s. Correct or remove them. "+
			`To skip a folder at any depth, write "**/name/**".`, strings.Join(finding.Abridge(idle, shown), ", ")))
	}
	return all
}
