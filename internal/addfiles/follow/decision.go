package follow

import (
	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Decision is what it takes for a table to follow its source. The plan may still let some partitions wait.
type Decision struct {
	// Diff has the files in their final states: one that is to be added again is new. It lacks those that this run leaves alone.
	Diff diff.Diff
	// Late are the files that the cut-off leaves for a later run.
	Late    spill.Run[diff.File]
	Changes spill.Run[Change]
	// IsWhole is set if the changes of all partitions stand or fall together.
	IsWhole bool
	// Repartitions is set if every file is added again, for another partition spec.
	Repartitions bool
	// IsShared is set if another source feeds the table too.
	IsShared bool
	// Holds keep new files out. Waits also stop the changes.
	Holds, Waits Holds
	// Refusal keeps the table from any commit.
	Refusal  *finding.Finding
	Warnings finding.Warnings

	// TableRows are the rows in the table's live data files. HiddenRows are those of the retired files that no entry names.
	TableRows, HiddenRows int64
	// PastRows are those of all this source's retired files that no retained snapshot has.
	PastRows int64
	// Drift says why the table will not be in sync even if all this is done, or is "".
	Drift string
	// Skipped counts the files that remove_files keeps out.
	Skipped int
	// Folder, if set, holds the retired files whose absence calls for a change.
	Folder string
	// Predecessor is the id under which the table knows this source, if that is not the resource's.
	Predecessor string
	// Strangers are the ids of the table's sources, if none of them was found to be this one.
	Strangers []string

	ledger *ledger
}

// Change is what becomes of one entry.
type Change struct {
	diff.Entry
	// Group is the partition with whose other changes this one stands or falls.
	Group string
	// Leaves is set for a live entry. A retired one is here since its rows leave, with the files that they were moved to.
	Leaves bool
	// Returns is set if its file is among the new ones. InLake is set if storage may still have that file.
	Returns, InLake bool
	// IsNamed is set if a list of files has it.
	IsNamed bool
	// IsOthers is set if its rows are not this source's. IsCompaction is set if they may be.
	IsOthers, IsCompaction bool
	// giver is the tag of the source whose Given has it, or 0.
	giver history.Tag
}

// Transcode implements spill.Record.
func (c *Change) Transcode(coder *spill.Coder) {
	c.Entry.Transcode(coder)
	spill.Text(coder, &c.Group)
	c.giver.Transcode(coder)
	for _, flag := range [...]*bool{&c.Leaves, &c.Returns, &c.InLake, &c.IsNamed, &c.IsOthers, &c.IsCompaction} {
		coder.Bool(flag)
	}
}

// isOfDroppedFile reports whether this source gave the file and no longer does, while storage still has it.
func (c *Change) isOfDroppedFile() bool { return c.InLake && !c.Returns && !c.IsOthers }

// Holds are the places that take no new file for now, each with the error of such a file.
type Holds struct {
	// Partitions may have the key AnyPartition.
	Partitions map[string]*finding.Finding
	// Folders go by the key=value folders of a whole path.
	Folders map[source.Partition]*finding.Finding
	rules   location.FolderRules
}

// Add keeps the first reason for each partition.
func (h *Holds) Add(partition string, why func() *finding.Finding) {
	if h.Partitions == nil {
		h.Partitions = map[string]*finding.Finding{}
	}
	if h.Partitions[partition] == nil {
		h.Partitions[partition] = why()
	}
}

// Of returns why a partition is held, or nil.
func (h *Holds) Of(partition string) *finding.Finding {
	if why := h.Partitions[partition]; why != nil {
		return why
	}
	return h.Partitions[AnyPartition]
}

// OfFolder returns why a path's folder is held, or nil.
func (h *Holds) OfFolder(path string) *finding.Finding {
	if len(h.Folders) == 0 {
		return nil
	}
	return h.Folders[partitionFolder(h.rules, path)]
}

func partitionFolder(rules location.FolderRules, path string) source.Partition {
	return source.NewPartition(rules.Alike(path))
}

func possibleReplacement(format string, args ...any) func() *finding.Finding {
	return func() *finding.Finding { return finding.New(finding.PossibleReplacement, format, args...) }
}

// tally counts files, and keeps the first one's path for a message.
type tally struct {
	files int
	first string
}

func (t *tally) add(path string) {
	if t.files == 0 {
		t.first = path
	}
	t.files++
}

func (t tally) String() string {
	return finding.Plain(finding.Plural(t.files, "file") + " (first: " + t.first + ")")
}

// Tag marks the commit that carries the decision out.
func (d *Decision) Tag() history.Tag {
	if d.ledger == nil {
		return 0
	}
	return d.ledger.own.Tag
}
