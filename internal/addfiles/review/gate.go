package review

import (
	"cmp"
	"fmt"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Check makes sure that after a later plan, made from this diff, the table has each reviewed
// file as it was reviewed, and no change that was not shown. It is for a table that has work.
func (t *Table) Check(p *plan.Plan, d diff.Diff) error {
	check := t.checkFiles
	if t.Additions.isDigest() {
		check = t.checkDigest
	}
	if err := check(p, d); err != nil {
		return err
	}
	return t.checkChanges(p, d)
}

func (t *Table) checkPromise(p *plan.Plan) error {
	if err := t.Promise.CheckKeptBy(p); err != nil {
		return fmt.Errorf("its plan no longer holds, since %s Plan again", finding.Sentence(err.Error()))
	}
	return nil
}

// checkDigest lets nothing pass but the very files that were shown.
func (t *Table) checkDigest(p *plan.Plan, d diff.Diff) error {
	var now Table
	if err := cmp.Or(now.noteUnknownFiles(p, d, 0), t.checkSame("add", t.Additions, now.Additions)); err != nil {
		return err
	}
	return t.checkPromise(p)
}

func (t *Table) checkSame(verb string, shown, now Files) error {
	if now.digest == shown.digest {
		return nil
	}
	return fmt.Errorf("the files to %s in %s are no longer the %d that the plan showed, but %d of which some may differ. "+
		"A plan this large keeps only their digest, so it cannot say which; plan again", verb, t.Folder, shown.Len(), now.Len())
}

func (t *Table) checkFiles(p *plan.Plan, d diff.Diff) error {
	found := 0
	var rejected finding.Row
	err := spill.Join(d.Files, p.Errors, func(f *diff.File, rows []finding.Row) error {
		reviewed, same := t.Additions.exact.Compare(f.Path, f.Hash())
		switch {
		case !reviewed, hasVanished(f, rows):
			return nil
		case !same, f.State == diff.Changed:
			return fmt.Errorf("the reviewed file %s has changed since the plan; plan again", f.Path)
		case len(rows) > 0 && rejected.Finding == nil:
			rejected = rows[0]
		}
		found++
		return nil
	})
	if err != nil {
		return err
	}
	if gone := t.Additions.Len() - found; gone > 0 {
		return fmt.Errorf("%s of the %d reviewed vanished from %s since the plan; plan again", finding.Plural(gone, "file"), t.Additions.Len(), t.Folder)
	}
	if err := t.checkPromise(p); err != nil {
		return err
	}
	if rejected.Finding != nil {
		return fmt.Errorf("its plan no longer holds, since the reviewed file %s is now %s: %s; plan again", rejected.File, rejected.Code, rejected.Cause)
	}
	return nil
}

// checkChanges makes sure that each reviewed entry leaves or has left with its rows, and that no file comes back that was not shown.
func (t *Table) checkChanges(p *plan.Plan, d diff.Diff) error {
	noLonger := func(format, what string) error {
		return fmt.Errorf("its plan no longer holds, since "+format+"; plan again", what)
	}
	if t.Removals.Len() == 0 && p.Done.Len() == 0 && p.Summary == nil {
		return nil
	}
	err := p.Additions.Each(func(a *plan.Addition) error {
		if !t.Additions.isDigest() && !t.Additions.exact.Has(a.Path) {
			return noLonger("%s would now be added too", a.Path)
		}
		return nil
	})
	if t.Removals.isDigest() {
		now, readErr := removalsOf(p, 0)
		return cmp.Or(readErr, t.checkSame("remove", t.Removals, now), err)
	}
	untraced := t.Removals.Len()
	err = cmp.Or(
		spill.Join(d.Live, p.Done, func(e *diff.Entry, done []follow.Change) error {
			leaves := slices.ContainsFunc(done, func(c follow.Change) bool { return c.Leaves && c.AddedBy == e.AddedBy })
			switch shown := t.Removals.exact.Has(e.ID()); {
			case shown && leaves:
				untraced--
			case shown:
				return noLonger("%s was to be removed, and now has to stay", e.Path)
			case leaves:
				return noLonger("%s would now be removed too", e.Path)
			}
			return nil
		}),
		d.Retired.Each(func(e *diff.Entry) error {
			if !t.Removals.exact.Has(e.ID()) {
				return nil
			}
			untraced--
			if !e.IsWithdrawn() && e.Fate != history.Deleted && !e.IsDeleteFile {
				return noLonger("an engine has rewritten %s, which was to be removed", e.Path)
			}
			return nil
		}),
		err,
	)
	// Where expiry has left no trace of a reviewed entry, its rows may be in a compacted file, and a new file may repeat them.
	if err == nil && untraced > 0 && p.Additions.Len() > 0 {
		return noLonger("an engine may have compacted %s that it was to remove", finding.Plural(untraced, "file"))
	}
	return err
}

func hasVanished(f *diff.File, rows []finding.Row) bool {
	return f.Problem != nil && f.Problem.Code == finding.FileNotFound || len(rows) > 0 && rows[0].Code == finding.FileNotFound
}

// Outcome is what became of one table that had work.
type Outcome struct {
	// SnapshotID is that of our last commit to the table, or 0.
	SnapshotID int64
	// Sync is how the table stands after the apply.
	Sync plan.Sync
	// Warnings are about upkeep that failed after the commit.
	Warnings finding.Warnings
	// Failure is nil if the table now has all the reviewed files.
	Failure *finding.Finding
	// Errors are the reviewed files that failure kept out, as far as the lake still has them.
	Errors spill.Run[finding.Row]
}

// Fail is the outcome of a table that did not get its reviewed files.
func (t *Table) Fail(space *spill.Space, table string, d diff.Diff, why *finding.Finding) Outcome {
	rows, err := spill.Write(space, func(add func(finding.Row) error) error {
		return d.Files.Each(func(f *diff.File) error {
			if f.State != diff.New || !t.adds(&f.File) {
				return nil
			}
			return add(finding.Row{File: f.Path, Table: table, Finding: why})
		})
	})
	if err != nil {
		why = finding.New(why.Code, "%s; its files are not in errors_file, since %v", why.Cause, err)
	}
	return Outcome{SnapshotID: t.SnapshotID, Sync: t.Failed(why), Failure: why, Errors: rows}
}

// Failed is how the table stands if its commit fails.
func (t *Table) Failed(why *finding.Finding) plan.Sync {
	return plan.Sync{TableRows: t.Now.TableRows, OutOfSync: "its commit failed: " + why.Cause}
}
