package plan

import (
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Causes say why files stay out of a table. A file that does so only because its table is refused is in none.
type Causes struct {
	// Table are the reasons for a refusal, other than schemas.
	Table finding.Causes
	// The others follow the rows of the report.
	Schemas, Unreadable, Unchecked, Failed finding.Causes
}

// All has those that may refuse a table first.
func (c Causes) All() finding.Causes {
	return slices.Concat(c.Table, c.Schemas, c.Unreadable, c.Unchecked, c.Failed)
}

// describeCauses sums up the error rows, which have their last words by now.
func (p *planner) describeCauses() error {
	causes, rows := &p.plan.Causes, p.plan.Errors
	if p.ownFaults.Len() > 0 {
		rows = p.ownFaults
	}
	err := spill.Join(rows, p.Files, func(row *finding.Row, same []inspect.File) error {
		if into := p.causesFor(row.Finding, same); into != nil {
			into.Add(row.File, row.Finding)
		}
		return nil
	})
	for _, why := range p.refusals {
		if why == p.Refusal || why.Code == finding.TableRefused {
			causes.Table.Add("", why)
		}
	}
	for _, some := range []finding.Causes{causes.Schemas, causes.Unreadable, causes.Failed} {
		for i := range some {
			if some[i].Cure == "" {
				some[i] = p.withChoice(some[i])
			}
		}
	}
	return err
}

// causesFor is nil for the error that all files of a refused table share.
func (p *planner) causesFor(why *finding.Finding, file []inspect.File) *finding.Causes {
	causes := &p.plan.Causes
	switch {
	case why.Code == finding.TableRefused, p.Refusal != nil && *why == *p.Refusal:
		return nil
	case why.Code == finding.UncheckedFormat, why.Code == finding.TableMissing:
		return &causes.Unchecked
	case len(file) == 0 || !needsVerdict(&file[0]) || p.possiblyRetired(&file[0]) != nil:
		return &causes.Failed
	case p.unreadable(&file[0]) != nil:
		return &causes.Unreadable
	}
	if c := p.classOf(&file[0]); c != nil && c.group != nil && c.group.fate != nil && c.group.fate.Code == why.Code {
		return &causes.Schemas
	}
	return &causes.Failed
}

// withChoice gives a cause that no argument is sure to cure one that the user may want.
func (p *planner) withChoice(c finding.Cause) finding.Cause {
	switch c.Code {
	case finding.FileChanged, finding.FileMissing, finding.PossibleReplacement:
		if p.Options.Mode == follow.Append {
			c.Cure, c.If = finding.Set("mode", "mirror"), "the table should follow the lake's overwrites and deletions"
		}
	case finding.PossiblyRetired:
		c.Cure, c.If = finding.Set("on_possibly_retired_file", "accept"), "their rows were never in the table"
	case finding.SchemaIncompatible, finding.FieldIDConflict:
		if !p.Options.SkipIncompatible && p.anyIncompatible() {
			c.Cure, c.If = finding.Set("on_incompatible_schema", "skip_files"), "the table should go on without those files"
		}
	case finding.UnknownFormat, finding.CorruptFile, finding.EncryptedFile, finding.PinViolated, finding.UnsupportedType, finding.LossyCast:
		if router := p.Options.Router; router != nil {
			return c.Excluding(router.Prefix())
		}
	default:
	}
	return c
}
