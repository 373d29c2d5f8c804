package plan

import (
	"fmt"
	"maps"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// foldUntilStable folds and places the candidates, again and again without those that
// fail, so that a rejected file never shapes the table.
func (p *planner) foldUntilStable() error {
	defer p.blame()
	for {
		p.refusals, p.plan.Additions = nil, spill.Run[Addition]{}
		p.fold()
		if err := p.space.Stopped(); err != nil {
			return err
		}
		if p.shape == nil || p.classes.candidates == 0 {
			return p.awaitReplacements()
		}
		placed, err := p.place()
		if err != nil {
			return err
		}
		p.plan.Additions = placed.additions
		// Files at fault themselves go first, since without them the table may lose the partition field that the others lack.
		failed := placed.atFault
		if failed.rows.Len() == 0 {
			failed, p.clashes = placed.unplaced, append(p.clashes, placed.clashes...)
			if failed.rows.Len() > 0 && p.refuseStrayKeys(placed) {
				return nil
			}
		}
		if failed.rows.Len() == 0 {
			failed, err = p.holdBack(placed.additions)
			if err != nil || failed.rows.Len() == 0 {
				return err
			}
		}
		p.counts.Failed += failed.rows.Len()
		p.counts.Unchecked -= failed.unchecked
		if err := p.reject(failed.rows); err != nil {
			return err
		}
	}
}

func (p *planner) refuse(format string, args ...any) {
	p.refuseFor(finding.Advice{}, format, args...)
}

func (p *planner) refuseFor(advice finding.Advice, format string, args ...any) {
	why := refusal(format, args...)
	why.Advice = advice
	p.refusals = append(p.refusals, why)
}

// fold sets the groups, and the shape unless no table can be made.
func (p *planner) fold() {
	groups := p.regroup()
	order, wrappers := make([]*evolve.Group, len(groups)), map[*evolve.Group]*group{}
	for i, g := range groups {
		order[i], wrappers[&g.Group] = &g.Group, g
	}
	root := p.target.Fold(order, func() bool { return p.space.Stopped() != nil })
	for i, g := range order {
		groups[i] = wrappers[g]
	}
	p.groups, p.folded, p.shape = groups, root, nil

	var err error
	switch {
	case p.refuseManyFields(root), p.refuseManyKeys():
	case p.Metadata != nil:
		p.shape, err = p.evolvedShape(root)
	case len(root.Children) > 0:
		p.shape, err = p.newShape(root)
	}
	if p.shape != nil {
		p.shape.Changes, p.shape.FolderChanges = slices.Concat(p.unions, p.shape.Changes), slices.Concat(p.unions, p.shape.FolderChanges)
		if p.views.declared != nil && !p.Follow.IsShared {
			p.shape.Given = p.views.declared.Given
		}
	}
	if err != nil && (p.Metadata == nil || p.classes.candidates > 0 || p.Follow.Changes.Len() > 0) {
		p.refuse("%v", err)
	}
}

func (p *planner) evolvedShape(root *column.Field) (*Shape, error) {
	if p.repartitions && p.classes.candidates > 0 {
		return p.repartitionedShape(root)
	}
	spec, err := entry.SpecOf(root, p.Metadata.PartitionSpec())
	if err != nil {
		return nil, fmt.Errorf("%w; register the files into another table", err)
	}
	return &Shape{
		Changes: p.target.Changes(root), Table: p.target.Finish(root), FormatVersion: p.version,
		Spec: spec, SortOrder: p.Metadata.SortOrder(), Properties: p.Metadata.Properties(),
	}, nil
}

// newProperties keep engines from deleting files that belong to a source which the table follows, or lies on.
func (p *planner) newProperties() map[string]string {
	if p.Options.Mode == follow.Append && !p.Site.HoldsLake && p.Options.Origin == nil {
		return p.Options.Properties
	}
	properties := map[string]string{follow.GCKey: "false"}
	maps.Copy(properties, p.Options.Properties)
	return properties
}

func (p *planner) newShape(root *column.Field) (*Shape, error) {
	if p.Site.NamespaceMissing && !p.CreateNamespace {
		p.refuseFor(finding.Advice{Topic: "The namespace does not exist", Cure: finding.Set("create_namespaces", true)},
			"its namespace does not exist; create it, or set create_namespaces = true")
	}
	terms := p.partitionTerms(root)
	p.checkNewProperties(root)
	s := &Shape{Table: p.target.Finish(root), FormatVersion: p.version, Properties: p.newProperties(), CreatesNamespace: p.Site.NamespaceMissing}
	if s.LastColumnID > column.MaxID {
		return nil, fmt.Errorf("its columns would need field ids above %d; rewrite the files without ids", column.MaxID)
	}
	var err error
	if s.Spec, err = entry.NewSpec(root, terms); err != nil {
		return nil, fmt.Errorf("%w; correct partition_fields, for this table alone in overrides", err)
	}
	if s.SortOrder, err = entry.NewSortOrder(root, p.Options.SortFields); err != nil {
		return nil, fmt.Errorf("%w; correct sort_fields, for this table alone in overrides", err)
	}
	return s, nil
}

// refuseStrayKeys keeps the folders of a few files from partitioning a new table so that most files cannot enter it.
func (p *planner) refuseStrayKeys(placed placement) bool {
	few, others := placed.additions.Len(), placed.unplaced.rows.Len()
	if p.Metadata != nil || p.Options.PartitionFields != nil || others <= few || few == 0 {
		return false
	}
	p.refuseFor(finding.Advice{Topic: "Only a few files lie in partition folders", Cure: finding.Set("partition_fields", []string{}), If: "the table needs no partitions"},
		"the folders of %s (first: %s) would partition it by %s, and %d others lack such folders; exclude the few, or set partition_fields",
		finding.Plural(few, "file"), placed.first, list(p.shape.Spec.Terms()), others)
	return true
}
