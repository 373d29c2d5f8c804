package plan

import (
	"fmt"
	"slices"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
)

// Repartitions reports whether an existing table is to get another partition spec, a wider type for a
// partition column, or one column in place of two. Each of these takes all its files to be added again.
func Repartitions(metadata table.Metadata, options Options) bool {
	if metadata == nil || options.Mode != follow.Overwrite && (options.Mode != follow.Mirror || !options.followsPartitioning) {
		return false
	}
	if options.IsDeclared() {
		return options.repartitionsDeclared(metadata)
	}
	if namer := options.namerFor(metadata); namer != nil {
		if twinsOf(namer) != nil {
			return true
		}
		options = options.spelledBy(namer)
	}
	root, err := column.FromIceberg(metadata.CurrentSchema())
	if err != nil {
		return false
	}
	if widens := len(widenings(root, metadata, options)) > 0; widens || options.PartitionFields == nil {
		return widens
	}
	// Terms that do not fit may name a column that the files will bring.
	_, changed, err := entry.Respec(root, options.PartitionFields, metadata)
	return changed || err != nil
}

func (p *planner) repartitionedShape(root *column.Field) (s *Shape, err error) {
	byFiles := finding.Texts(p.target.Changes(root))
	for c, wider := range widenings(root, p.Metadata, p.Options) {
		c.Type = wider
	}
	var terms []entry.Term
	if p.Options.PartitionFields != nil {
		p.restoreFolderColumns(root)
		terms = p.partitionTerms(root)
		if err := p.retireFolderColumns(root, terms); err != nil {
			return nil, err
		}
	}
	s = &Shape{Changes: p.target.Changes(root), FormatVersion: p.version, SortOrder: p.Metadata.SortOrder(), Properties: p.Metadata.Properties()}
	s.FolderChanges = slices.DeleteFunc(slices.Clone(s.Changes), func(c evolve.Change) bool { return slices.Contains(byFiles, c.String()) })
	s.Table = p.target.Finish(root)
	if p.Options.PartitionFields == nil {
		s.Spec, err = entry.SpecOf(root, p.Metadata.PartitionSpec())
	} else {
		s.Spec, s.Repartitions, err = entry.Respec(root, terms, p.Metadata)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; correct partition_fields, for this table alone in overrides", err)
	}
	return s, nil
}

var partitionCodes = []finding.Code{finding.PartitionMismatch, finding.PartitionUnknown, finding.PartitionSpans, finding.PartitionFolderInvalid}

// refuseUnfitPartitioning is for a new spec that some file cannot follow. All files change together, so none would.
func (p *planner) refuseUnfitPartitioning() error {
	if !p.repartitions || len(p.refusals) > 0 {
		return nil
	}
	unfit, err := p.rejected.Find(func(row *finding.Row) bool { return slices.Contains(partitionCodes, row.Code) })
	if unfit != nil {
		p.refuse("partition_fields cannot be changed, since %s does not fit: %s Choose fields that all files fit, and keep those that some files have only in their folders",
			unfit.File, finding.Sentence(unfit.Cause))
	}
	return err
}
