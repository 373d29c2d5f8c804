package follow

import (
	"cmp"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

var (
	wasCompacted     = finding.New(finding.FileCompacted, "remove_files names it, but an engine has moved its rows to other files, where they would stay")
	mayBeCompacted   = finding.New(finding.FileCompacted, "remove_files names it, but an engine may have moved its rows to other files in a commit that has expired")
	markedDeleted    = finding.New(finding.PathMarkedDeleted, "a retained snapshot marks this path as deleted, so that an engine's snapshot expiry could delete the file while it is live")
	missingElsewhere = finding.New(finding.FileNotFound, "storage does not have it")
)

// restate gives each file of the diff its final state.
func (d *decider) restate() (err error) {
	in := d.in.Diff
	d.out.Diff = in
	if d.items.Len()+in.Late+in.Unadmitted+d.unwanted == 0 && d.old.IsEmpty() {
		return nil
	}
	out := &d.out.Diff
	out.New, out.Late, out.Unadmitted, out.Duplicates = 0, 0, 0, 0
	d.versions = history.Digest{}
	listed, late := spill.NewWriter[diff.File](d.space), spill.NewWriter[diff.File](d.space)
	items, changes := d.items.Lookup(), d.out.Changes.Lookup()
	err = d.eachFile(func(before *diff.File, _, retired []diff.Entry, note Note) error {
		ofFile, itemsErr := items.Find(before.Path)
		changed, changesErr := changes.Find(before.Path)
		if err := cmp.Or(itemsErr, changesErr); err != nil {
			return err
		}
		f := restated{File: *before, items: ofFile, changes: changed, note: note, isOld: d.isOld(before, retired) && !note.IsBlank}
		if !d.restateFile(&f) {
			return nil
		}
		if f.State == before.State && agreesInSize(&f.File) && note.Problem == nil {
			d.versions = d.versions.Plus(versionOf(&f.File.File))
		}
		out.Count(f.State)
		switch f.State {
		case diff.Late:
			return late.Add(f.File)
		case diff.Unadmitted:
			return nil
		default:
			return listed.Add(f.File)
		}
	})
	var errs [4]error
	var unlisted spill.Run[diff.File]
	out.Files, errs[0] = listed.Finish()
	d.out.Late, errs[1] = late.Finish()
	unlisted, errs[2] = d.unlistedErrors()
	if unlisted.Len() > 0 {
		out.Files, errs[3] = spill.Merge(d.space, out.Files, unlisted)
	}
	if d.retiresOld() && !d.rebuildsAll {
		d.out.HiddenRows = d.past.files.Rows - d.present.Rows
	}
	return cmp.Or(err, cmp.Or(errs[:]...))
}

// retiresOld reports whether the old files count as taken in. Under append they are possibly_retired, as they have always
// been, and the proof only keeps on_possibly_retired_file from adding rows that compacted files still have.
// Our own expiry leaves the originals in the lake, so with that they would all turn into errors.
func (d *decider) retiresOld() bool {
	return d.past.oldAreRetired && (d.in.Mode != Append || d.in.Expires || d.in.AcceptPossiblyRetired && d.census.whole.engineFiles > 0)
}

// restated is a file with all that is known about it.
type restated struct {
	diff.File
	items   []item
	changes []Change
	note    Note
	isOld   bool
}

// restateFile reports whether the file is still part of the diff.
func (d *decider) restateFile(f *restated) bool {
	if d.in.isUnwanted(f.Path) {
		isLive := f.State == diff.Unchanged || f.State == diff.Changed || f.State == diff.Gone
		if !isLive || slices.ContainsFunc(f.items, func(it item) bool { return it.unwanted }) {
			return d.restateUnwanted(f)
		}
		d.unremovable.add(f.Path)
	}
	before := f.File
	if f.note.Difference != "" {
		d.noteDifference(f)
	}
	hasOnlyAPast := f.State != diff.Duplicate && !slices.ContainsFunc(f.items, func(it item) bool { return it.live || it.isRetiredByEngine() }) &&
		(f.State == diff.Retired || isUnregistered(&f.File))
	// A file that is live comes back only in place of that entry, whatever becomes of its earlier ones.
	isLive := f.State == diff.Unchanged || f.State == diff.Changed
	switch {
	case slices.ContainsFunc(f.changes, func(c Change) bool { return c.Returns && (c.Leaves || !isLive) }), f.isOld && d.rebuildsAll:
		d.bringBack(f)
	case f.isOld && d.retiresOld() && !d.isRewritten(&before, f.note) && !d.onceDiffered(&before):
		f.State, f.RegisteredRows = diff.Retired, 0
	case hasOnlyAPast && (d.past.oldAreNew || d.rebuildsAll), d.in.Mode == Overwrite && isUnregistered(&f.File):
		if f.State == diff.Retired {
			f.State = d.in.Admission.StateOf(d.in.Source.Name, &f.File.File)
		}
		f.Cleared, f.PathReused = true, false
	}
	if f.State == diff.New {
		d.checkAddition(f)
	}
	return true
}

func (d *decider) noteDifference(f *restated) {
	if f.State == diff.Unchanged {
		f.State = diff.Changed
		f.Problem = finding.New(finding.FileChanged, "it was written again after it was registered, so queries that reach it may lose rows: %s", f.note.Difference)
	} else {
		f.State, f.PathReused = d.in.Admission.StateOf(d.in.Source.Name, &f.File.File), true
	}
	d.isUnsettled = d.isUnsettled || len(f.changes) == 0 && !d.rebuildsAll
	d.firstChange = min(cmp.Or(d.firstChange, f.ModTime), f.ModTime)
}

// bringBack is for a file that takes the place of its own rows. Whether a plan showed it is for the review to say.
func (d *decider) bringBack(f *restated) {
	f.State, f.Problem, f.Cleared, f.PathReused = diff.New, nil, true, false
	if d.in.Admission.AsOf.Excludes(f.ModTime) {
		f.State = diff.Late
	}
}

func (d *decider) checkAddition(f *restated) {
	if d.in.Mode == Mirror && len(d.moved) > 0 && len(f.changes) == 0 && d.moved[d.in.nameOf(f.Path, f.Size)] {
		d.refuse("%s has the name and size of a file that has left the source. An engine may have deleted rows of that file, and adding this one would bring them back. "+
			`Exclude it, or set mode = "overwrite" to make the table exactly the source`, f.Path)
	}
	if len(d.strays) > 0 && !d.in.AcceptPossibleReplacement {
		if partition, isStray := d.strays[d.in.nameOf(f.Path, f.Size)]; isStray {
			d.out.Holds.Add(partition, possibleReplacement("%s has the name and size of a compacted file that is gone from storage, so the lake may have moved", f.Path))
		}
	}
	isMarked := slices.ContainsFunc(f.items, func(it item) bool { return it.Marked })
	if !isMarked || !CollectsGarbage(d.in.Metadata.Properties()) || !f.Cleared && !d.in.AcceptPossiblyRetired {
		return
	}
	if d.in.Mode == Append {
		f.State, f.Problem = diff.Rejected, markedDeleted
	} else {
		d.refuse("%s has to be added again, but %s. Set the table's property gc.enabled to false", f.Path, markedDeleted.Cause)
	}
}

// restateUnwanted keeps a file that remove_files names only if there is something to say about it.
func (d *decider) restateUnwanted(f *restated) bool {
	var why *finding.Finding
	switch {
	case d.in.Mode == Overwrite, d.rebuildsAll:
	case len(f.changes) == 0 && slices.ContainsFunc(f.items, func(it item) bool { return d.staysCompacted(&it) }):
		why = wasCompacted
	case !f.isOld || d.census.whole.engineFiles == 0 || d.past.oldAreNew:
	case d.past.unwantedToo:
		why = wasCompacted
	case d.past.verdict != intact:
		why = mayBeCompacted
	}
	switch {
	case why != nil:
		f.State, f.Problem = diff.Rejected, why
		return true
	case f.IsKnown():
		d.out.Skipped++
	}
	return false
}

func (d *decider) staysCompacted(it *item) bool {
	return it.unwanted && it.isInEngineFiles() && d.census.of(d.partitionOf(it)).engineFiles > 0 && !d.changes(it)
}

// unlistedErrors are the entries that the source does not list, and that get an error row all the same.
func (d *decider) unlistedErrors() (spill.Run[diff.File], error) {
	files := spill.NewDistinctSorter[diff.File](d.space)
	err := d.items.Each(func(it *item) error {
		f := diff.File{File: source.File{Path: it.Key(), Version: source.UnknownVersion}, RegisteredSize: it.Size, RegisteredRows: it.Rows, IsCopied: it.IsCopied()}
		switch {
		case it.listed:
			return nil
		case it.live && it.standing == gone && !it.unwanted:
			f.State, f.Problem = diff.Gone, missingElsewhere
		case d.staysCompacted(it):
			f.State, f.Problem = diff.Rejected, wasCompacted
		default:
			return nil
		}
		return files.Add(f)
	})
	if err != nil {
		return spill.Run[diff.File]{}, err
	}
	return files.Finish()
}

// eachRegistered visits the files that the source has and the table knows.
func (d *decider) eachRegistered(visit func(path string)) error {
	return d.eachFile(func(f *diff.File, _, _ []diff.Entry, note Note) error {
		if agreesInSize(f) && (f.State == diff.Unchanged || note.Difference == "") {
			visit(f.Path)
		}
		return nil
	})
}
