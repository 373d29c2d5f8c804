package entry

import (
	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// checkDoubted is checkFolder for a column whose statistics are set aside or loose.
// Those prove nothing, but a folder that they speak against is not taken on trust.
func (f *PartitionField) checkDoubted(v column.Value, s source) *finding.Finding {
	claim, asClaimed := s.Claimed(), *s.Column
	asClaimed.Nulls, asClaimed.Min, asClaimed.Max, asClaimed.Flaws = claim.Nulls, claim.Min, claim.Max, 0
	asClaimed.Inexact = s.Inexact && !s.Flaws.Has(format.LooseBounds|format.MayBeWide)
	if f.checkFolder(v, source{Column: &asClaimed, nullFree: s.nullFree}) == nil {
		return nil
	}
	return f.unknown("its folder says %s, but the statistics of column %q do not bear that out, and %s", f.format(v), f.Column, whyDoubted(s.Flaws))
}

func whyDoubted(flaws format.Flaws) string {
	if flaws.Has(format.LooseBounds) {
		return "its writer's bounds cover all categories, even those that the file does not hold"
	}
	if flaws.Has(format.MayBeWide) && !flaws.Has(format.SetAside) {
		return "its writer may have widened them"
	}
	return "they contradict themselves, or its writer is known to get them wrong"
}
