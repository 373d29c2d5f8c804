package addfiles

import (
	"context"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/audit"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/verify"
)

// findRepairs has the audit find the harmful metrics among the files that stay as they are, so that the two cannot disagree.
func (r *run) findRepairs(ctx context.Context, t table) (verify.Repairs, error) {
	options := r.optionsFor(t.listed)
	if !options.RepairMetrics || t.base == nil || t.refusal != nil || t.decision.Refusal != nil {
		return verify.Repairs{}, nil
	}
	scratch := t.space.Scratch()
	defer scratch.Release()
	staying, err := spill.Write(scratch, func(add func(diff.File) error) error {
		return t.decision.Diff.Files.Each(func(f *diff.File) error {
			if f.State != diff.Unchanged {
				return nil
			}
			return add(*f)
		})
	})
	if err != nil {
		return verify.Repairs{}, err
	}
	wanted, err := r.auditor.ToRead(scratch, diff.Diff{Files: staying})
	if err != nil {
		return verify.Repairs{}, err
	}
	meter := report.StartMeter(r.Progress, "examining entries of "+t.listed.Name, wanted.New)
	defer meter.Stop()
	files, err := r.inspector.Inspect(ctx, scratch, scratch, inspect.Request{Table: t.listed.Name + " registered", Diff: wanted, Done: meter.Add})
	if err != nil {
		return verify.Repairs{}, err
	}
	return r.auditor.Repairs(ctx, t.space.Child(), audit.Input{
		Listed: t.listed, Naming: options.Naming, Table: t.base, Diff: t.diff, Files: files, ReadData: options.ReadData, OnlyExactBounds: options.Engines.NeedsExactBounds(),
	})
}
