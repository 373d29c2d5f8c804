package plan

import (
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// placer finds the partitions of files under one shape.
type placer struct {
	*planner
	// final judges against the shape with no change allowed.
	final    *evolve.Target
	modes    map[int]entry.Mode
	bindings map[*format.Schema]*entry.Binding
	outlines map[*format.Schema]*finding.Finding

	lastFolder *folder
	lastValues *entry.FolderValues

	lastDirectory string
	lastStranded  []stranded
}

// place sets the additions, and returns the candidates that cannot be among them, by file index.
func (p *planner) place(classes []*class) (map[int]*finding.Finding, error) {
	if len(p.candidates) == 0 {
		return nil, nil
	}
	pl := placer{
		planner: p, final: evolve.NewTarget(&p.shape.Table, evolve.Options{}),
		bindings: map[*format.Schema]*entry.Binding{}, outlines: map[*format.Schema]*finding.Finding{},
	}
	var warnings []string
	pl.modes, warnings = entry.Modes(p.shape.Root, p.shape.Properties, p.shape.SortOrder)
	for _, w := range warnings {
		p.warn("%s", w)
	}
	for _, c := range classes {
		if c.covered = c.group.Verdict.Allowed(); !c.covered && p.Options.SkipIncompatible {
			alone := p.groupOf(c)
			c.covered = pl.final.Judge(&alone).Allowed()
		}
	}

	failures := map[int]*finding.Finding{}
	p.plan.Additions = make([]Addition, 0, len(p.candidates))
	for _, c := range p.candidates {
		if c.class != nil && !c.class.covered {
			continue
		}
		addition, problem, err := pl.placeFile(c)
		switch {
		case err != nil:
			return nil, err
		case problem != nil:
			failures[c.index] = problem
		default:
			p.plan.Additions = append(p.plan.Additions, addition)
		}
	}
	return failures, nil
}

func (pl *placer) placeFile(c candidate) (a Addition, problem *finding.Finding, err error) {
	a.File = pl.Files[c.index]
	spec := pl.shape.Spec
	var stats *format.Stats
	if c.class == nil {
		if problem = pl.checkOutline(a.Schema); problem != nil {
			return a, problem, nil
		}
	} else {
		if a.Binding = pl.bindings[a.Schema]; a.Binding == nil {
			a.Binding = entry.Bind(a.Schema, pl.final.Match(a.Schema), pl.modes)
			pl.bindings[a.Schema] = a.Binding
		}
		if spec.NeedsStats(a.Binding) {
			if stats, err = pl.Stats(a.File); err != nil {
				return a, nil, err
			}
		}
	}
	if f := pl.folders.of(c.index); f != pl.lastFolder {
		pl.lastFolder, pl.lastValues = f, spec.ReadFolders(f.hive)
	}
	a.Partition, problem = spec.Partition(pl.lastValues, a.Binding, stats, pl.folders.keys)
	if problem == nil && a.Binding != nil {
		problem = pl.checkStranded(a, pl.lastFolder.hive)
	}
	return a, problem, nil
}

// checkOutline stops an ORC or Avro file that plainly would be misread, although it is accepted on trust.
func (pl *placer) checkOutline(outline *format.Schema) *finding.Finding {
	problem, done := pl.outlines[outline]
	if done {
		return problem
	}
	if f := pl.final.Misnamed(outline); f != nil {
		problem = finding.New(finding.FieldIDConflict, "column %q does not have the field id that the table gives it", f.Name)
	} else if f := pl.final.Miscased(outline); f != nil {
		problem = finding.New(finding.SchemaIncompatible, "column %q differs only in case from the table's, so its values would read as null", f.Name)
	} else if len(pl.final.Match(outline)) == 0 {
		problem = finding.New(finding.SchemaIncompatible, "none of its columns has the name of one in the table, so all its values would read as null")
	}
	pl.outlines[outline] = problem
	return problem
}
