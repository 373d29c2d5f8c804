package provider

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// Read refreshes the view from the catalog, and saves a scan for the plan. If nothing has
// changed it returns the very bytes that it was given, which is what -refresh-only goes by.
func (r *registration) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	var model registrationModel
	diags.Append(getModel(ctx, req.State, &model, &model.Arguments)...)
	if diags.HasError() {
		return
	}
	current := loadView(ctx, &model, tablesOf(ctx).prior, diags)
	who := loadIdentity(ctx, req.Private, &model.Arguments, diags)
	limit, more := model.Timeouts.Read(ctx, 0)
	diags.Append(more...)
	if diags.HasError() {
		return
	}
	saved := &savedScan{Cutoff: time.Now().UTC().Truncate(time.Second)}
	defer func() {
		saved.storeIfNew(ctx, resp.Private, diags)
		who.store(ctx, resp.Private, diags)
	}()
	if r.session == nil {
		return
	}

	bounded, cancel := r.bounded(ctx, limit, "read")
	defer cancel()
	saved.Config = model.Hash()
	scan, err := r.plan(bounded, &model.Arguments, who.ofSource(), current.names()...)
	if err != nil {
		saved.Failure = sentence(err)
		return
	}
	defer scan.Close()
	saved.Review, who = scan.Review, who.after(scan.Review)
	preview := scan.Preview
	if model.ErrorsFile == nil {
		preview.Errors = nil
	}
	r.refreshed.put(saved.Config+who.ID, preview)
	if hasNews := current.refresh(scan.Review); !hasNews {
		saved = idleScan(saved.Config, scan.Review)
	}
	current.store(ctx, &resp.State, diags)
	diags.Append(resp.State.SetAttribute(ctx, path.Root("skipped_files"), int64(scan.Review.Skipped))...)
}
