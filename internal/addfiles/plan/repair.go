package plan

import (
	"maps"
	"strconv"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
)

// takeRepairs is for a table that is not refused.
func (p *planner) takeRepairs() {
	if p.Repairs.Unread > 0 {
		p.warn(finding.FileUnverified, "repair_metrics could not read %s, whose entries stay as they are; the audit names them", finding.Plural(p.Repairs.Unread, "file"))
	}
	switch {
	case p.shape != nil:
		p.plan.Repairs = p.Repairs
	case p.Repairs.All.Len() > 0:
		p.warn(finding.OptionIgnored, "repair_metrics is not used, since this release cannot write the table's partition fields")
	}
}

// withProvenance adds to a snapshot's summary where its files and their metrics came from.
func (p *planner) withProvenance(summary map[string]string) map[string]string {
	more := map[string]string{}
	if p.Options.ReadData != inspect.Never && p.plan.Additions.Len() > 0 {
		more[history.ReadDataKey] = p.Options.ReadData.String()
	}
	if version := p.plan.Edition.Version; version != "" && p.rejected.Len()+p.waits == 0 && !p.anyIncompatible() && !p.OmitsErrors {
		more[history.SourceVersionKey] = version
	}
	if n := p.plan.Repairs.Entries(); n > 0 {
		more[history.RepairedKey] = strconv.Itoa(n)
	}
	if len(more) == 0 {
		return summary
	}
	maps.Copy(more, summary)
	return more
}
