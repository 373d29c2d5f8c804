package follow

import (
	"github.com/zeebo/xxh3"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// item is an entry of the table, as this source sees it.
type item struct {
	diff.Entry
	live     bool
	origin   origin
	standing standing
	// tag is that of the source which added it, or 0.
	tag history.Tag
	// own is set if this source gave it. recent is set if another tool added it after this source's last commit.
	own, recent bool
	// listed is set if the diff has its file, unwanted if remove_files has it, and twice if it is not its file's only live entry.
	listed, unwanted, twice bool
}

// origin is who wrote a file.
type origin uint8

const (
	// fromLake is a file that was registered, by us or by another tool. Engines wrote the others.
	fromLake origin = iota
	compaction
	insert
	// edit is an update, a delete or an overwrite.
	edit
	// expired is an engine's commit that has expired.
	expired
)

// standing is what the source says about an entry's file.
type standing uint8

const (
	// named is a file that the source has, as it was registered.
	named standing = iota
	changed
	// gone is a file that storage does not have.
	gone
	// unnamed is a file that the source does not give, and that may still exist.
	unnamed
	// unseen is a file that an incomplete listing lacks.
	unseen
	// unexamined is one that this run did not look for, or could not look at.
	unexamined
)

func (it *item) Transcode(c *spill.Coder) {
	it.Entry.Transcode(c)
	it.tag.Transcode(c)
	spill.Byte(c, &it.origin)
	spill.Byte(c, &it.standing)
	for _, flag := range [...]*bool{&it.live, &it.own, &it.recent, &it.listed, &it.unwanted, &it.twice} {
		c.Bool(flag)
	}
}

// isLakeFile is false for delete files and for what engines wrote.
func (it *item) isLakeFile() bool { return it.origin == fromLake && !it.IsDeleteFile }

// mayBeCompaction is set for an engine's file that may hold nothing but the rows of retired files.
func (it *item) mayBeCompaction() bool {
	return !it.IsDeleteFile && (it.origin == compaction || it.origin == expired)
}

// isRetiredByEngine is set if a retained snapshot shows how an engine took the file out.
func (it *item) isRetiredByEngine() bool {
	return !it.live && !it.IsWithdrawn() && it.Fate != history.Forgotten
}

// isInEngineFiles is set for a retired file of which files that an engine wrote may have rows.
func (it *item) isInEngineFiles() bool {
	return !it.live && (it.Fate == history.Compacted || it.Fate == history.Rewritten)
}

// isDropped is set if the source no longer has the file as it was registered.
func (it *item) isDropped() bool {
	return it.standing == changed || it.standing == gone || it.standing == unnamed
}

func (it *item) digest() history.Digest { return digestOfEntry(&it.Entry) }

// digestOf is a file's share of history.Source.Given. Tables store its values.
func digestOf(f *source.File, rows int64) history.Digest {
	return history.Digest{Files: 1, Rows: rows, Sum: xxh3.HashStringSeed(f.Path, uint64(f.Size)^f.Vector.ID())}
}

// digestOfEntry is that of the file which an entry describes.
func digestOfEntry(e *diff.Entry) history.Digest {
	return history.Digest{Files: 1, Rows: e.Rows, Sum: xxh3.HashStringSeed(e.Key(), uint64(e.Size)^e.Vector.ID)}
}

// versionOf is a file's share of history.Source.Versions.
func versionOf(f *source.File) history.Digest {
	return history.Digest{Files: 1, Sum: xxh3.HashStringSeed(f.Path, f.Hash())}
}

// AnyPartition is the partition of a file that was written for another spec than today's, and may share rows with any.
// No key of a real partition is this text.
const AnyPartition = "\xff\xff any partition"
