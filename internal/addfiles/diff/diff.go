package diff

import (
	"cmp"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Input is all that a diff depends on.
type Input struct {
	Source  source.Table
	History history.Files
	// Traces are the source's answers about the paths that Unlisted returned. A diff without them is right only if nothing is Unmatched.
	Traces spill.Run[source.Trace]
	// TableLocation holds the files that engines write for the table.
	TableLocation string
	Admission     Admission
	// IsMoved, if set, reports whether the source gives a file other partition values than its entry has.
	IsMoved func(*source.File, *history.File) bool
}

// Admission says which files a run takes up. The zero Admission takes all.
type Admission struct {
	AsOf source.Cutoff
	// Admits, if set, is asked about each new file that is not too late. It must be pure.
	Admits func(table string, f *source.File) bool
	// Releases, if set, is asked about the ID of each live entry that is to leave its table, with the group that it changes with. It must be pure.
	Releases func(table, entry, group string) bool
	// Rejects, if set, reports whether Admits leaves out files of a table that are errors.
	Rejects func(table string) bool
	// FolderKeys, if set, gives those that an earlier plan has learnt, also from files that Admits leaves out.
	FolderKeys func(table string) []string
}

// For returns the admission of one table. The files of a log's version belong together, so only a review that is being applied leaves any out.
func (a Admission) For(t source.Table) Admission {
	if t.Edition().Version == "" {
		return a
	}
	if a.AsOf = (source.Cutoff{}); a.Releases == nil {
		a.Admits = nil
	}
	return a
}

// StateOf returns New, Late or Unadmitted for a file that a table lacks.
func (a Admission) StateOf(table string, f *source.File) FileState {
	switch {
	case a.AsOf.Excludes(f.ModTime):
		return Late
	case a.Admits != nil && !a.Admits(table, f):
		return Unadmitted
	}
	return New
}

// Diff is a table's files with their states.
type Diff struct {
	Files spill.Run[File]
	// Live and Retired are the whole history, be its files among Files or not.
	Live, Retired spill.Run[Entry]
	// New, Late, Unadmitted and Duplicates count the files of those states.
	New, Late, Unadmitted, Duplicates int
	// Unmatched counts the entries of the history that are about no file of the diff.
	Unmatched int
	// HasExternalFiles is set if the table has or had files from outside both the source and its own location.
	HasExternalFiles bool
	// HasOtherFiles is set if the table has or had any data file that is not in Files.
	HasOtherFiles bool
}

// Unlisted returns the paths in a history that the source's list lacks, letter for letter but for file://.
func Unlisted(space *spill.Space, listed source.Table, files history.Files) (spill.Run[source.Stored], error) {
	unlisted := spill.NewDistinctSorter[source.Stored](space)
	for _, part := range []part{{files.Live, true}, {files.Retired, false}} {
		err := spill.Join(part.files, listed.Files, func(f *history.File, same []source.File) error {
			if len(same) > 0 {
				return nil
			}
			return unlisted.Add(source.Stored{Path: f.Key(), Size: f.Size, Live: part.live})
		})
		if err != nil {
			return spill.Run[source.Stored]{}, err
		}
	}
	return unlisted.Finish()
}

// part is the live files of a history, or the retired ones.
type part struct {
	files spill.Run[history.File]
	live  bool
}

// Compare makes the diff. Its files go to space.
func Compare(space *spill.Space, in Input) (Diff, error) {
	c := &comparison{Input: in, scratch: space.Scratch()}
	defer c.scratch.Release()
	files, err := c.resolve(space)
	if err != nil {
		return Diff{}, err
	}
	c.diff.Unmatched = c.diff.Live.Len() + c.diff.Retired.Len()
	linked, retiredFiles := false, c.diff.Retired.Lookup()
	c.diff.Files, err = spill.Write(space, func(add func(File) error) error {
		return spill.Join(files, c.diff.Live, func(listed *source.File, live []Entry) error {
			retired, err := retiredFiles.Find(listed.Path)
			if err != nil {
				return err
			}
			c.diff.Unmatched -= len(live) + len(retired)
			f := c.classify(listed, live, retired)
			if f.State == New {
				f.State = in.Admission.StateOf(in.Source.Name, listed)
			}
			c.diff.Count(f.State)
			linked = linked || f.Target != ""
			return add(f)
		})
	})
	if err == nil && linked {
		err = c.markDuplicates(space)
	}
	return c.diff, err
}

// Count takes note of one more file.
func (d *Diff) Count(state FileState) {
	switch state {
	case New:
		d.New++
	case Late:
		d.Late++
	case Unadmitted:
		d.Unadmitted++
	case Duplicate:
		d.Duplicates++
	default:
	}
}

// comparison is the state of one call of Compare.
type comparison struct {
	Input
	scratch *spill.Space
	diff    Diff
}

var notFound = finding.New(finding.FileNotFound, "the source does not have it")

// resolve applies the traces. It gives the diff the history in the source's spelling, and returns the source's files with those that it did not list but should have.
func (c *comparison) resolve(space *spill.Space) (files spill.Run[source.File], err error) {
	if c.Traces.Len() == 0 {
		stored := func(e *Entry) *history.File { return &e.File }
		c.diff.Live, c.diff.Retired = spill.Widen(c.History.Live, stored), spill.Widen(c.History.Retired, stored)
		return c.Source.Files, nil
	}
	unlisted := spill.NewDistinctSorter[source.File](c.scratch)
	c.diff.Live, err = c.respell(space, part{c.History.Live, true}, unlisted)
	if err == nil {
		c.diff.Retired, err = c.respell(space, part{c.History.Retired, false}, unlisted)
	}
	if err == nil {
		files, err = unlisted.Finish()
	}
	if err == nil {
		files, err = spill.Merge(c.scratch, c.Source.Files, files)
	}
	return files, err
}

func (c *comparison) respell(space *spill.Space, p part, unlisted *spill.Sorter[source.File]) (spill.Run[Entry], error) {
	return spill.Sort(space, func(add func(Entry) error) error {
		return spill.Join(p.files, c.Traces, func(stored *history.File, traces []source.Trace) error {
			entry := Entry{File: *stored}
			if len(traces) == 0 {
				return add(entry)
			}
			trace := traces[0]
			if trace.File.Path != entry.Key() {
				entry.As = trace.File.Path
			}
			switch {
			case trace.Whereabouts == source.Listed, entry.IsDeleteFile:
			case trace.Whereabouts == source.Elsewhere || !p.live:
				c.diff.HasOtherFiles = true
				c.diff.HasExternalFiles = c.diff.HasExternalFiles || trace.Whereabouts == source.Elsewhere && !location.Within(c.TableLocation, entry.Key())
			default:
				return cmp.Or(add(entry), unlisted.Add(c.recordOf(trace)))
			}
			return add(entry)
		})
	})
}

// recordOf is for a live file that belongs in the diff though the list lacks it.
func (c *comparison) recordOf(trace source.Trace) source.File {
	f := trace.File
	if trace.Whereabouts == source.Absent {
		f.Version = source.UnknownVersion
		if c.Source.Complete {
			f.Problem = notFound
		}
	}
	return f
}

// classify gives the same answer in whatever order the entries come.
func (c *comparison) classify(listed *source.File, live, retired []Entry) File {
	f, reused := File{File: *listed}, false
	for i := range live {
		e := &live[i].File
		f.IsMoved = f.IsMoved || c.isMoved(listed, e)
		f.weigh(e, stateBy(listed, e, true, f.IsMoved))
	}
	for i := range retired {
		e := &retired[i].File
		if !e.IsWithdrawn() || e.IsDeleteFile {
			f.IsMoved = f.IsMoved || len(live) == 0 && c.isMoved(listed, e)
			f.weigh(e, stateBy(listed, e, false, f.IsMoved))
			reused = true
		}
		f.Cleared = f.Cleared || e.Fate == history.Withdrawn
	}
	if f.State == Unchanged && len(live) == 1 && len(retired) == 0 && !live[0].Vector.IsRetired {
		f.Tag = history.TagOf(live[0].AddedBy)
	}
	f.PathReused = f.State == New && reused
	f.Cleared = f.State == New && f.Cleared && !reused
	return f
}

func (c *comparison) isMoved(listed *source.File, e *history.File) bool {
	return c.IsMoved != nil && listed.IsKnown() && !e.IsDeleteFile && c.IsMoved(listed, e)
}

func (f *File) weigh(e *history.File, state FileState) {
	if state != New && (precedence[state] > precedence[f.State] || state == f.State && e.Size > f.RegisteredSize) {
		f.State, f.RegisteredSize, f.RegisteredRows, f.IsCopied = state, e.Size, e.Rows, e.IsCopied()
	}
}

// precedence ranks what several entries may say of one file.
var precedence = [...]int{New: 0, Retired: 1, Duplicate: 2, Unchanged: 3, Changed: 4, Gone: 5}

func stateBy(f *source.File, e *history.File, live, isMoved bool) FileState {
	resized := f.IsKnown() && (isMoved || !e.Describes(f))
	switch {
	case live && f.Problem != nil && f.Problem.Code == finding.FileNotFound:
		return Gone
	case live && resized:
		return Changed
	case e.IsDeleteFile:
		return Duplicate
	case resized:
		return New
	case live:
		return Unchanged
	}
	return Retired
}
