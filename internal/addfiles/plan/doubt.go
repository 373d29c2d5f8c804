package plan

import (
	"cmp"
	"fmt"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// doubtPartition notes what a file's values would have to tell for it to have a partition. The shape may be gone by the end of the plan.
func (p *planner) doubtPartition(pl *placer, a *Addition) error {
	if a.Binding == nil || a.Copy != nil {
		return nil
	}
	stats, err := pl.stats.Read(&a.File)
	if err != nil {
		return err
	}
	questions := pl.shape.Spec.Doubts(pl.directoryOf(&a.File).values, a.Binding, stats, pl.probes)
	if len(questions) == 0 {
		return nil
	}
	return p.unplaced.Add(inspect.Doubt{Path: a.Path, Questions: questions})
}

// doubter finds the questions about one file after another, in the order of their paths.
type doubter struct {
	*planner
	unplaced, rehearsals *spill.Lookup[inspect.Doubt]
	// probes are those of the final shape.
	probes []*format.Probe
	// curable says of a class whose schema does not fit whether it would, were it proven to have no nulls where the table allows none.
	curable map[*class]bool
}

// raiseDoubts comes after the verdict. It lists what read_data lets the values settle, or else tells the error rows that it could.
func (p *planner) raiseDoubts() error {
	unplaced, err := p.unplaced.Finish()
	rehearsals, more := p.rehearsals.Finish()
	if err = cmp.Or(err, more); err != nil || p.Refusal != nil {
		return err
	}
	d := &doubter{planner: p, unplaced: unplaced.Lookup(), rehearsals: rehearsals.Lookup(), curable: map[*class]bool{}}
	if p.Options.ReadData == inspect.Never && rehearsals.Len() == 0 {
		return d.nameRemedy()
	}
	if p.shape != nil {
		d.probes = p.shape.Spec.Probes()
	}
	additions := p.plan.Additions.Lookup()
	p.plan.Doubts, err = spill.Write(p.space, func(add func(inspect.Doubt) error) error {
		return spill.Join(p.Files, p.plan.Errors, func(f *inspect.File, rows []finding.Row) error {
			added, err := additions.Find(f.Path)
			if err != nil {
				return err
			}
			questions, _, err := d.questions(f, rows, added)
			if err != nil || len(questions) == 0 {
				return err
			}
			return add(inspect.Doubt{Path: f.Path, Questions: questions})
		})
	})
	return err
}

var reading = finding.Set("read_data", "when_needed")

func (d *doubter) nameRemedy() (err error) {
	if d.plan.Errors.Len() == 0 || !d.readable {
		return nil
	}
	rows := d.plan.Errors
	d.plan.Errors, err = spill.Write(d.space, func(add func(finding.Row) error) error {
		return spill.Join(rows, d.Files, func(row *finding.Row, same []inspect.File) error {
			questions, size, err := d.questions(&same[0], []finding.Row{*row}, nil)
			if err != nil || len(questions) == 0 {
				return cmp.Or(err, add(*row))
			}
			return add(d.row(&same[0], row.CuredBy(reading, "; "+reading.String()+" would settle that by reading "+inBytes(size)+" of its values")))
		})
	})
	return err
}

func inBytes(n int64) string {
	if n < 10<<20 {
		return finding.Plural(int(n), "byte")
	}
	return fmt.Sprintf("%d bytes (%d MiB)", n, n>>20)
}

// questions are those that are still open, with the size of their columns. The file has an error row, or is added, or neither.
func (d *doubter) questions(f *inspect.File, rows []finding.Row, added []Addition) (all []format.Question, size int64, err error) {
	if !needsVerdict(f) || f.Facts.Format != format.Parquet || d.possiblyRetired(f) != nil || d.unreadable(f) != nil {
		return nil, 0, nil
	}
	stats, err := d.stats.Read(f)
	if err != nil {
		return nil, 0, err
	}
	unplaced, err := d.unplaced.Find(f.Path)
	rehearsals, more := d.rehearsals.Find(f.Path)
	err = cmp.Or(err, more)
	isCopy := f.Facts.Schema.IsCopy() || len(added) > 0 && added[0].Copy != nil
	switch {
	case len(added) > 0:
		all = append(d.ofColumns(f, stats), d.ofInt96(f)...)
	case len(rows) == 0:
	case slices.Contains(partitionCodes, rows[0].Code) && len(unplaced) > 0:
		for _, doubt := range unplaced {
			all = append(all, doubt.Questions...)
		}
	case rows[0].Code == finding.UnprovenColumn:
		all = d.ofColumns(f, stats)
	case rows[0].Code == finding.SchemaIncompatible:
		all = d.ofTableRequirements(f, stats)
	}
	all = slices.DeleteFunc(all, func(q format.Question) bool { return stats.Answers(q) })
	// What goes into the table has no figure from a suspect footer, if the values can give it.
	goesIn := len(added) > 0 || len(all) > 0
	for leaf := range stats.Columns {
		isWanted := d.Options.ReadData == inspect.Always || goesIn && stats.Columns[leaf].Flaws.InDoubt()
		if isWanted && !isCopy && !f.Facts.Schema.Leaves[leaf].Unused {
			all = append(all, format.Question{Leaf: leaf})
		}
	}
	// A table that is refused as it is would be so whatever its copies are like.
	for i := 0; i < len(rehearsals) && (d.plan.Status != StatusRefused || !d.anyIncompatible()); i++ {
		if q := rehearsals[i].Questions[0]; !slices.ContainsFunc(all, func(asked format.Question) bool { return asked.Probe != nil && asked.Probe.Key == q.Probe.Key }) {
			all = append(all, q)
		}
	}
	if len(added) > 0 && !isCopy {
		// A folder's bucket is taken on trust, but not once its column is read anyway.
		for _, q := range d.shape.Spec.Probing(added[0].Binding, d.probes) {
			if stats.Columns[q.Leaf].FromValues || slices.ContainsFunc(all, func(asked format.Question) bool { return asked.Leaf == q.Leaf }) {
				all = append(all, q)
			}
		}
	}
	all = slices.DeleteFunc(all, func(q format.Question) bool { return stats.Answers(q) })
	return all, stats.SizeOf(all), err
}
