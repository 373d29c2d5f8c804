package addfiles

import (
	"context"
	"fmt"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

// tableRun is one table's way through a run.
type tableRun struct {
	name  string
	files []*plan.File
	// targets are the own paths of the files that were reached through links.
	targets map[*plan.File]string
	// folder is the part of the lake that was listed for this table.
	folder   string
	obstacle *finding.Finding
	// hasTwin is set if another routed name differs from this one only in case.
	hasTwin bool

	base *catalog.Table
	// loadErr is set if the catalog failed for this table, whose content is then unknown.
	loadErr          error
	namespaceMissing bool
	holdsStrangers   bool
	plan             *plan.Plan
}

func (t *tableRun) add(f *plan.File, target string) {
	if t.files = append(t.files, f); target != "" {
		if t.targets == nil {
			t.targets = map[*plan.File]string{}
		}
		t.targets[f] = target
	}
}

// prepare plans the table. Whatever goes wrong, a panic included, refuses this table alone.
func (t *tableRun) prepare(ctx context.Context, run *Run, scope *Scope) {
	listed := len(t.files)
	if t.loadErr = finding.Guarded(func() error { return t.load(ctx, run) })(); t.loadErr != nil && t.obstacle == nil {
		t.obstacle = finding.New(finding.TableRefused, "the catalog failed for it: %s %s",
			finding.Sentence(run.engine.redactor.Text(t.loadErr)), run.catalog.Remedy(t.loadErr))
	}
	t.files = slices.DeleteFunc(t.files, func(f *plan.File) bool {
		return f.Standing == plan.New && (run.holdsBack(scope, f.ModTime) || scope.Admit != nil && !scope.Admit(t.name, f))
	})
	run.meter.add(listed - len(t.files))
	t.markAliases()

	err := finding.Guarded(func() (err error) {
		if t.obstacle == nil {
			if err := t.readFooters(ctx, run); err != nil {
				return err
			}
		}
		t.plan, err = t.decide(run)
		return err
	})()
	if err != nil {
		t.refuse(run, finding.New(finding.TableRefused, "planning it failed: %s", run.engine.redactor.Text(err)))
	}
}

func (t *tableRun) load(ctx context.Context, run *Run) (err error) {
	if t.base, err = run.catalog.Load(ctx, t.name); err != nil {
		return err
	}
	return t.learn(ctx, run)
}

// learn finds out what there is to know about t.base.
func (t *tableRun) learn(ctx context.Context, run *Run) error {
	if t.base != nil {
		if err := t.markKnown(ctx, run); err != nil {
			return fmt.Errorf("reading which files it has: %w", err)
		}
		return nil
	}
	if len(t.files) == 0 {
		return nil
	}
	exists, err := run.catalog.CheckCreation(ctx, t.name)
	t.namespaceMissing = !exists
	return err
}

func (t *tableRun) decide(run *Run) (*plan.Plan, error) {
	return plan.Make(plan.Input{
		Table: t.name, Options: run.job.optionsFor(t.name), Metadata: t.base.Metadata(),
		NamespaceMissing: t.namespaceMissing, CreateNamespace: run.job.CreateNamespaces, HoldsStrangers: t.holdsStrangers,
		Obstacle: t.obstacle, Files: t.files, Stats: run.spool.newReader(),
	})
}

func (t *tableRun) refuse(run *Run, why *finding.Finding) {
	t.obstacle = why
	// With an obstacle no statistics are read, and nothing else can fail.
	t.plan, _ = t.decide(run)
}

// commonFolder is the deepest folder that holds all the table's files.
func (t *tableRun) commonFolder() string {
	if len(t.files) == 0 {
		return ""
	}
	return location.CommonFolder(t.files[0].Path, t.files[len(t.files)-1].Path)
}
