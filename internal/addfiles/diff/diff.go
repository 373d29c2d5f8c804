package diff

import (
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
	// Traces are the source's answers about the paths that Unlisted returned.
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
	// HasExternalFiles is set if the table has or had files from outside both the source and its own location.
	HasExternalFiles bool
	// HasOtherFiles is set if the table has or had any data file that is not in Files.
	HasOtherFiles bool
}

// Unlisted returns the paths in a history that the source's list lacks, letter for letter.
func Unlisted(space *spill.Space, listed source.Table, files history.Files) (spill.Run[source.Stored], error) {
	unlisted := spill.NewDistinctSorter[source.Stored](space)
	for _, part := range partsOf(files) {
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

type part struct {
	files spill.Run[history.File]
	live  bool
}

func partsOf(files history.Files) []part { return []part{{files.Live, true}, {files.Retired, false}} }

// Compare makes the diff. Its files go to space.
func Compare(space *spill.Space, in Input) (Diff, error) {
	c := &comparison{Input: in, scratch: space.Scratch()}
	defer c.scratch.Release()
	files, entries, err := c.resolve()
	if err != nil {
		return Diff{}, err
	}
	linked := false
	c.diff.Files, err = spill.Write(space, func(add func(File) error) error {
		return spill.Join(files, entries, func(listed *source.File, entries []entry) error {
			f := classify(*listed, entries)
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

// entry is a file of the history, under the path that the source has for it.
type entry struct {
	history.File
	live bool
}

func (e *entry) Transcode(c *spill.Coder) {
	e.File.Transcode(c)
	c.Bool(&e.live)
}

var notFound = finding.New(finding.FileNotFound, "the source does not have it")

// resolve applies the traces. It returns the source's files with those that it did not list but should have, and the history in the source's spelling.
func (c *comparison) resolve() (files spill.Run[source.File], entries spill.Run[entry], err error) {
	unlisted, respelled := spill.NewDistinctSorter[source.File](c.scratch), spill.NewSorter[entry](c.scratch)
	for _, part := range partsOf(c.History) {
		err = spill.Join(part.files, c.Traces, func(stored *history.File, traces []source.Trace) error {
			e := entry{File: *stored, live: part.live}
			if len(traces) == 0 {
				return respelled.Add(e)
			}
			e.Path = traces[0].File.Path
			if f, isOurs := c.unlistedFile(e, traces[0]); isOurs {
				if err := unlisted.Add(f); err != nil {
					return err
				}
			} else if traces[0].Whereabouts != source.Listed {
				return nil
			}
			return respelled.Add(e)
		})
		if err != nil {
			return files, entries, err
		}
	}
	files, err = unlisted.Finish()
	if err == nil {
		files, err = spill.Merge(c.scratch, c.Source.Files, files)
	}
	if err == nil {
		entries, err = respelled.Finish()
	}
	return files, entries, err
}

// unlistedFile returns the record of a live file that belongs in the diff though the list lacks it.
func (c *comparison) unlistedFile(e entry, trace source.Trace) (f source.File, isOurs bool) {
	switch f = trace.File; {
	case trace.Whereabouts == source.Listed, e.IsDeleteFile:
		return f, false
	case trace.Whereabouts == source.Elsewhere:
		c.diff.HasOtherFiles = true
		c.diff.HasExternalFiles = c.diff.HasExternalFiles || !c.isInTableLocation(f.Path)
		return f, false
	case !e.live:
		c.diff.HasOtherFiles = true
		return f, false
	case trace.Whereabouts == source.Absent:
		f.Version = source.UnknownVersion
		if c.Source.Complete {
			f.Problem = notFound
		}
	}
	return f, true
}

func (c *comparison) isInTableLocation(path string) bool {
	home := strings.TrimSuffix(c.TableLocation, "/") + "/"
	return strings.HasPrefix(path, home) || strings.HasPrefix(path, location.Respell(home, path))
}

// classify gives the same answer in whatever order the entries come.
func classify(listed source.File, entries []entry) File {
	f := File{File: listed}
	for _, e := range entries {
		state := stateBy(&listed, e)
		if state == New {
			f.PathReused = true
		} else if precedence[state] > precedence[f.State] || state == f.State && e.Size > f.RegisteredSize {
			f.State, f.RegisteredSize, f.RegisteredRows = state, e.Size, e.Rows
		}
	}
	f.PathReused = f.PathReused && f.State == New
	return f
}

// precedence ranks what several entries may say of one file.
var precedence = [...]int{New: 0, Retired: 1, Duplicate: 2, Unchanged: 3, Changed: 4, Gone: 5}

func stateBy(f *source.File, e entry) FileState {
	resized := f.IsKnown() && f.Size != e.Size
	switch {
	case e.live && f.Problem != nil && f.Problem.Code == finding.FileNotFound:
		return Gone
	case e.live && resized:
		return Changed
	case e.IsDeleteFile:
		return Duplicate
	case resized:
		return New
	case e.live:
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
