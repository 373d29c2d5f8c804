package addfiles

import (
	"cmp"
	"context"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/verify"
)

// optionsFor leaves a table alone that the state remembers and that the template can no longer name.
func (r *run) optionsFor(listed source.Table) plan.Options {
	options := r.OptionsFor(listed.Name).From(listed.Origin)
	if !r.Router.MayName(listed.Name) {
		options.Mode, options.ExpireAfter = follow.Append, 0
	}
	if options.ConvertFiles && options.ReadData == inspect.Never {
		// Only the values tell whether a file in doubt needs a copy.
		options.ReadData = inspect.WhenNeeded
	}
	return options
}

// recognise plans those tables again that know this source only by an id that other tables have shown to be an earlier one of its own.
// The apply starts out with all such ids, and must come to the same result.
func (r *run) recognise(ctx context.Context, tables []table) {
	known := slices.Clone(r.Identity.Predecessors)
	isKnown := func(id string) bool { return slices.Contains(known, id) }
	for _, t := range tables {
		if id := t.decision.Predecessor; id != "" && !isKnown(id) {
			known = append(known, id)
		}
	}
	r.Identity.Predecessors = known
	for i, t := range tables {
		if slices.ContainsFunc(t.decision.Strangers, isKnown) {
			tables[i] = r.decideOrRefuse(ctx, t, nil, uncounted)
		}
	}
}

// follow decides what the table gives up. On the way it asks storage about the files in doubt.
func (r *run) follow(ctx context.Context, t table) (follow.Decision, error) {
	scratch := t.space.Scratch()
	defer scratch.Release()
	questions, err := follow.Ask(scratch, r.followInput(t))
	var answers follow.Answers
	if err == nil && t.refusal == nil && questions.Unlisted.Len() > 0 {
		answers.Absences, err = r.source().Probe(ctx, scratch, questions.Unlisted)
	}
	if err == nil {
		answers.Suspects, err = r.reread(ctx, scratch, t, "again", questions.Suspects)
	}
	if err == nil {
		answers.Copies, err = r.reread(ctx, scratch, t, "copies", questions.Copies)
	}
	if err != nil {
		return follow.Decision{}, err
	}
	return questions.Decide(t.space.Child(), answers)
}

func (r *run) followInput(t table) follow.Input {
	name, options := t.listed.Name, r.optionsFor(t.listed)
	in := follow.Input{
		Source: t.listed, Diff: t.diff, Admission: t.admission, Identity: r.Identity, Began: r.began, Folders: options.FolderRules(t.base.Metadata()),
		AcceptPossibleReplacement: options.AcceptPossibleReplacement, AcceptPossiblyRetired: options.AcceptPossiblyRetired,
		Expires: options.ExpireAfter > 0 || r.catalog.HidesBranches(t.base) || options.ConvertFiles,
		Scope: follow.Scope{
			Fingerprint: r.Fingerprint, Named: r.NamesFiles(),
			Routes: func(path string) bool { return r.Router.Route(path).Table == name },
			Covers: func(path string) bool { return r.Router.Covers(name, path) },
		},
	}
	if origin := t.listed.Origin; origin != nil && origin.Claims != nil {
		in.Scope.Routes, in.Scope.Covers = origin.Claims, origin.Covers
	}
	if r.Router.HasRemovals() {
		in.Scope.Removes = r.Router.Removes
	}
	if t.loadErr == nil {
		in.Metadata = t.base.Metadata()
	}
	if t.refusal == nil {
		in.Mode, in.Repartitions, in.Reread = options.Mode, plan.Repartitions(in.Metadata, options), options.Rereads(in.Metadata)
	}
	return in
}

// reread reads the footers in question, and compares them with their entries. Each purpose has a cache of its own.
func (r *run) reread(ctx context.Context, scratch *spill.Space, t table, purpose string, asked follow.Comparison) (notes spill.Run[follow.Note], err error) {
	if t.refusal != nil || asked.Footers.Len() == 0 {
		return notes, nil
	}
	files, err := r.inspector.Inspect(ctx, scratch, scratch, inspect.Request{
		Table: t.listed.Name + " " + purpose, Diff: diff.Diff{Files: asked.Footers, New: asked.Footers.Len()}, Done: uncounted,
	})
	if err != nil {
		return notes, err
	}
	suspects, err := spill.Map(scratch, asked.Entries, func(e *diff.Entry) verify.Suspect { return verify.Suspect{Path: e.Key(), Entry: e.File} })
	if err != nil {
		return notes, err
	}
	verdicts, err := r.verify(ctx, scratch, t, t.listed.Name+" "+purpose, suspects, files)
	if err != nil {
		return notes, err
	}
	return spill.Write(scratch, func(add func(follow.Note) error) error {
		return spill.Join(files, verdicts, func(f *inspect.File, verdict []verify.Verdict) error {
			note := follow.Note{Path: f.Path, IsBlank: len(verdict) == 0 && isBlank(f)}
			if len(verdict) > 0 {
				note.Difference, note.Problem = verdict[0].Difference, verdict[0].Problem
			}
			if note == (follow.Note{Path: f.Path}) {
				return nil
			}
			return add(note)
		})
	})
}

// isBlank reports whether a file is known to be one that no table would have taken.
func isBlank(f *inspect.File) bool {
	if problem := cmp.Or(f.Problem, f.Facts.Problem); problem != nil {
		return problem.Code == finding.UnknownFormat || problem.Code == finding.CorruptFile || problem.Code == finding.EncryptedFile
	}
	return f.Rows() == 0
}
