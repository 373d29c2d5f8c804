package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// A line for people lists this many offenders; the report's rows list them all.
const reasonsPerLine = 20

const cannotCreate = "the table does not exist and no file can create it"

// conclude gives the verdict, and with it the fate of every file that has none yet.
func (p *planner) conclude() (err error) {
	plan := p.plan
	// shared is the error of the candidates against which nothing speaks.
	var shared *finding.Finding
	switch {
	case len(p.refusals) > 0:
		var causes []string
		for _, why := range p.refusals {
			causes = append(causes, why.Cause)
		}
		plan.Status, plan.Cause = StatusRefused, strings.Join(finding.Abridge(causes, reasonsPerLine), "; ")
		plan.Reason, plan.Additions = p.refusalReason(), spill.Run[Addition]{}
		plan.Done, plan.Removals, plan.Changes, plan.RemovesDeleteFiles, p.waits = spill.Run[follow.Change]{}, spill.Run[Removal]{}, Changes{}, false, 0
		shared = cmp.Or(p.Refusal, refusal("the table is refused: %s", plan.Cause))
	case p.Metadata == nil && plan.Additions.Len() == 0 && !p.followsDeclaration():
		plan.Status = StatusNotCreated
		shared = finding.New(finding.TableMissing, cannotCreate+": ORC and Avro files give no schema unless formats names them").CuredBy(p.formatsCure, "")
		if !p.readable {
			err = p.blameMissingTable()
		}
	default:
		plan.Status = StatusRegistered
		p.warnOfIgnoredOptions()
		p.warnOfReusedNames()
		p.warnOfProperties()
		p.takeRepairs()
		if plan.Additions.Len()+plan.Removals.Len()+plan.Repairs.All.Len() > 0 || plan.RemovesDeleteFiles || p.shape != nil && p.repairsMapping() || p.followsDeclaration() {
			plan.Shape = p.shape
			err = p.forgiveRemoved()
			err = cmp.Or(err, p.describeCommit())
		} else {
			plan.Done = spill.Run[follow.Change]{}
		}
	}
	if err != nil {
		return err
	}
	plan.Evidence = p.evidence()
	plan.Errors, err = p.errorRows(shared)
	return err
}

func (p *planner) refusalReason() string {
	reason := finding.Sentence(p.plan.Cause)
	switch {
	case p.Refusal != nil && p.Refusal.Code != finding.TableRefused:
		return p.Refusal.Message()
	case !p.Options.SkipIncompatible && p.anyIncompatible():
		reason += ` Rewrite those files, exclude them, or set on_incompatible_schema = "skip_files".`
		if cures := p.curesOf(p.groups...); cures != "" {
			reason += " To take them in, set " + cures + "."
		}
		if p.views.declared != nil && p.Metadata != nil && slices.ContainsFunc(p.groups, func(g *group) bool { return g.fate != nil && g.Verdict.AboutIDs }) {
			reason += " " + ifMadeAnew + "."
		}
	}
	return reason
}

func (p *planner) anyIncompatible() bool {
	return len(p.clashes) > 0 || slices.ContainsFunc(p.groups, func(g *group) bool { return g.fate != nil })
}

func (p *planner) repairsMapping() bool {
	return p.existing != nil && !p.existing.MappingIsHealthy()
}

// blameMissingTable tells the data files of a table that is missing, and that none of them can create, just that.
func (p *planner) blameMissingTable() (err error) {
	p.ownFaults = p.rejected
	p.rejected, err = spill.Write(p.scratch, func(add func(finding.Row) error) error {
		return spill.Join(p.rejected, p.Files, func(rejected *finding.Row, file []inspect.File) error {
			row := *rejected
			if file[0].Facts.Format != format.Unknown {
				row.Finding = finding.New(finding.TableMissing, cannotCreate+"; this one is %s: %s", row.Code, row.Cause)
			}
			return add(row)
		})
	})
	return err
}

// errorRows has the rejected files, the candidates of incompatible schemas, and all other candidates if shared is set.
func (p *planner) errorRows(shared *finding.Finding) (spill.Run[finding.Row], error) {
	if p.rejected.Len() == 0 && shared == nil && !p.anyIncompatible() {
		return p.rejected, nil
	}
	return spill.Write(p.space, func(add func(finding.Row) error) error {
		return spill.Join(p.Files, p.rejected, func(f *inspect.File, rejected []finding.Row) error {
			if fate := p.fateOf(f, rejected, shared); fate != nil {
				return add(p.row(f, fate))
			}
			return nil
		})
	})
}

// fateOf returns a file's error, or nil.
func (p *planner) fateOf(f *inspect.File, rejected []finding.Row, shared *finding.Finding) *finding.Finding {
	if len(rejected) > 0 {
		return rejected[0].Finding
	}
	if !needsVerdict(f) {
		return nil
	}
	if c := p.classOf(f); c != nil && c.group.fate != nil && (p.shape == nil || !c.covered) {
		return c.group.fate
	}
	return shared
}

func (p *planner) row(f *inspect.File, why *finding.Finding) finding.Row {
	return finding.Row{File: f.Path, Table: p.Table, Finding: why}
}

func (p *planner) describeCommit() error {
	var (
		plan       = p.plan
		digest     uint64
		gains      follow.Gains
		doubts     = newDoubts()
		partitions = map[string]bool{}
		key        []byte
	)
	err := plan.Additions.Each(func(a *Addition) error {
		plan.Added.Files++
		plan.Added.Rows += a.Rows()
		plan.AddedBytes += a.Size
		digest = xxh3.HashStringSeed(a.Path, digest^a.Hash())
		p.seen.Times = p.seen.Times.With(a.ModTime, p.Now)
		p.noteDoubts(doubts, a)
		gains.Add(&a.File.File.File, a.Rows())

		if a.Copy != nil {
			p.countCopy(a)
			digest = xxh3.HashStringSeed(a.NameOf(0).In(""), digest)
		} else if a.Vector != nil {
			plan.Vectors.add(a.Vector.Rows)
		}
		for tuple := range a.Tuples {
			key = key[:0]
			for _, v := range tuple {
				key = append(strconv.AppendBool(strconv.AppendInt(key, int64(len(v)), 10), v == nil), v...)
			}
			if !partitions[string(key)] {
				partitions[string(key)] = true
			}
		}
		return nil
	})
	if err == nil {
		digest, err = p.describeRemovals(digest)
	}
	if err != nil {
		return err
	}
	plan.Digest, plan.AddedPartitions = fmt.Sprintf("%016x", digest), len(partitions)
	plan.Watermark, plan.Tag = p.lineage.Next(p.seen), p.Follow.Tag()
	plan.Watermark.Record, plan.Summary, err = p.Follow.Settle(plan.Done, p.waiting.Of(follow.AnyPartition) != nil, gains)
	p.cure(doubts)
	p.noteMaintenance()
	plan.Summary = p.withProvenance(plan.Summary)
	return cmp.Or(err, p.warnOfDoubts(doubts))
}

func (p *planner) evidence() Evidence {
	e := Evidence{
		Counts: p.counts, Folded: p.folded, Proposed: p.shape, Problems: p.problems, Options: p.Options, Site: p.Site,
		RepairsMapping: p.plan.Commits() && p.repairsMapping(), MayCreateNamespace: p.plan.Creates() && p.CreateNamespace,
	}
	if p.views.declared != nil {
		e.Declared = p.views.declared.Changes
	}
	for _, g := range p.groups {
		e.Schemas = append(e.Schemas, SchemaVerdict{Schema: g.Schema, Files: g.Files, Verdict: g.Verdict})
	}
	return e
}
