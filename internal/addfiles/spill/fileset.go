package spill

import (
	"encoding/binary"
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
type FileSetBuilder struct{ members members }

// Add takes a file.
func (b *FileSetBuilder) Add(path string, version uint64) {
	b.members = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(b.members, xxh3.HashString(path)), uint32(version))
}

// Finish returns the set.
func (b *FileSetBuilder) Finish() FileSet {
	sort.Sort(b.members)
	return FileSet(b.members)
}

// members is a sort.Interface.
type members []byte

func (m members) Len() int              { return len(m) / memberSize }
func (m members) pathHash(i int) uint64 { return binary.BigEndian.Uint64(m[i*memberSize:]) }
func (m members) Less(i, j int) bool    { return m.pathHash(i) < m.pathHash(j) }

func (m members) Swap(i, j int) {
	a, b := (*[memberSize]byte)(m[i*memberSize:]), (*[memberSize]byte)(m[j*memberSize:])
	*a, *b = *b, *a
}

// Len is the number of files.
func (s FileSet) Len() int { return members(s).Len() }

// Has reports whether the set has a file of this path.
func (s FileSet) Has(path string) bool {
	has, _ := s.Compare(path, 0)
	return has
}

// Compare reports whether the set has a file of this path, and whether in this version.
func (s FileSet) Compare(path string, version uint64) (has, same bool) {
	hash, m := xxh3.HashString(path), members(s)
	at := sort.Search(m.Len(), func(i int) bool { return m.pathHash(i) >= hash })
	if at == m.Len() || m.pathHash(at) != hash {
		return false, false
	}
	return true, binary.BigEndian.Uint32(s[at*memberSize+pathHashSize:]) == uint32(version)
}
