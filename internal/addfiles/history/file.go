package history

import (
	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Files are those that a table's current snapshot and its retained ancestors name, by the paths that they store.
type Files struct {
	// Live are the files of the current snapshot.
	Live spill.Run[File]
	// Retired has the latest way in which each file left. A path is in both only if it was added again.
	Retired spill.Run[File]
	// Misnumbered is set if a live manifest of ours was written for other ids than the table has.
	Misnumbered *finding.Finding
}

// Manifest is an entry of a manifest list. All files that were read from one manifest share one pointer.
type Manifest struct{ iceberg.ManifestFile }

// File is a manifest's entry.
type File struct {
	Path string
	// Rows leave out those that Vector deletes.
	Size, Rows int64
	Vector     Vector
	// IsDeleteFile is set for a file of row deletes.
	IsDeleteFile bool
	// Manifest holds the entry.
	Manifest *Manifest
	// Partition is the entry's key among the partitions of its manifest's spec.
	Partition string
	// AddedBy is the id of the snapshot that added it, or 0 if only a DELETED entry is left.
	AddedBy int64

	// Original is set if the entry stands for the file of which Path is a copy, and whose Size it has. Copies are then its live entries, of which a retired file may have some.
	Original string
	Copies   []File
	// IsRemnant is set for a live copy of a part of a file, of which an engine has retired another part.
	IsRemnant bool

	// Fate and the rest are set for a retired file.
	Fate Fate
	// Held is set if the file is live in a retained snapshot, so that no expiry can have deleted it.
	Held bool
	// Marked is set if a retained snapshot has a DELETED entry for it.
	Marked bool
	// removal is the position among the ancestors of the snapshot that removed it.
	removal int64
	// referenced is set for a vector of ours, until it has become part of that data file's entry.
	referenced string
}

// Fate is how a file left its table.
type Fate uint8

// The fates.
const (
	// Deleted is a file that an engine took out, with all its rows.
	Deleted Fate = iota
	// Rewritten is one that an engine's delete, update or overwrite took out while writing others, which may have some of its rows.
	Rewritten
	// Compacted is one whose rows an engine moved to other files.
	Compacted
	// Withdrawn is one that we took out, or whose rows we took out later, or that was added again.
	Withdrawn
	// Forgotten is one that an engine took out in a snapshot which has expired.
	Forgotten
	// OnceWithdrawn is one that we took out in a snapshot which has expired. Anything may have happened to it since.
	OnceWithdrawn
)

func (f Fate) String() string {
	return [...]string{"deleted", "rewritten", "compacted", "withdrawn", "forgotten", "once withdrawn"}[f]
}

// Transcode implements spill.Record.
func (f *File) Transcode(c *spill.Coder) {
	spill.Text(c, &f.Path)
	c.Int(&f.Size)
	c.Int(&f.Rows)
	c.Bool(&f.IsDeleteFile)
	spill.Shared(c, &f.Manifest)
	spill.Text(c, &f.Partition)
	c.Int(&f.AddedBy)
	spill.Byte(c, &f.Fate)
	c.Bool(&f.Held)
	c.Bool(&f.Marked)
	c.Int(&f.removal)
	spill.Text(c, &f.Original)
	c.Bool(&f.IsRemnant)
	spill.Text(c, &f.referenced)
	f.Vector.transcode(c)
	if f.IsCopied() {
		spill.List(c, &f.Copies, func(c *spill.Coder, stored *File) { stored.Transcode(c) })
	}
}

// IsWithdrawn reports whether it was we who last took a retired file out, as far as manifests say.
func (f *File) IsWithdrawn() bool { return f.Fate == Withdrawn || f.Fate == OnceWithdrawn }

// SpecID is that of the partition spec which the entry was written for.
func (f *File) SpecID() int {
	if f.Manifest == nil {
		return 0
	}
	return int(f.Manifest.PartitionSpecID())
}

// WasAddedAfter reports whether the entry is known to come from a commit with a higher sequence number.
// That is known while it lies in a manifest of that commit.
func (f *File) WasAddedAfter(sequence int64) bool {
	return f.Manifest != nil && f.Manifest.SnapshotID() == f.AddedBy && f.Manifest.SequenceNum() > sequence
}

func (f *File) isLike(other File) bool {
	return f.Path == other.Path && f.Size == other.Size && f.Rows == other.Rows
}
