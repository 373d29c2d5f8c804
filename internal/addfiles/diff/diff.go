package diff

import (
	"cmp"
	"strings"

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
}

// Admission says which new files a run takes up. The others are left out of the diff. The zero Admission takes all.
type Admission struct {
	AsOf source.Cutoff
	// Admits, if set, is asked about each new file that is not too late. It must be pure.
	Admits func(table, path string) bool
}

// Diff is a table's files with their states.
type Diff struct {
	Files spill.Run[File]
	// New counts those of that state, and Late the new ones that the cut-off left out.
	New, Late int
	// Duplicates counts those of that state.
	Duplicates int
	// Unmatched counts the entries of the history that are about no file of the diff and that no trace accounts for.
	Unmatched int
	// HasExternalFiles is set if the table has or had files from outside both the source and its own location.
	HasExternalFiles bool
	// HasOtherFiles is set if the table has or had any data file that is not in Files.
	HasOtherFiles bool
}

// Unlisted returns the paths in a history that the source's list lacks, letter for letter.
func Unlisted(space *spill.Space, listed source.Table, files history.Files) (spill.Run[source.Stored], error) {
	unlisted := spill.NewDistinctSorter[source.Stored](space)
	for _, part := range []part{{files.Live, true}, {files.Retired, false}} {
		err := spill.Join(part.files, listed.Files, func(f *history.File, same []source.File) error {
			if len(same) > 0 {
				return nil
			}
			return unlisted.Add(source.Stored{Path: f.Path, Size: f.Size, Live: part.live})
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
	files, held, err := c.resolve()
	if err != nil {
		return Diff{}, err
	}
	c.diff.Unmatched = held.Live.Len() + held.Retired.Len()
	linked, retiredFiles := false, held.Retired.Lookup()
	c.diff.Files, err = spill.Write(space, func(add func(File) error) error {
		return spill.Join(files, held.Live, func(listed *source.File, live []history.File) error {
			retired, err := retiredFiles.Find(listed.Path)
			if err != nil {
				return err
			}
			c.diff.Unmatched -= len(live) + len(retired)
			f := classify(listed, live, retired)
			if f.State == Duplicate {
				c.diff.Duplicates++
			}
			if f.State == New && !c.admit(&f) {
				return nil
			}
			linked = linked || f.Target != ""
			return add(f)
		})
	})
	if err == nil && linked {
		err = c.markDuplicates(space)
	}
	return c.diff, err
}

// comparison is the state of one call of Compare.
type comparison struct {
	Input
	scratch *spill.Space
	diff    Diff
}

var notFound = finding.New(finding.FileNotFound, "the source does not have it")

// resolve applies the traces. It returns the source's files with those that it did not list but should have, and the history in the source's spelling.
func (c *comparison) resolve() (files spill.Run[source.File], held history.Files, err error) {
	if c.Traces.Len() == 0 {
		return c.Source.Files, c.History, nil
	}
	unlisted := spill.NewDistinctSorter[source.File](c.scratch)
	held.Live, err = c.respell(part{c.History.Live, true}, unlisted)
	if err == nil {
		held.Retired, err = c.respell(part{c.History.Retired, false}, unlisted)
	}
	if err == nil {
		files, err = unlisted.Finish()
	}
	if err == nil {
		files, err = spill.Merge(c.scratch, c.Source.Files, files)
	}
	return files, held, err
}

// respell keeps the entries that are about a file of the diff, each under that file's path.
func (c *comparison) respell(p part, unlisted *spill.Sorter[source.File]) (spill.Run[history.File], error) {
	return spill.Sort(c.scratch, func(add func(history.File) error) error {
		return spill.Join(p.files, c.Traces, func(stored *history.File, traces []source.Trace) error {
			if len(traces) == 0 {
				return add(*stored)
			}
			entry, trace := *stored, traces[0]
			entry.Path = trace.File.Path
			switch {
			case trace.Whereabouts == source.Listed:
				return add(entry)
			case entry.IsDeleteFile:
				return nil
			case trace.Whereabouts == source.Elsewhere || !p.live:
				c.diff.HasOtherFiles = true
				c.diff.HasExternalFiles = c.diff.HasExternalFiles || trace.Whereabouts == source.Elsewhere && !c.isInTableLocation(entry.Path)
				return nil
			}
			return cmp.Or(add(entry), unlisted.Add(c.recordOf(trace)))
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

func (c *comparison) isInTableLocation(path string) bool {
	home := strings.TrimSuffix(c.TableLocation, "/") + "/"
	return strings.HasPrefix(path, home) || strings.HasPrefix(path, location.Respell(home, path))
}

// classify gives the same answer in whatever order the entries come.
func classify(listed *source.File, live, retired []history.File) File {
	f := File{File: *listed}
	for _, e := range live {
		f.weigh(e, stateBy(listed, e, true))
	}
	for _, e := range retired {
		f.weigh(e, stateBy(listed, e, false))
	}
	f.PathReused = f.State == New && len(retired) > 0
	return f
}

func (f *File) weigh(e history.File, state FileState) {
	if state != New && (precedence[state] > precedence[f.State] || state == f.State && e.Size > f.RegisteredSize) {
		f.State, f.RegisteredSize, f.RegisteredRows = state, e.Size, e.Rows
	}
}

// precedence ranks what several entries may say of one file.
var precedence = [...]int{New: 0, Retired: 1, Duplicate: 2, Unchanged: 3, Changed: 4, Gone: 5}

func stateBy(f *source.File, e history.File, live bool) FileState {
	resized := f.IsKnown() && f.Size != e.Size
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

// admit counts a new file, and reports whether the run takes it up.
func (c *comparison) admit(f *File) bool {
	switch a := c.Admission; {
	case a.AsOf.Excludes(f.ModTime):
		c.diff.Late++
		return false
	case a.Admits != nil && !a.Admits(c.Source.Name, f.Path):
		return false
	}
	c.diff.New++
	return true
}
