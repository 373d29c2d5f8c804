package addfiles

import (
	"context"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/verify"
)

// planUntilCertain plans, has the values answer the plan's doubts, and plans again. It ends because a plan asks nothing
// that has been answered. There can be several rounds: a file is given its partition only once its columns have passed.
func (r *run) planUntilCertain(ctx context.Context, t table, scratch *spill.Space, in plan.Input) (*plan.Plan, error) {
	for {
		space := t.space.Child()
		p, err := plan.Make(space, in)
		if err != nil || p.Doubts.Len() == 0 {
			return p, err
		}
		in.Files, err = r.answer(ctx, t.space.Child(), scratch, inspect.Inquiry{Table: in.Table, Files: in.Files, Doubts: p.Doubts})
		space.Release()
		if err != nil {
			return nil, err
		}
	}
}

func (r *run) answer(ctx context.Context, space, scratch *spill.Space, inquiry inspect.Inquiry) (spill.Run[inspect.File], error) {
	meter := report.StartMeter(r.Progress, "reading values for "+inquiry.Table, inquiry.Doubts.Len())
	defer meter.Stop()
	inquiry.Done = meter.Add
	return r.inspector.Answer(ctx, space, scratch, inquiry)
}

// verify compares files with their entries. Where read_data allows, the values decide about metrics that may have come from them.
func (r *run) verify(ctx context.Context, scratch *spill.Space, t table, cacheName string, suspects spill.Run[verify.Suspect], files spill.Run[inspect.File]) (spill.Run[verify.Verdict], error) {
	verdicts, err := verify.Suspects(ctx, scratch, t.base, suspects, files)
	if err != nil || r.optionsFor(t.listed).ReadData == inspect.Never {
		return verdicts, err
	}
	doubts, err := verify.Doubts(scratch, verdicts)
	if err != nil || doubts.Len() == 0 {
		return verdicts, err
	}
	files, err = r.answer(ctx, scratch, scratch, inspect.Inquiry{Table: cacheName, Files: files, Doubts: doubts})
	if err != nil {
		return verdicts, err
	}
	return verify.Suspects(ctx, scratch, t.base, suspects, files)
}
