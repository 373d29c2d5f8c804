package addfiles

import (
	"context"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/commit"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
)

// expire follows a table's commit. Its failure only warns, since the table's rows are right.
func (r *run) expire(ctx context.Context, t table, shown *review.Table) finding.Warnings {
	if !shown.Promise.Expires || !t.plan.Expires {
		return nil
	}
	olderThan := time.Now().Add(-r.optionsFor(t.listed).ExpireAfter)
	err := finding.Guarded(func() error {
		return commit.Expire(ctx, commit.Options{Catalog: r.catalog, Listings: r.cache}, t.listed.Name, olderThan)
	})()
	if err == nil {
		return nil
	}
	return finding.Warnings{finding.Warn(finding.ExpirySkipped, "its old snapshots were not all removed, and the next apply tries again: %s", r.redactor.Line(err))}
}
