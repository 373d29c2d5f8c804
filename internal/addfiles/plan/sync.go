package plan

import (
	"cmp"
	"fmt"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
)

// describeSync says how the table stands to its source, now and once the plan is carried out.
func (p *planner) describeSync() error {
	plan, changes := p.plan, &p.plan.Changes
	if p.waits > 0 {
		p.warn(finding.ChangeWaits, "%s cannot be removed or replaced yet %s", finding.Plural(p.waits, "file"), p.firstWait)
	}
	why, err := p.whyOutOfSync()
	if why == p.Follow.Drift {
		plan.Drift = finding.Plain(why)
	}
	plan.After = Sync{TableRows: p.Follow.TableRows + plan.Added.Rows - changes.Removed.Rows - changes.Replaced.Rows, OutOfSync: finding.Plain(why)}
	plan.Now = Sync{TableRows: p.Follow.TableRows, OutOfSync: plan.After.OutOfSync}
	if plan.Additions.Len()+plan.Done.Len() > 0 {
		plan.Now.OutOfSync = fmt.Sprintf("it waits for an apply that adds %s and removes %d", finding.Plural(plan.Additions.Len(), "file"), plan.Removals.Len())
	} else if plan.Commits() && p.followsDeclaration() {
		plan.Now.OutOfSync = "it waits for an apply that gives it its source's columns"
	}
	return err
}

func (p *planner) whyOutOfSync() (string, error) {
	plan := p.plan
	switch {
	case plan.Status == StatusRefused:
		return "it is refused: " + plan.Cause, nil
	case plan.Status == StatusNotCreated && len(plan.Causes.All()) > 0:
		return cannotCreate + ": " + plan.Causes.All()[0].Cause, nil
	case plan.Status == StatusNotCreated:
		return cannotCreate, nil
	case plan.Errors.Len() > 0:
		first, err := plan.Errors.At(0)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("it has errors for %s (first: %s, %s)", finding.Plural(plan.Errors.Len(), "file"), first.File, first.Code), nil
	case p.waits > 0:
		return fmt.Sprintf("%s cannot be removed or replaced yet", finding.Plural(p.waits, "file")), nil
	case p.Follow.Late.Len() > 0:
		return cmp.Or(p.Follow.Drift, fmt.Sprintf("it lacks %s newer than as_of or the last refresh", finding.Plural(p.Follow.Late.Len(), "file"))), nil
	}
	return p.Follow.Drift, nil
}

// planExpiry comes last, since snapshots are the evidence for whatever is held back.
func (p *planner) planExpiry() error {
	if p.Options.ExpireAfter == 0 || p.Metadata == nil || p.plan.Status != StatusRegistered {
		return nil
	}
	toBeHeld, err := p.Follow.Late.Find(func(f *diff.File) bool { return p.Follow.Holds.OfFolder(f.Path) != nil })
	switch {
	case p.HidesBranches:
		p.warn(finding.ExpirySkipped, "expire_snapshots_after is not used on this catalog, whose other branches may need the snapshots' files")
	case p.waits+p.heldBack > 0, toBeHeld != nil:
		p.warn(finding.ExpirySkipped, "no snapshot expires while files are held back or a change waits")
	default:
		p.plan.Expires = true
		_, p.plan.IsExpiryDue = history.Expirable(p.Metadata, p.Clock.Add(-p.Options.ExpireAfter))
	}
	return err
}
