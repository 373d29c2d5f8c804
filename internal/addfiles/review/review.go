package review

import (
	"cmp"
	"maps"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Review is plain data that encodes as JSON. Its field names are a stored format.
type Review struct {
	Tables   map[string]*Table `json:"tables"`
	Unrouted finding.Tally     `json:"unrouted,omitempty"`
	// Strays are the causes of those, but for the folders whose names no table can have. Misnamed has the first
	// of those with the numbers of their files, and MoreMisnamed counts the other folders.
	Strays       finding.Causes `json:"strays,omitempty"`
	Misnamed     map[string]int `json:"misnamed,omitempty"`
	MoreMisnamed int            `json:"more_misnamed,omitempty"`
	// Namesake is a table to which normalize_table_names would send two folders.
	Namesake string `json:"namesake,omitempty"`
	// UnroutedNewest is the latest modification time among the unrouted paths, in Unix nanoseconds.
	UnroutedNewest int64            `json:"unrouted_newest,omitempty"`
	Skipped        int              `json:"skipped,omitempty"`
	Warnings       finding.Warnings `json:"warnings,omitempty"`
	// Predecessors are the ids, in order, under which some tables know this source. The resource adds them to its identity.
	Predecessors []string `json:"predecessors,omitempty"`
}

// Table is one table's share of a review.
type Table struct {
	Status   plan.Status      `json:"status"`
	Reason   string           `json:"reason,omitempty"`
	Report   string           `json:"report,omitempty"`
	Errors   finding.Tally    `json:"errors,omitempty"`
	Warnings finding.Warnings `json:"warnings,omitempty"`
	// Exists is set if the table was there. LoadFailed is set if it could not be read, so that AlreadyRegistered and SnapshotID are unknown.
	Exists            bool        `json:"exists,omitempty"`
	LoadFailed        bool        `json:"blind,omitempty"`
	AlreadyRegistered plan.Volume `json:"taken"`
	Added             plan.Volume `json:"added"`
	SnapshotID        int64       `json:"snapshot_id,omitempty"`
	// Now is how the table stands, and After how it will once its work is done. Both are unknown if LoadFailed is set, except that it is out of sync.
	Now   plan.Sync `json:"now"`
	After plan.Sync `json:"after"`
	// Changes are what the commit takes out.
	Changes plan.Changes `json:"changes,omitzero"`
	Brief   report.Brief `json:"brief,omitzero"`

	// Promise is set if the table has work.
	Promise *plan.Promise `json:"promise,omitempty"`
	// Version is that of the source's log, if it has one.
	Version string `json:"version,omitempty"`
	// Folder holds all the table's files.
	Folder string `json:"folder,omitempty"`
	// Additions are the files to be added, and Others the rest of those that the table does not know.
	Additions Files `json:"additions,omitzero"`
	Others    Files `json:"others,omitzero"`
	// Removals are the entries to be taken out, by their ids.
	Removals Files `json:"removals,omitzero"`
	// Waiting has the groups whose changes wait, if Removals is a digest.
	Waiting spill.FileSet `json:"waiting,omitempty"`
	// FolderKeys are those that the plan has learnt from the files.
	FolderKeys []string `json:"folder_keys,omitempty"`
	// IsEmpty is set if the table is no concern of this registration any more. Such a table is never saved.
	IsEmpty bool `json:"-"`
	// Newest is the latest modification time in Additions and Others, or the time of Version, in Unix nanoseconds.
	Newest int64 `json:"newest,omitempty"`
}

// Saw reports whether the review has a file of this path that its table did not know. Of a digest, it tells only whether it may.
func (r *Review) Saw(table string, f *source.File) bool {
	t := r.Tables[table]
	return t != nil && (t.mayHave(t.Additions, f) || t.mayHave(t.Others, f))
}

// mayHave takes a digest to hold any file that is not too new for it. A log's version has no such files.
func (t *Table) mayHave(set Files, f *source.File) bool {
	if set.isDigest() {
		return f.ModTime <= t.Newest || t.Version != ""
	}
	return set.exact.Has(f.Path)
}

// Leftover returns a review with only the files that no table takes, for Saw. That is all that remains true of one
// once it is carried out. It is nil if they are too many to keep for good.
func (r *Review) Leftover() *Review {
	const most = 100_000
	left, files := &Review{Tables: map[string]*Table{}}, 0
	for name, t := range r.Tables {
		if files += t.Others.Len(); t.Others.Len() > 0 {
			left.Tables[name] = &Table{Others: t.Others}
			if t.Others.isDigest() {
				left.Tables[name].Newest = t.Newest
			}
		}
	}
	if files > most {
		return nil
	}
	return left
}

// Adds reports whether the review shows a file of this path as one to be added, or may. Check settles what a digest leaves open.
func (r *Review) Adds(table string, f *source.File) bool {
	t := r.Tables[table]
	return t != nil && t.adds(f)
}

func (t *Table) adds(f *source.File) bool {
	return t.mayHave(t.Additions, f) && !t.Others.exact.Has(f.Path)
}

// Removes reports whether the review shows an entry of a group as one to be taken out, or may.
func (r *Review) Removes(table, entry, group string) bool {
	t := r.Tables[table]
	return t != nil && (t.Removals.isDigest() && !t.Waiting.Has(group) || t.Removals.exact.Has(entry))
}

// Admission holds a later plan to what the review shows.
func (r *Review) Admission(asOf source.Cutoff) diff.Admission {
	return diff.Admission{AsOf: asOf, Admits: r.Adds, Releases: r.Removes, Rejects: r.Rejects, FolderKeys: func(table string) []string {
		return cmp.Or(r.Tables[table], &Table{}).FolderKeys
	}}
}

// Rejects reports whether the review shows errors for a table.
func (r *Review) Rejects(table string) bool {
	return r.Tables[table] != nil && len(r.Tables[table].Errors) > 0
}

// Work returns the tables that have any, each with its folder.
func (r *Review) Work() map[string]string {
	folders := map[string]string{}
	for name, t := range r.Tables {
		if t.Promise != nil {
			folders[name] = t.Folder
		}
	}
	return folders
}

// Versions are those of the tables whose sources have a log.
func (r *Review) Versions() map[string]string {
	versions := map[string]string{}
	for name, t := range r.Tables {
		if t.Version != "" {
			versions[name] = t.Version
		}
	}
	return versions
}

// NewerThan returns the tables with an unregistered file that a cut-off excludes, each with its folder.
// wholeLake is set if those folders are not enough to plan again: such a file has no table, or its table
// is refused, perhaps for what lies outside its folder.
func (r *Review) NewerThan(cutoff source.Cutoff) (tables map[string]string, wholeLake bool) {
	tables = map[string]string{}
	for name, t := range r.Tables {
		if cutoff.Excludes(t.Newest) {
			tables[name] = t.Folder
			wholeLake = wholeLake || t.Status == plan.StatusRefused
		}
	}
	return tables, wholeLake || cutoff.Excludes(r.UnroutedNewest)
}

// With returns the review with some tables as a later one has them. A table to which no file goes any more drops out.
func (r *Review) With(later *Review) *Review {
	merged := *r
	merged.Tables, merged.Warnings = maps.Clone(r.Tables), r.Warnings.With(later.Warnings...)
	for name, t := range later.Tables {
		merged.Tables[name] = t
		if t.IsEmpty && t.Status != plan.StatusRefused {
			delete(merged.Tables, name)
		}
	}
	return &merged
}
