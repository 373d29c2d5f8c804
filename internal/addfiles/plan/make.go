package plan

import (
	"cmp"
	"maps"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// planner is the state of one call of Make.
type planner struct {
	Input
	// space gets the runs of the plan, and scratch those on the way to it.
	space, scratch *spill.Space
	plan           *Plan
	version        int
	repartitions   bool
	// existing is nil if the table is missing.
	existing *evolve.Table
	target   *evolve.Target
	lineage  history.Lineage
	seen     history.Seen

	lessons lessons
	census  map[*format.Schema]int
	views   views
	copies  copies
	// unions are the changes that make one column of two, or that the source declares.
	unions []evolve.Change
	// rehearsals has the questions that copies wait for.
	rehearsals *spill.Sorter[inspect.Doubt]

	stats   inspect.StatsReader
	counts  Counts
	folders folders
	// required are the entries of required_columns that name a column.
	required []string
	// rejected are the error rows so far. The other new files with rows are the candidates.
	rejected spill.Run[finding.Row]
	// unplaced has the questions whose answers might give a rejected file its partition.
	unplaced *spill.Sorter[inspect.Doubt]
	classes  classes
	misreads misreads
	// readable is set once a new file has given a schema. Without one there is no verdict.
	readable bool
	// ownFaults are the rejected rows as they were before a missing table was blamed for them.
	ownFaults spill.Run[finding.Row]
	// formatsCure would have all the table's files checked.
	formatsCure finding.Cure

	groups []*group
	// folded is the resulting schema, which exists even where no shape can be made of it.
	folded *column.Field
	shape  *Shape
	// placer is the one that placed the additions.
	placer   *placer
	refusals []*finding.Finding
	problems []string
	// clashes are the schemas of ORC and Avro files that were rejected for their types.
	clashes []*outlineVerdict

	waiting *waiting
	// waits counts the changes that wait, and firstWait says why the first does. heldBack counts the new files that do.
	waits, heldBack int
	firstWait       string
}

// Make plans one table. An error is one of the runs.
func Make(space *spill.Space, in Input) (*Plan, error) {
	learnt := lessons{keys: in.learntKeys()}
	for {
		p := newPlanner(space, in, learnt)
		again, err := false, p.make()
		if err == nil {
			again, err = p.learn(&learnt)
		}
		p.scratch.Release()
		if err != nil {
			return nil, err
		} else if !again {
			p.plan.FolderKeys = slices.Sorted(maps.Keys(learnt.keys))
			return p.plan, nil
		}
	}
}

func newPlanner(space *spill.Space, in Input, learnt lessons) *planner {
	p := &planner{
		Input: in, lessons: learnt, space: space, scratch: space.Scratch(), plan: &Plan{Table: in.Table, Base: in.Metadata},
		seen:    history.Seen{Now: in.Now, HasExternalFiles: in.Follow.Diff.HasExternalFiles, Partial: in.Follow.Diff.HasOtherFiles},
		folders: newFolders(learnt.folderRules(in)), classes: classes{byKey: map[classKey]*class{}, decisive: map[*format.Schema][]int{}},
		counts: Counts{Files: in.Files.Len()}, repartitions: in.Follow.Repartitions,
	}
	p.unplaced, p.rehearsals = spill.NewSorter[inspect.Doubt](p.scratch), spill.NewSorter[inspect.Doubt](p.scratch)
	p.plan.Warnings, p.plan.AlreadyRegistered.Rows = in.Follow.Warnings, in.Follow.HiddenRows
	if origin := in.Options.Origin; origin != nil {
		p.plan.Origin, p.plan.Edition = origin.Name, origin.Edition
		p.plan.Warnings = p.plan.Warnings.With(origin.Warnings...)
	}
	if p.Refusal == nil {
		p.Refusal = cmp.Or(p.loadTable(), in.Follow.Refusal)
	}
	return p
}

func (p *planner) make() (err error) {
	p.waiting, err = newWaiting(&p.Follow)
	if err == nil {
		err = p.adapt()
	}
	if err == nil {
		err = p.checkVectors()
	}
	if err == nil {
		err = p.screen()
	}
	if err != nil {
		return err
	}
	if p.Refusal != nil {
		p.refusals = []*finding.Finding{p.Refusal}
	} else if err := p.foldUntilStable(); err != nil {
		return err
	}
	for _, step := range []func() error{
		p.refuseUnfitPartitioning, p.refusePartOfAVersion, p.settleChanges, p.refuseHalfUnited,
		p.conclude, p.raiseDoubts, p.describeCauses, p.describeSync, p.planExpiry, p.warnOfSite,
	} {
		if err := cmp.Or(step(), p.space.Stopped()); err != nil {
			return err
		}
	}
	return nil
}

func refusal(format string, args ...any) *finding.Finding {
	return finding.New(finding.TableRefused, format, args...)
}

// loadTable returns what makes the table unfit for any commit, or nil.
func (p *planner) loadTable() *finding.Finding {
	if p.Metadata == nil {
		p.version = cmp.Or(p.Options.FormatVersion, DefaultFormatVersion)
		p.target = evolve.NewTarget(nil, p.Options.Evolution)
		return nil
	}
	p.version = p.Metadata.Version()
	if p.version > MaxFormatVersion {
		return refusal("it has format version %d, and this release writes up to %d; upgrade the provider", p.version, MaxFormatVersion)
	}
	if p.Metadata.Properties()["encryption.key-id"] != "" {
		return refusal("it is an encrypted table, and plain files cannot be added to one; use another table")
	}
	var err error
	p.lineage, err = history.LineageOf(p.Metadata)
	if w := p.lineage.Watermark; w != nil {
		p.plan.SnapshotID = w.SnapshotID
	}
	if err != nil {
		return refusal("%v", err)
	}
	p.existing, err = evolve.TableOf(p.Metadata)
	if err != nil {
		return refusal("its schema cannot be read: %v", err)
	}
	p.target = evolve.NewTarget(p.existing, p.Options.Evolution)
	return nil
}

func (p *planner) warn(code finding.WarningCode, format string, args ...any) {
	p.heed(finding.Warn(code, format, args...))
}

func (p *planner) heed(w finding.Warning) { p.plan.Warnings = p.plan.Warnings.With(w) }
