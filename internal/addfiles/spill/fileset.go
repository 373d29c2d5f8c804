package spill

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"
)

// A member is a hash of a file's path, then the low bytes of its version. Saved plans hold these bytes.
const (
	pathHashSize = 8
	memberSize   = pathHashSize + 4
)

// FileSet is the smallest run, made to be saved with a plan: it takes 12 bytes a file, and reveals no path.
type FileSet []byte

// FileSetBuilder collects a FileSet. Its zero value is ready.
type FileSetBuilder struct{ members []member }

// member has no field wider than four bytes, so that it takes no more memory than it does in the set.
type member struct{ high, low, version uint32 }

func (m member) pathHash() uint64 { return uint64(m.high)<<32 | uint64(m.low) }

// Add takes a file.
func (b *FileSetBuilder) Add(path string, version uint64) {
	hash := xxh3.HashString(path)
	b.members = append(b.members, member{uint32(hash >> 32), uint32(hash), uint32(version)})
}

// Finish returns the set.
func (b *FileSetBuilder) Finish() FileSet {
	set := slices.Grow(FileSet(nil), len(b.members)*memberSize)
	for _, m := range b.sorted() {
		set = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(set, m.pathHash()), m.version)
	}
	return set
}

// sorted deals the members into buckets by the top of their hashes, which leaves only a few in each to compare.
func (b *FileSetBuilder) sorted() []member {
	// next is where a bucket's next member goes.
	next := make([]int32, len(b.members)/4+1)
	bucketOf := func(m member) uint64 { return uint64(m.high) * uint64(len(next)) >> 32 }
	for _, m := range b.members {
		next[bucketOf(m)]++
	}
	var start int32
	for i, count := range next {
		next[i], start = start, start+count
	}
	sorted := make([]member, len(b.members))
	for _, m := range b.members {
		sorted[next[bucketOf(m)]] = m
		next[bucketOf(m)]++
	}
	start = 0
	for _, end := range next {
		slices.SortFunc(sorted[start:end], func(x, y member) int { return cmp.Compare(x.pathHash(), y.pathHash()) })
		start = end
	}
	return sorted
}

func (s FileSet) pathHash(i int) uint64 { return binary.BigEndian.Uint64(s[i*memberSize:]) }

// Len is the number of files.
func (s FileSet) Len() int { return len(s) / memberSize }

// Has reports whether the set has a file of this path.
func (s FileSet) Has(path string) bool {
	has, _ := s.Compare(path, 0)
	return has
}

// Compare reports whether the set has a file of this path, and whether in this version.
func (s FileSet) Compare(path string, version uint64) (has, same bool) {
	hash := xxh3.HashString(path)
	at := sort.Search(s.Len(), func(i int) bool { return s.pathHash(i) >= hash })
	if at == s.Len() || s.pathHash(at) != hash {
		return false, false
	}
	return true, binary.BigEndian.Uint32(s[at*memberSize+pathHashSize:]) == uint32(version)
}
