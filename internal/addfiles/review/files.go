package review

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// ExactFiles is how many files a review names one by one. Terraform holds many copies of a review, and sends it in one message.
const ExactFiles = 1_000_000

// Files is a set of files: each of them, or their digest if they are too many.
type Files struct {
	exact  spill.FileSet
	digest digest
}

// digest is the same for the same files in the same versions, in any order. Its field names are a stored format.
type digest struct {
	Count int       `json:"count"`
	Sum   [2]uint64 `json:"sum"`
}

func (d *digest) add(path string, version uint64) {
	hash := xxh3.HashString128Seed(path, version)
	d.Count, d.Sum = d.Count+1, [2]uint64{d.Sum[0] + hash.Hi, d.Sum[1] + hash.Lo}
}

// Len is the number of files.
func (f Files) Len() int { return f.exact.Len() + f.digest.Count }

// IsZero lets JSON leave an empty set out.
func (f Files) IsZero() bool { return f.Len() == 0 }

func (f Files) isDigest() bool { return f.digest.Count > 0 }

// MarshalJSON gives a string for an exact set, and an object for a digest.
func (f Files) MarshalJSON() ([]byte, error) {
	if f.isDigest() {
		return json.Marshal(f.digest)
	}
	return json.Marshal(f.exact)
}

// UnmarshalJSON takes either.
func (f *Files) UnmarshalJSON(encoded []byte) error {
	if bytes.HasPrefix(encoded, []byte("{")) {
		return json.Unmarshal(encoded, &f.digest)
	}
	return json.Unmarshal(encoded, &f.exact)
}

// collector makes Files that are exact unless there are more than room.
type collector struct {
	room   int
	exact  spill.FileSetBuilder
	digest digest
}

func (c *collector) add(path string, version uint64) {
	if c.digest.add(path, version); c.digest.Count <= c.room {
		c.exact.Add(path, version)
	}
}

func (c *collector) finish() Files {
	if c.digest.Count > c.room {
		return Files{digest: c.digest}
	}
	return Files{exact: c.exact.Finish()}
}

// Share divides the room for exact sets among tables that have so many files to name. The smallest get all that they need.
// The others get enough for a few rejected or removed files.
func Share(room int, needs map[string]int) map[string]int {
	const fewPerRoom = 10_000
	few, shares := room/fewPerRoom, map[string]int{}
	for _, name := range slices.SortedFunc(maps.Keys(needs), func(a, b string) int { return cmp.Or(needs[a]-needs[b], cmp.Compare(a, b)) }) {
		if room -= needs[name]; room >= 0 {
			shares[name] = max(needs[name], few)
		} else {
			shares[name] = few
		}
	}
	return shares
}
