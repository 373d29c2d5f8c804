package follow

import (
	"math/bits"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
)

// mostCombined is the number of files up to which every choice of them is tried.
const mostCombined = 16

// hasAgain reports whether some of the files that no entry names make up a digest, by their paths and sizes. Their times
// do not count, so this finds retired files that were touched or written again. It may miss them, but is never wrong otherwise.
func (s *survey) hasAgain(want history.Digest) (found bool, err error) {
	each := func(visit func(history.Digest)) error {
		return s.eachFile(func(f *diff.File, _, retired []diff.Entry, _ Note) error {
			if f.IsKnown() && (isUnregistered(f) || s.isOld(f, retired)) {
				visit(digestOf(f.Path, f.Size, 0))
			}
			return nil
		})
	}
	var (
		all history.Digest
		few []history.Digest
	)
	// Where paths hold dates, older files come first.
	err = each(func(d history.Digest) {
		all = all.Plus(d)
		found = found || want.SameFiles(d) || want.SameFiles(all)
		if len(few) < mostCombined {
			few = append(few, d)
		}
	})
	switch {
	case err != nil, found, all.Files <= want.Files:
		return found, err
	case all.Files <= mostCombined:
		return anyChoiceIs(want, few), nil
	}
	err = each(func(d history.Digest) { found = found || want.SameFiles(all.Minus(d)) })
	return found, err
}

// anyChoiceIs goes through the subsets in the order of a Gray code, so that each differs from the last in one file.
func anyChoiceIs(want history.Digest, files []history.Digest) bool {
	var chosen history.Digest
	for step := uint(1); step < 1<<len(files); step++ {
		i := bits.TrailingZeros(step)
		if (step^step>>1)&(1<<i) != 0 {
			chosen = chosen.Plus(files[i])
		} else {
			chosen = chosen.Minus(files[i])
		}
		if chosen.SameFiles(want) {
			return true
		}
	}
	return false
}
