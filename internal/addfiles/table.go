package addfiles

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/overlay"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// table is what the stages have made of one table so far. Each step returns a new one.
type table struct {
	listed source.Table
	// unsifted is set if listed has had own taken out of it.
	unsifted  *source.Table
	own       overlay.Answer
	site      plan.Site
	admission diff.Admission
	// space is above all that the stages use for this table.
	space *spill.Space
	// base is nil if the table is missing. loadErr is set if it could not be read, so that its content is unknown.
	base     *catalog.Table
	loadErr  error
	diff     diff.Diff
	decision follow.Decision
	// refusal keeps every file out, whatever it is like.
	refusal *finding.Finding
	plan    *plan.Plan
	review  *review.Table
	// hasTwin is set if another table's name differs from this one's only in case.
	hasTwin bool
}

// planTable takes one table through the stages. Whatever goes wrong, a panic included, refuses this table alone.
func (r *run) planTable(ctx context.Context, listed source.Table, admission diff.Admission, done func(files int)) table {
	t := table{listed: listed, admission: admission.For(listed), space: r.space.Child(), refusal: listed.Refusal}
	err := finding.Guarded(func() (err error) {
		t.base, err = r.catalog.Load(ctx, listed.Name)
		if err != nil || listed.Err != nil {
			return cmp.Or(err, listed.Err)
		}
		t, err = r.compare(ctx, t)
		return err
	})()
	if err != nil {
		done(listed.Files.Len())
		return r.refuseUnloaded(t, err)
	}
	return r.decideOrRefuse(ctx, t, nil, done)
}

// compare reads the history of t.base, and makes the diff.
func (r *run) compare(ctx context.Context, t table) (_ table, err error) {
	scratch := t.space.Scratch()
	defer scratch.Release()
	if t.unsifted != nil {
		t.listed, t.unsifted, t.own = *t.unsifted, nil, overlay.Answer{}
	}
	var files history.Files
	if t.base != nil {
		if t.base, files, err = r.readHistory(ctx, scratch, t.base); err != nil {
			return t, fmt.Errorf(historyFailed, err)
		}
		t.refusal = cmp.Or(t.refusal, files.Misnumbered)
	}
	if t.site, err = r.locate(ctx, t); err != nil {
		return t, err
	}
	if t, err = r.makeDiff(ctx, scratch, t, files); err != nil {
		return t, err
	}
	if t.own, err = r.sift(ctx, t); err == nil && t.own.Source.Name != "" {
		t.unsifted, t.listed, t.refusal = new(t.listed), t.own.Source, cmp.Or(t.refusal, t.own.Refusal)
		t, err = r.makeDiff(ctx, scratch, t, files)
	}
	if err == nil && t.refusal == nil {
		t.refusal, err = r.checkNumbering(ctx, scratch, t)
	}
	if err == nil {
		t.site, err = r.survey(t)
	}
	return t, err
}

func (r *run) makeDiff(ctx context.Context, scratch *spill.Space, t table, files history.Files) (_ table, err error) {
	in := diff.Input{Source: t.listed, History: files, TableLocation: t.site.Location, Admission: t.admission, IsMoved: r.optionsFor(t.listed).Moves(t.base.Metadata())}
	untraced := t.space.Child()
	t.diff, err = diff.Compare(untraced, in)
	if err != nil || t.diff.Unmatched == 0 {
		return t, err
	}
	// The table has paths that the source did not list. The source knows whether it has those files under other ones.
	untraced.Release()
	traces, err := r.trace(ctx, scratch, t, in.History)
	if err != nil {
		return t, fmt.Errorf(historyFailed, err)
	}
	in.Traces, t.refusal = traces.Files, cmp.Or(t.refusal, traces.Refusal)
	t.diff, err = diff.Compare(t.space.Child(), in)
	return t, err
}

const historyFailed = "reading which files it has: %w"

func (r *run) trace(ctx context.Context, scratch *spill.Space, t table, files history.Files) (source.Traces, error) {
	const clockSkew = 10 * time.Minute
	unlisted, err := diff.Unlisted(scratch, t.listed, files)
	if err != nil {
		return source.Traces{}, err
	}
	lately := !time.UnixMilli(t.base.Metadata().LastUpdatedMillis()).Before(r.began.Add(-clockSkew))
	traces, err := r.source().Trace(ctx, scratch, source.Query{Table: t.listed, Stored: unlisted, LookAgain: lately})
	if err == nil {
		traces.Files, err = t.own.Disown(scratch, traces.Files)
	}
	return traces, err
}

// decide finds what has to leave, inspects the new files, and plans. overrule, if set, refuses the table once its files have been read.
func (r *run) decide(ctx context.Context, t table, overrule *finding.Finding, done func(files int)) (_ table, err error) {
	scratch := t.space.Scratch()
	defer scratch.Release()
	t.refusal = cmp.Or(t.refusal, t.site.Refusal)
	t.decision, err = r.follow(ctx, t)
	if err != nil {
		return t, err
	}
	name, options, d := t.listed.Name, r.optionsFor(t.listed), t.decision.Diff
	done(t.listed.Files.Len() + t.own.Own.Len() - d.New)
	files, err := r.inspect(ctx, scratch, t, inspect.Request{Table: name, Diff: d, CountAvroRows: options.AcceptUnchecked || options.Checks(format.Avro), LimitsSchemas: true, Done: done})
	if errors.Is(err, inspect.ErrTooVaried) {
		t.refusal, files, err = finding.New(finding.TableRefused, "%v", err).About("Too many distinct schemas"), inspect.Unread(d), nil
	}
	if err != nil {
		return t, err
	}
	t.refusal = cmp.Or(overrule, t.refusal)
	repairs, err := r.findRepairs(ctx, t)
	if err != nil {
		return t, err
	}
	t.plan, err = r.planUntilCertain(ctx, t, scratch, plan.Input{
		Table: name, Options: options, Metadata: t.base.Metadata(), Site: t.site, CreateNamespace: r.CreateNamespaces,
		Refusal: t.refusal, Files: files, Follow: t.decision, Repairs: repairs, OmitsErrors: t.admission.Rejects != nil && t.admission.Rejects(name),
		LearntKeys: t.admission.FolderKeys, HidesBranches: r.catalog.HidesBranches(t.base), Clock: t.admission.AsOf.Earlier(source.Cutoff{Time: r.began}).Time, Now: time.Now(),
	})
	if err != nil {
		return t, err
	}
	folder, err := t.folder()
	if err == nil {
		t.review, err = review.Describe(t.plan, folder, t.loadErr != nil)
	}
	return t, err
}

// folder holds all that the source needs in order to give the table again.
func (t table) folder() (string, error) {
	if origin := t.listed.Origin; origin != nil && origin.Root != "" {
		return origin.Root, nil
	}
	return review.FolderOf(t.diff, t.decision.Folder)
}

// inspect reads nothing for a refused table, and nothing again that an earlier plan of the table was to add.
func (r *run) inspect(ctx context.Context, scratch *spill.Space, t table, request inspect.Request) (files spill.Run[inspect.File], err error) {
	if t.refusal != nil || t.decision.Refusal != nil {
		request.Done(request.Diff.New)
		return inspect.Unread(request.Diff), nil
	}
	if t.plan != nil {
		request.Earlier, err = spill.Map(scratch, t.plan.Additions, (*plan.Addition).AsInspected)
		if err != nil {
			return files, err
		}
	}
	return r.inspector.Inspect(ctx, t.space.Child(), scratch, request)
}
