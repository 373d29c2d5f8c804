package audit

import (
	"cmp"
	"context"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/detect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// The manifests and the data files that are open at once, over all tables.
const manifestsAtOnce, filesAtOnce = 8, 16

// Options are what all tables of an audit share.
type Options struct {
	Source   source.Source
	Router   *route.Router
	Stores   store.Opener
	Redactor finding.Redactor
}

// Auditor judges any number of tables at once, and bounds the reads over all of them.
type Auditor struct {
	Options
	schemas                  detect.Schemas
	manifestTurns, fileTurns turns
}

// New connects to nothing.
func New(options Options) *Auditor {
	return &Auditor{Options: options, manifestTurns: make(turns, manifestsAtOnce), fileTurns: make(turns, filesAtOnce)}
}

// Input is one table, and what the earlier stages made of it.
type Input struct {
	Listed source.Table
	// Naming bears on a source that declares its columns.
	Naming evolve.Naming
	// Table has no metadata if it does not exist. Expected is set if it should, even without files.
	Table    history.Table
	Expected bool
	Diff     diff.Diff
	// Files are those of ToRead, with their facts.
	Files   spill.Run[inspect.File]
	Folders location.FolderRules
	// OpenCopy reads a file with the table's own credentials.
	OpenCopy func(ctx context.Context, path string) (store.OpenFile, error)
	// Converts is set if a file that no entry names any more may have gone in as a copy.
	Converts bool
	ReadData inspect.ReadData
	// OnlyExactBounds bears on repairs alone. See entry.Binding.
	OnlyExactBounds bool
}

var unlisted = finding.New(finding.ReadFailed, "it may lie in the part of the source that could not be listed")

// ToRead returns the files whose facts an audit needs, each as a new one.
func (a *Auditor) ToRead(space *spill.Space, d diff.Diff) (wanted diff.Diff, err error) {
	wanted.Files, err = spill.Write(space, func(add func(diff.File) error) error {
		return d.Files.Each(func(f *diff.File) error {
			if f.State == diff.Late || f.State == diff.Duplicate || a.Router.Removes(f.Path) {
				return nil
			}
			unread := diff.File{File: f.File, State: diff.New}
			if !f.IsKnown() {
				unread.Problem = cmp.Or(f.Problem, unlisted)
			}
			return add(unread)
		})
	})
	wanted.New = wanted.Files.Len()
	return wanted, err
}

// tableAudit is the state of one call of Judge.
type tableAudit struct {
	*Auditor
	Input
	*ledger
	scratch *spill.Space
	shape   *shape
	result  Result
	// shares are by partition, and copyShares by the path of an original.
	shares, copyShares *shares
	// repairs is set if those are wanted, and not the findings.
	repairs *repairs
}

func (a *Auditor) start(space *spill.Space, in Input) *tableAudit {
	return &tableAudit{
		Auditor: a, Input: in, scratch: space.Scratch(), result: Result{Table: in.Listed.Name, Exists: in.Table.Metadata() != nil},
		ledger: &ledger{table: in.Listed.Name, findings: spill.NewSorter[Finding](space), shared: map[finding.Finding]*spread{}},
	}
}

// Judge audits one table. An error means that this table cannot be judged.
func (a *Auditor) Judge(ctx context.Context, space *spill.Space, in Input) (Result, error) {
	t := a.start(space, in)
	defer t.scratch.Release()
	if !in.Listed.Complete {
		t.find("", AuditIncomplete, "a part of the source could not be listed, so it may have more files")
	}
	t.count(lateFiles, in.Diff.Late)
	judge := t.judgeExisting
	if !t.result.Exists {
		judge = t.judgeMissing
	}
	if err := judge(ctx); err != nil {
		return Result{}, err
	}
	return t.finish(t.result)
}

func (t *tableAudit) judgeMissing(context.Context) error {
	err := t.Files.Each(func(f *inspect.File) error {
		if problem := t.problemOf(f, false); problem != nil {
			t.find(f.Path, FileUnreadable, "%s", problem.Cause)
		}
		t.countSource(f)
		return nil
	})
	if t.result.SourceFiles > 0 || t.Expected {
		t.find("", TableMissing, "the table does not exist, and the source has %s in %s for it", rows(t.result.SourceRows), finding.Plural(int(t.result.SourceFiles), "file"))
	}
	return err
}

func (t *tableAudit) judgeExisting(ctx context.Context) (err error) {
	if err := t.takeShape(); err != nil {
		return err
	}
	t.shares, t.copyShares = newShares(t.scratch), newShares(t.scratch)
	sets, err := t.compareSets(ctx)
	if err != nil {
		return err
	}
	if err := cmp.Or(t.checkPastMapping(), t.checkManifests(ctx, sets.live)); err != nil {
		return err
	}
	if err := cmp.Or(t.checkVectors(ctx), t.balanceCopies(ctx, sets.copied)); err != nil {
		return err
	}
	return t.reconcile(ctx, sets)
}

func (t *tableAudit) countSource(f *inspect.File) {
	if f.Rows() > 0 {
		t.result.SourceFiles++
		t.result.SourceRows += f.Rows()
	}
}

func rows(n int64) string { return finding.Plural(int(n), "row") }
