package source

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"
)

// Shard is one of the Count parts into which a source's tables are split. The zero Shard has them all.
type Shard struct{ Index, Count int }

// IsPart reports whether there are other shards.
func (s Shard) IsPart() bool { return s.Count > 1 }

// Has reports whether a table belongs to the shard. What has no table, and so the name "", belongs to the first.
//
// The shards of one lake may run different releases, so the result must never change. It ignores letter
// case, so that two names which a catalog takes for one table meet in one run, and are refused there.
func (s Shard) Has(table string) bool {
	if !s.IsPart() || table == "" {
		return s.Index == 0
	}
	sum := sha256.Sum256([]byte(strings.ToLower(table)))
	return binary.BigEndian.Uint64(sum[:])%uint64(s.Count) == uint64(s.Index)
}
