package plan

import (
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
)

var writtenByEngine = finding.New(finding.PossiblyRetired,
	"it has field ids and lies in the table's own data folder, so an engine wrote it for a branch, or for a commit that failed, is under way or has expired")

var pathReused = finding.New(finding.PossiblyRetired,
	"the table once had a different file at this path, which was compacted or deleted. This file may repeat its rows")

// possiblyRetired says why a file that the table does not know may repeat rows that it has, or had, all the same.
func (p *planner) possiblyRetired(f *inspect.File) *finding.Finding {
	// A file that could not be examined has no time to go by, and a problem of its own.
	if p.Metadata == nil || p.Options.AcceptPossiblyRetired || !f.IsKnown() {
		return nil
	}
	switch bound, expired := p.lineage.Expired.Bound(f.ModTime); {
	case f.PathReused:
		return pathReused
	case expired && !f.Cleared:
		return finding.New(finding.PossiblyRetired,
			"part of the table's history has expired, and a file last modified by %s may have been registered and then compacted or deleted",
			time.Unix(0, bound).UTC().Format(time.RFC3339))
	case f.Facts.Schema != nil && f.Facts.Schema.HasIDs && follow.InDataFolder(p.Metadata, f.Path):
		return writtenByEngine
	}
	return nil
}
