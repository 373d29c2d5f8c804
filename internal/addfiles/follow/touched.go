package follow

import (
	"math/bits"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
)

// mostCombined is the number of files up to which every choice of them is tried.
const mostCombined = 16

// choice is some files: their digest, and the modification time of one of them.
type choice struct {
	history.Digest
	modTime int64
}

// hasAgain reports whether some of the files that no entry names make up a digest, by their paths and sizes. Their times
// do not count, so this finds retired files that were touched or written again. It may miss them, but is never wrong otherwise.
func (s *survey) hasAgain(want history.Digest) (bool, error) {
	_, found, err := s.choose(want, func(f *diff.File, retired []diff.Entry) bool { return isUnregistered(f) || s.isOld(f, retired) })
	return found, err
}

// newerHidden returns the time of a hidden file that was touched or written again, or 0. A commit may move the watermark
// past that time, and the file would then pass for the one whose rows the table has.
func (s *survey) newerHidden(p past) (int64, error) {
	want := p.files.Minus(s.present).Minus(s.old)
	if !p.isHidden || p.verdict == intact {
		return 0, nil
	}
	isNewer := func(f *diff.File, retired []diff.Entry) bool {
		return isUnregistered(f) && (!s.isOld(f, retired) || s.isRewritten(f, Note{}))
	}
	modTime, _, err := s.choose(want, isNewer)
	return modTime, err
}

// choose looks among some files for those that make up a digest, and returns the time of one.
func (s *survey) choose(want history.Digest, among func(*diff.File, []diff.Entry) bool) (modTime int64, found bool, err error) {
	each := func(visit func(choice)) error {
		return s.eachFile(func(f *diff.File, _, retired []diff.Entry, _ Note) error {
			if f.IsKnown() && among(f, retired) {
				visit(choice{digestOf(&f.File, 0), f.ModTime})
			}
			return nil
		})
	}
	try := func(c choice) {
		if !found && want.SameFiles(c.Digest) {
			modTime, found = c.modTime, true
		}
	}
	var (
		all  history.Digest
		few  []choice
		last int64
	)
	// Where paths hold dates, older files come first.
	err = each(func(c choice) {
		all, last = all.Plus(c.Digest), c.modTime
		try(c)
		try(choice{all, c.modTime})
		if len(few) < mostCombined {
			few = append(few, c)
		}
	})
	switch {
	case err != nil, found, all.Files <= want.Files:
	case all.Files <= mostCombined:
		eachChoice(few, try)
	default:
		// Leaving out the last file has been tried, so the last is among the others.
		err = each(func(c choice) { try(choice{all.Minus(c.Digest), last}) })
	}
	return modTime, found, err
}

// eachChoice goes through the subsets in the order of a Gray code, so that each differs from the last in one file.
func eachChoice(files []choice, visit func(choice)) {
	var chosen history.Digest
	for step := uint(1); step < 1<<len(files); step++ {
		i, members := bits.TrailingZeros(step), step^step>>1
		if members&(1<<i) != 0 {
			chosen = chosen.Plus(files[i].Digest)
		} else {
			chosen = chosen.Minus(files[i].Digest)
		}
		visit(choice{chosen, files[bits.TrailingZeros(members)].modTime})
	}
}
