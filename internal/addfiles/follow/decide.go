package follow

import (
	"cmp"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// decider is the state of one call of Decide.
type decider struct {
	*survey
	// space gets the runs of the decision, and scratch those on the way to it.
	space, scratch *spill.Space
	out            Decision
	census         *censuses
	past           past
	unrecorded     unrecorded
	// rebuilds are the partitions whose compacted files give way to the source's. rebuildsAll is set if the whole table's do.
	rebuilds    map[string]bool
	rebuildsAll bool
	// moved has the names of the files that the source has dropped, and of which an engine may have deleted rows.
	moved map[fileName]bool
	// strays has the partitions of the compacted files that are gone from a place outside today's pattern.
	strays map[fileName]string
	// signs say, by tag, why this source's new files may repeat the rows of others. isDoubted is the next value of history.Source.Doubted.
	signs     map[history.Tag]string
	isDoubted bool
	notices
}

// Decide makes the decision. Its runs go to space.
func (q Questions) Decide(space *spill.Space, answers Answers) (Decision, error) {
	d := &decider{
		survey: new(*q.survey), space: space, scratch: space.Scratch(),
		rebuilds: map[string]bool{}, moved: map[fileName]bool{}, strays: map[fileName]string{}, signs: map[history.Tag]string{},
	}
	defer d.scratch.Release()
	for _, step := range []func() error{
		func() error { return d.takeAnswers(answers) }, d.weigh, d.reread, d.chooseRebuilds, d.chooseChanges, d.keepToTheLog, d.holdRelocated, d.holdFolders,
		d.holdRetiredParts, func() error { return d.holdCopies(q.lookalikes, answers.Copies) }, d.holdPredecessors, d.restate,
	} {
		if err := step(); err != nil {
			return Decision{}, err
		}
	}
	if d.out.Refusal != nil && d.in.Mode != Append {
		return q.refused(space, answers, d.out.Refusal)
	}
	d.out.Repartitions, d.out.IsShared = d.in.Repartitions, d.isShared()
	d.conclude()
	return d.out, nil
}

// refused describes the table as it is, since none of the changes will be made.
func (q Questions) refused(space *spill.Space, answers Answers, why *finding.Finding) (Decision, error) {
	in, p, s := *q.survey.in, *q.survey.provenance, *q.survey
	in.Mode, in.Repartitions = Append, false
	p.in, s.provenance, q.survey = &in, &p, &s
	decision, err := q.Decide(space, answers)
	decision.Refusal, decision.Warnings = why, nil
	return decision, err
}

func (d *decider) takeAnswers(answers Answers) (err error) {
	if answers.Suspects.Len() > 0 {
		d.survey, err = d.provenance.survey(d.scratch, answers.Suspects)
	}
	if err != nil || answers.Absences.Len() == 0 {
		return err
	}
	items := d.items
	d.items, err = spill.Write(d.scratch, func(add func(item) error) error {
		return spill.Join(items, answers.Absences, func(surveyed *item, absences []source.Absence) error {
			it := *surveyed
			if len(absences) > 0 && it.standing == unnamed && it.isLakeFile() {
				d.takeAbsence(&it, absences[0].Problem)
			}
			return add(it)
		})
	})
	return err
}

func (d *decider) takeAbsence(it *item, problem *finding.Finding) {
	switch {
	case problem.Code == finding.FileNotFound:
		it.standing = gone
	case d.in.Mode == Overwrite, it.own && d.in.Mode == Mirror, it.unwanted:
		// It leaves either way.
	case problem.Code == finding.AccessDenied:
		d.unreachable.add(it.Path)
		if i := d.record.Index(it.tag); i >= 0 && !it.own && d.record.Sources[i].Pattern == d.in.Scope.Pattern {
			d.suspect(it.tag, "storage did not say whether its file %s still exists", it.Key())
		}
	default:
		d.refuse("it has the file %s, which this source does not name, and storage did not say whether that still exists: %s Plan again",
			it.Path, finding.Sentence(problem.Cause))
	}
}

func (d *decider) weigh() (err error) {
	d.census, err = d.takeCensus()
	if err == nil && d.in.Metadata != nil {
		d.past, err = d.judgePast(&d.census.whole)
	}
	if err == nil {
		d.past.newer, err = d.newerHidden(d.past)
	}
	if err == nil {
		err = d.findUnrecorded()
	}
	return err
}

func (d *decider) refuse(format string, args ...any) {
	d.out.Refusal = cmp.Or(d.out.Refusal, finding.New(finding.TableRefused, format, args...).About("Following the lake could lose or double rows"))
}

// chooseChanges decides about each entry.
func (d *decider) chooseChanges() (err error) {
	d.out.Changes, err = spill.Write(d.space, func(add func(Change) error) error {
		return d.items.Each(func(it *item) error {
			if !d.changes(it) {
				d.noteKept(it)
				return nil
			}
			return add(d.changeOf(it))
		})
	})
	d.out.IsWhole = d.out.IsWhole || d.rebuildsAll
	if err != nil || d.in.Source.Complete {
		return err
	}
	why := possibleReplacement("part of the table's folder could not be examined, so nothing is removed from it")
	if d.rebuildsAll {
		d.out.Waits.Add(AnyPartition, why)
	}
	return d.out.Changes.Each(func(c *Change) error {
		d.out.Waits.Add(c.Group, why)
		return nil
	})
}

// changes reports whether a live entry leaves, or the rows of a retired one do.
func (d *decider) changes(it *item) bool {
	if !it.live {
		if d.in.Mode == Overwrite {
			return !it.IsWithdrawn() && d.rebuildsAll
		}
		return it.own && it.Fate == history.Compacted && d.isRebuilt(it)
	}
	if !d.wantsOut(it) {
		return false
	}
	if releases := d.in.Admission.Releases; releases == nil || releases(d.in.Source.Name, it.ID(), d.groupOf(it)) {
		return true
	}
	// No plan showed it. A lake's file, or an insert, can stay by itself; any other holds rows of files that are to come back.
	if d.in.isOutdated(it) || !it.isLakeFile() && it.origin != insert {
		d.out.Waits.Add(d.groupOf(it), possibleReplacement("its partition gained %s after the plan, and the plan did not show that file's removal", it.Path))
		return true
	}
	return false
}

func (d *decider) wantsOut(it *item) bool {
	switch {
	case it.unwanted:
		return true
	case d.in.Mode == Append:
		return false
	case !it.isLakeFile():
		return d.in.Mode == Overwrite || it.mayBeCompaction() && d.isRebuilt(it)
	case it.standing == unnamed:
		return it.own || d.in.Mode == Overwrite
	case it.standing == named:
		return it.twice || d.in.isOutdated(it) || d.in.Mode == Overwrite && it.Vector.IsRetired
	}
	return it.isDropped() || d.in.isOutdated(it)
}

func (d *decider) isRebuilt(it *item) bool { return d.rebuildsAll || d.rebuilds[d.partitionOf(it)] }

func (d *decider) groupOf(it *item) string {
	if d.rebuildsAll {
		return AnyPartition
	}
	return d.partitionOf(it)
}

func (d *decider) changeOf(it *item) Change {
	c := Change{
		Entry: it.Entry, Group: d.groupOf(it), Leaves: it.live, InLake: it.isLakeFile() && it.standing != gone,
		Returns:  it.isLakeFile() && it.listed && it.standing != gone && !it.unwanted,
		IsOthers: !it.own && !it.listed, IsCompaction: it.mayBeCompaction(), IsNamed: it.listed && d.in.Scope.Named, giver: it.tag,
	}
	if it.own {
		c.giver = d.owner.Tag
	}
	// The past is accounted for as a whole, unless just one of its partitions is rebuilt.
	if !it.live && !it.Held && (d.rebuildsAll || d.past.files.IsEmpty()) {
		c.giver = 0
	}
	d.out.IsWhole = d.out.IsWhole || c.Group == AnyPartition
	if it.standing == unseen || it.standing == unexamined {
		if !it.unwanted {
			d.out.Waits.Add(c.Group, possibleReplacement("%s would have to be added again, and could not be examined", it.Key()))
		}
		c.Returns = false
	}
	d.noteChanged(it, &c)
	return c
}
