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

// Describe makes a table's share of a review from its plan, and the diff that this was made from. folder holds all the table's files.
func Describe(p *plan.Plan, d diff.Diff, folder string, loadFailed bool) (*Table, error) {
	t := &Table{
		Status: p.Status, Reason: p.Reason, Report: report.Text(p), Warnings: p.Warnings, Exists: p.Base != nil, LoadFailed: loadFailed,
		AlreadyRegistered: p.AlreadyRegistered, Added: p.Added, SnapshotID: p.SnapshotID,
		Now: p.Now, After: p.After, Changes: p.Changes, Folder: folder, Brief: report.BriefOf(p),
	}
	if p.HasWork() {
		t.Promise = new(p.Promise())
	}
	var errs [3]error
	t.Errors, errs[0] = finding.TallyOf(p.Errors)
	t.Removals, errs[1] = removalsOf(p)
	if d.New+d.Duplicates+p.Errors.Len() > 0 {
		errs[2] = t.noteUnknownFiles(p, d)
	}
	if t.Version = p.Edition.Version; t.Version != "" {
		t.Newest = p.Edition.Time
	}
	return t, cmp.Or(errs[:]...)
}

func removalsOf(p *plan.Plan) (spill.FileSet, error) {
	var entries spill.FileSetBuilder
	err := p.Done.Each(func(c *follow.Change) error {
		if c.Leaves {
			entries.Add(c.ID(), 0)
		}
		return nil
	})
	return entries.Finish(), err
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

func (t *Table) noteUnknownFiles(p *plan.Plan, d diff.Diff) error {
	var additions, others spill.FileSetBuilder
	err := spill.Join(d.Files, p.Additions, func(f *diff.File, added []plan.Addition) error {
		switch {
		case len(added) > 0:
			additions.Add(f.Path, f.Hash())
		case f.State == diff.New || f.State == diff.Duplicate || f.State == diff.Rejected:
			others.Add(f.Path, f.Hash())
		default:
			return nil
		}
		t.Newest = max(t.Newest, f.ModTime)
		return nil
	})
	t.Additions, t.Others = additions.Finish(), others.Finish()
	return err
}
