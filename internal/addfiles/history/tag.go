package history

import (
	"math/rand/v2"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Tag marks the commits of one source to one table. It is the upper 32 of the 63 bits of their snapshot ids.
//
// A manifest's entry keeps the id of the snapshot that added it through every rewrite and expiry.
// So each file says which source gave it, and the table has to remember only one tag for each source.
type Tag uint32

const untaggedBits = 31

// TagOf returns the part of a snapshot id that may be a tag.
func TagOf(snapshotID int64) Tag { return Tag(snapshotID >> untaggedBits) }

// Transcode is for a tag in a record of a run.
func (t *Tag) Transcode(c *spill.Coder) {
	n := int64(*t)
	c.Int(&n)
	*t = Tag(n)
}

// NewSnapshotID returns a random id with this tag, which no snapshot of the table has.
func (t Tag) NewSnapshotID(base table.Metadata) int64 {
	for {
		id := int64(t)<<untaggedBits | rand.Int64N(1<<untaggedBits)
		if id != 0 && base.SnapshotByID(id) == nil {
			return id
		}
	}
}
