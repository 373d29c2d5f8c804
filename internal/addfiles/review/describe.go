package review

import (
	"cmp"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Describe makes a table's share of a review from its plan, but for what NoteFiles adds. folder holds all the table's files.
func Describe(p *plan.Plan, folder string, loadFailed bool) (*Table, error) {
	t := &Table{
		Status: p.Status, Reason: p.Reason, Report: report.Text(p), Warnings: p.Warnings, Exists: p.Base != nil, LoadFailed: loadFailed,
		AlreadyRegistered: p.AlreadyRegistered, Added: p.Added, SnapshotID: p.SnapshotID,
		Now: p.Now, After: p.After, Changes: p.Changes, Folder: folder, Brief: report.BriefOf(p), FolderKeys: p.FolderKeys,
	}
	if p.HasWork() {
		t.Promise = new(p.Promise())
	}
	var err error
	t.Errors, err = finding.TallyOf(p.Errors)
	return t, err
}

// Need is the most files that NoteFiles has to name.
func Need(p *plan.Plan, d diff.Diff) int {
	return d.New + d.Duplicates + p.Errors.Len() + p.Done.Len()
}

// NoteFiles keeps which files a plan is about, given the diff that it was made from. A set of more than room is kept as its digest.
func (t *Table) NoteFiles(p *plan.Plan, d diff.Diff, room int) error {
	var errs [2]error
	t.Removals, errs[0] = removalsOf(p, room)
	if t.Removals.isDigest() {
		var groups spill.FileSetBuilder
		for _, group := range p.Waiting {
			groups.Add(group, 0)
		}
		t.Waiting = groups.Finish()
	}
	if d.New+d.Duplicates+p.Errors.Len() > 0 {
		errs[1] = t.noteUnknownFiles(p, d, room)
	}
	if t.Version = p.Edition.Version; t.Version != "" {
		t.Newest = p.Edition.Time
	}
	return cmp.Or(errs[:]...)
}

func removalsOf(p *plan.Plan, room int) (Files, error) {
	entries := collector{room: room}
	err := p.Done.Each(func(c *follow.Change) error {
		if c.Leaves {
			entries.add(c.ID(), 0)
		}
		return nil
	})
	return entries.finish(), err
}

// FolderOf is the deepest folder that holds all files of a diff, and another folder unless that is "".
func FolderOf(d diff.Diff, other string) (string, error) {
	if d.Files.Len() == 0 {
		return other, nil
	}
	first, firstErr := d.Files.At(0)
	last, lastErr := d.Files.At(d.Files.Len() - 1)
	folder := location.CommonFolder(first.Path, last.Path)
	return location.CommonFolder(folder, cmp.Or(other, folder)), cmp.Or(firstErr, lastErr)
}

func (t *Table) noteUnknownFiles(p *plan.Plan, d diff.Diff, room int) error {
	additions, others := collector{room: room}, collector{room: room}
	err := spill.Join(d.Files, p.Additions, func(f *diff.File, added []plan.Addition) error {
		switch {
		case len(added) > 0:
			additions.add(f.Path, f.Hash())
		case f.State == diff.New || f.State == diff.Duplicate || f.State == diff.Rejected:
			others.add(f.Path, f.Hash())
		default:
			return nil
		}
		t.Newest = max(t.Newest, f.ModTime)
		return nil
	})
	t.Additions, t.Others = additions.finish(), others.finish()
	return err
}
